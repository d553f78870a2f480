"""Running the application under waitress."""

import logging
from datetime import UTC, datetime
from typing import Any

from flask import Flask
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import BaseWSGIServer, create_server
from waitress.task import WSGITask

from ..util.problems import GraderError
from .context import ARRIVED, Service


class Parser(HTTPRequestParser):
    """Notes when a request is complete. Waiting for a free thread must not make an upload late."""

    def received(self, data: bytes) -> int:
        self.arrived = datetime.now(UTC)
        return super().received(data)


class Task(WSGITask):
    def get_environment(self) -> dict[str, Any]:
        environment = super().get_environment()
        environment[ARRIVED] = self.request.arrived
        return environment


class Channel(HTTPChannel):
    parser_class, task_class = Parser, Task


def listen(app: Flask, host: str, port: int, proxy: str | None = None) -> tuple[Any, str]:
    """Return the server, which `run()` starts, and its address. Only `proxy` is believed about clients."""
    service: Service = app.extensions["grader"]
    service.site.load(service.clock())
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    forwarded = {"trusted_proxy": proxy, "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}
    limits = map(service.upload_limit, service.site.course.released())
    sockets: dict[int, Any] = {}
    try:
        server = create_server(
            app,
            sockets,
            host=host,
            port=port,
            threads=16,
            connection_limit=500,
            channel_timeout=60,
            asyncore_use_poll=True,
            # Up to here the application explains the limit; beyond, the body is not even taken.
            max_request_body_size=service.max_upload + max(limits, default=service.max_upload),
            ident="grade",
            **(forwarded if proxy else {}),
        )
    except (OSError, ValueError) as error:
        cause = str(getattr(error, "strerror", None) or error).rstrip(".")
        raise GraderError(
            f"Cannot listen on {host}, port {port}: {cause}. Try another --host or --port."
        ) from error
    listeners = [listener for listener in sockets.values() if isinstance(listener, BaseWSGIServer)]
    for listener in listeners:
        listener.channel_class = Channel
    return server, f"http://{f'[{host}]' if ':' in host else host}:{listeners[0].effective_port}"
