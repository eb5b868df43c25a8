"""Who may see the dashboard: requests must name this host, and carry the token if there is one."""

from collections.abc import Collection
from hashlib import sha256
from hmac import compare_digest
from ipaddress import ip_address
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

NO_TOKEN = "this needs its token: open the address that `tickertone dashboard` printed"


def error_response(status: int, message: str) -> web.Response:
    return web.json_response({"error": message}, status=status)


def host_check(host_names: Collection[str]) -> Middleware:
    """Refuse every name but localhost and `host_names`, which stops DNS rebinding."""
    names = {"localhost", *map(str.lower, host_names)}

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        if not _is_ours(request.headers.get("Host", ""), names):
            return error_response(403, "this host name is not allowed: pass it as --allow-host")
        return await handler(request)

    return check


def token_check(token: str) -> Middleware:
    """Trade `?token=` for a cookie, so that links copied from the page do not hold the token.

    Scripts can send the token as `Authorization: Bearer` instead.
    """
    session = _digest(token)
    # Cookies ignore ports, so each token has a cookie of its own.
    cookie = f"tickertone-{_digest(session)[:8]}"

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.path == "/" and compare_digest(_digest(request.query.get("token", "")), session):
            response = web.Response(status=303, headers={"Location": "./"})
            response.set_cookie(cookie, session, httponly=True, samesite="Lax")
            return response
        bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
        offered = [(bearer, token), (request.cookies.get(cookie, ""), session)]
        if any(compare_digest(_digest(given), _digest(right)) for given, right in offered):
            return await handler(request)
        if request.path == "/":
            return web.Response(status=401, text=f"T{NO_TOKEN[1:]}.")
        return error_response(401, NO_TOKEN)

    return check


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()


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
