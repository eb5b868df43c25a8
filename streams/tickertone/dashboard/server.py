"""Serve the page at / and its views as JSON at /api/VIEW. Nothing here can write."""

import asyncio
import socket
from collections.abc import Callable, Collection
from ipaddress import ip_address
from urllib.parse import urlsplit

import msgspec
import orjson
from aiohttp import web
from aiohttp.typedefs import Handler

from tickertone.dashboard.overview import about, overview, tickers
from tickertone.dashboard.page import render_page
from tickertone.dashboard.posts import posts
from tickertone.dashboard.source import Answer, Query, Source
from tickertone.dashboard.ticker import lead_lag, series, ticker
from tickertone.errors import DatabaseUnavailable, TickertoneError

VIEWS: dict[str, Callable[[Source, Query], Answer]] = {
    view.__name__: view for view in (about, tickers, overview, ticker, series, lead_lag, posts)
}
HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise TickertoneError(f"cannot serve the dashboard: {error.strerror}") from None


def make_app(source: Source, host_names: Collection[str] = ()) -> web.Application:
    """`host_names` are the names, besides localhost, that the page may be asked for by."""
    html, policy = render_page()
    names = {"localhost", *map(str.lower, host_names)}

    @web.middleware
    async def check_host(request: web.Request, handler: Handler) -> web.StreamResponse:
        if not _is_ours(request.headers.get("Host", ""), names):
            return _error(403, "this host name is not allowed: pass it as --allow-host")
        return await handler(request)

    async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(HEADERS)
        response.headers["Content-Security-Policy"] = f"{policy}; frame-ancestors 'none'"

    async def page(request: web.Request) -> web.Response:
        return web.Response(text=html, content_type="text/html")

    async def view(request: web.Request) -> web.Response:
        if (name := request.match_info["view"]) not in VIEWS:
            return _error(404, f"the views are {', '.join(VIEWS)}")
        try:
            query = msgspec.convert(dict(request.query), Query, strict=False)
            return _json(await asyncio.to_thread(VIEWS[name], source, query))
        except msgspec.ValidationError as error:
            return _error(400, str(error))
        except TickertoneError as error:
            return _error(503 if isinstance(error, DatabaseUnavailable) else 500, str(error))

    app = web.Application(middlewares=[check_host])
    app.on_response_prepare.append(add_headers)
    app.add_routes([web.get("/", page), web.get("/api/{view}", view)])
    return app


def _is_ours(header: str, names: Collection[str]) -> bool:
    """Another site can point its own name at this machine, but it cannot own an address.

    >>> [_is_ours(each, {"localhost"}) for each in ("[::1]:80", "LocalHost", "127.0.0.1.test")]
    [True, True, False]
    """
    try:
        host = urlsplit(f"//{header}").hostname or ""
        return host in names or bool(ip_address(host))
    except ValueError:
        return False


def _json(answer: Answer, status: int = 200) -> web.Response:
    return web.Response(body=orjson.dumps(answer), status=status, content_type="application/json")


def _error(status: int, message: str) -> web.Response:
    return _json({"error": message}, status)
