"""Serve /metrics, /healthz and /readyz from the agent's own event loop."""

import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from tickertone.errors import TickertoneError
from tickertone.settings.sections import WorkerSettings
from tickertone.worker.vitals import Vitals

DEFAULT_PORTS = range(9464, 9564)


def listen(settings: WorkerSettings) -> socket.socket:
    """Take the port that was asked for, or else the first that no other worker has."""
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    for port in DEFAULT_PORTS if settings.port is None else [settings.port]:
        try:
            return socket.create_server((settings.host, port), family=family)
        except OSError as error:
            cause = error.strerror
    raise TickertoneError(f"cannot serve metrics: {cause}")


@asynccontextmanager
async def serving(
    listener: socket.socket, vitals: Vitals, partitions: Callable[[], list[int] | None]
) -> AsyncIterator[None]:
    async def metrics(_: web.Request) -> web.Response:
        body = generate_latest(vitals.registry)
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})

    async def health(_: web.Request) -> web.Response:
        """An outage is not ill health: restarting the worker would not end it."""
        return web.json_response({"alive": True})

    async def readiness(_: web.Request) -> web.Response:
        problems = vitals.problems()
        if partitions() is None:
            problems["group"] = "waiting to be given partitions"
        report = {
            "ready": not problems,
            "problems": problems,
            "partitions": partitions() or [],
            "feed": vitals.feed(),
        }
        return web.json_response(report, status=503 if problems else 200)

    app = web.Application()
    app.add_routes(
        [web.get("/metrics", metrics), web.get("/healthz", health), web.get("/readyz", readiness)]
    )
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    await web.SockSite(runner, listener).start()
    try:
        yield
    finally:
        await runner.cleanup()
