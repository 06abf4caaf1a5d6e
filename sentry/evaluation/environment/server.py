"""OpenEnv's server, with a page on which a person can play."""

import socket
import sys
from functools import partial
from importlib.resources import files

import uvicorn
from fastapi import FastAPI, WebSocket, WebSocketDisconnect
from fastapi.responses import HTMLResponse
from openenv.core.env_server.http_server import create_fastapi_app

from sentry.evaluation.environment.auditor import AuditAction, AuditObservation, Auditor, Episodes
from sentry.support.errors import UsageError

_MOST_SESSIONS = 64
_LONGEST_MESSAGE = 1 << 16


def create_app() -> FastAPI:
    app: FastAPI = create_fastapi_app(partial(Auditor, Episodes()), AuditAction, AuditObservation, _MOST_SESSIONS)
    app.exception_handler(WebSocketDisconnect)(_client_left)
    # OpenEnv's stock page cannot choose a task or a seed, and all its visitors share one episode.
    page = (files("sentry.evaluation.environment") / "page.html").read_text(encoding="utf-8")
    for path in ("/", "/web"):
        app.add_api_route(path, lambda: HTMLResponse(page), include_in_schema=False)
    return app


async def _client_left(connection: WebSocket, error: WebSocketDisconnect) -> None:
    """OpenEnv closes a socket that its own client has just closed, which would log a traceback for each episode."""


def serve(host: str, port: int) -> None:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise UsageError(f"cannot listen on {host}, port {port}: {error}") from None
    with listener:
        config = uvicorn.Config(create_app(), log_level="warning", ws_max_size=_LONGEST_MESSAGE)
        shown = f"[{host}]" if ":" in host else host
        print(f"Serving on http://{shown}:{listener.getsockname()[1]}", file=sys.stderr, flush=True)
        uvicorn.Server(config).run([listener])
