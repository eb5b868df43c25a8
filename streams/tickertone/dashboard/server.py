"""Serve the page at / and its views as JSON at /api/VIEW. Nothing here can write."""

import asyncio
import socket
from collections.abc import Callable, Collection

import msgspec
import orjson
from aiohttp import web

from tickertone.dashboard.about import about, outages, tickers
from tickertone.dashboard.access import error_response, host_check, token_check
from tickertone.dashboard.overview import decayed_rows, overview
from tickertone.dashboard.page import render_page
from tickertone.dashboard.posts import posts
from tickertone.dashboard.source import Answer, Query, Source
from tickertone.dashboard.ticker import decayed, lead_lag, prices, series, ticker
from tickertone.errors import DatabaseUnavailable, TickertoneError

VIEWS: dict[str, Callable[[Source, Query], Answer]] = {
    view.__name__: view
    for view in (
        *(about, tickers, outages, overview, decayed_rows),
        *(ticker, series, decayed, prices, lead_lag, posts),
    )
}
HEARTBEAT_SECONDS = 4
"""How long `about` may take. The page asks for it every 5 s, and says when it gets no answer."""
VIEW_SECONDS = 60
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


def make_app(
    source: Source, host_names: Collection[str] = (), token: str | None = None
) -> web.Application:
    """`host_names` are the names, besides localhost, that the page may be asked for by."""
    html, policy = render_page()

    async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(HEADERS)
        response.headers["Content-Security-Policy"] = f"{policy}; frame-ancestors 'none'"

    async def page(request: web.Request) -> web.Response:
        return web.Response(text=html, content_type="text/html")

    async def view(request: web.Request) -> web.Response:
        if (name := request.match_info["view"]) not in VIEWS:
            return error_response(404, f"the views are {', '.join(VIEWS)}")
        try:
            query = msgspec.convert(dict(request.query), Query, strict=False)
            async with asyncio.timeout(HEARTBEAT_SECONDS if name == "about" else VIEW_SECONDS):
                answer = await asyncio.to_thread(VIEWS[name], source, query)
        except msgspec.ValidationError as error:
            return error_response(400, str(error))
        except TimeoutError:
            return error_response(503, "the database is not answering")
        except TickertoneError as error:
            return error_response(
                503 if isinstance(error, DatabaseUnavailable) else 500, str(error)
            )
        return web.Response(body=orjson.dumps(answer), content_type="application/json")

    checks = [host_check(host_names), *([token_check(token)] if token else [])]
    app = web.Application(middlewares=checks)
    app.on_response_prepare.append(add_headers)
    app.add_routes([web.get("/", page), web.get("/api/{view}", view)])
    return app
