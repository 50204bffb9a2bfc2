"""The process: its socket, its server and the thread that watches the model file."""

import ipaddress
import logging
import socket
import threading
from collections.abc import Callable
from pathlib import Path

import uvicorn

from tclf.base.errors import InputError
from tclf.model.model import Model
from tclf.serve.app import create_app
from tclf.serve.watching import ServedModel

log = logging.getLogger("tclf")
_SECONDS_TO_FINISH = 30
# Longer than load balancers keep an idle connection, or they would send on one that is closing.
_SECONDS_IDLE = 75


def run_server(
    path: Path,
    load: Callable[[Path], Model],
    host: str,
    port: int,
    megabytes: float,
    most_texts: int,
) -> None:
    """Until it is stopped. The port is claimed first, but takes no call until the model is warm."""
    with _bound(host, port) as listener:
        served = ServedModel(path, load)
        config = uvicorn.Config(
            create_app(served, megabytes, most_texts),
            access_log=False,  # An address may hold a text.
            log_level="warning",
            proxy_headers=False,
            ws="none",
            timeout_keep_alive=_SECONDS_IDLE,
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
        config.load()
        listener.listen(config.backlog)
        _announce(path, *listener.getsockname()[:2])
        stopped = threading.Event()
        threading.Thread(target=served.watch, args=(stopped,), daemon=True).start()
        try:
            uvicorn.Server(config).run([listener])
        finally:
            stopped.set()


def _bound(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # asyncio turns off Nagle's 40 ms wait only on a socket that names its protocol.
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    if not hasattr(socket, "SO_EXCLUSIVEADDRUSE"):  # Windows would share a port that is in use.
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --host or --port."
        ) from None
    return listener


def _announce(path: Path, address: str, port: int) -> None:
    host = f"[{address}]" if ":" in address else address
    log.info(f"Serving {path} at http://{host}:{port} (Ctrl+C stops it).")
    if not ipaddress.ip_address(address).is_loopback:
        log.warning("Anyone who can reach this address can use the model: there is no login.")
