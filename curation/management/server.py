"""Run the web server, and supervise its worker processes."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from argparse import ArgumentParser
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import Error, connection
from django.urls import get_resolver
from threadpoolctl import threadpool_limits
from waitress import create_server

from curation.services.jobs import lifecycle
from detectors.errors import InputError

logger = logging.getLogger(__name__)

DEFAULT_PORT = 8000
# Requests mostly wait for the database or DuckDB. More threads only contend for the GIL.
THREAD_COUNT = 8
# A browser keeps up to six connections open.
MAX_CONNECTION_COUNT = 500
WORKER_POLL_INTERVAL_SECONDS = 1
WORKER_SHUTDOWN_TIMEOUT_SECONDS = 3


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=DEFAULT_PORT, help="0 takes any free one")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on")
    parser.add_argument("--workers", type=int, default=1, help="0 if workers run elsewhere")


def get_origin(port: int = DEFAULT_PORT) -> str:
    return settings.PUBLIC_URL or f"http://127.0.0.1:{port}"


def serve(host: str, port: int, worker_count: int, on_listening: Callable[[str], object]) -> None:
    """Serve until interrupted. `on_listening` is called with the site's origin at startup."""
    server = _create_server(host, port)
    if host not in settings.ALLOWED_HOSTS and settings.ALLOWED_HOSTS == settings.LOOPBACK_HOSTS:
        logger.warning("Only requests to localhost are answered until TRIPLESIFT_URL is set.")
    # The queue's matrices are small, and idle BLAS threads would spin and slow other requests.
    import_module("numpy")
    threadpool_limits(1)
    stop_event = threading.Event()
    threads = [
        threading.Thread(target=_run_supervised_worker, args=[stop_event])
        for _ in range(worker_count)
    ]
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        for thread in threads:
            thread.start()
        start_stale_job_monitor()
        # Import the views now, so that the first request does not wait for that.
        _ = get_resolver().url_patterns
        on_listening(get_origin(int(getattr(server, "effective_port", port))))
        sys.stdout.flush()
        server.run()
    finally:
        stop_event.set()
        for thread in threads:
            thread.join()


def _create_server(host: str, port: int) -> Any:
    proxy = {"trusted_proxy": settings.TRUSTED_PROXY, "trusted_proxy_headers": "x-forwarded-for"}
    try:
        return create_server(
            get_wsgi_application(),
            host=host,
            port=port,
            threads=THREAD_COUNT,
            connection_limit=MAX_CONNECTION_COUNT,
            # select() fails on a file descriptor above 1023, which resets every connection.
            asyncore_use_poll=True,
            max_request_body_size=settings.MAX_UPLOAD_BYTES,
            # The reverse proxy terminates TLS.
            url_scheme="https" if settings.PUBLIC_URL.startswith("https://") else "http",
            **proxy if settings.TRUSTED_PROXY else {},
        )
    except (OSError, OverflowError, ValueError) as error:
        raise InputError(
            f"Cannot listen on {host}:{port} ({error}). Choose another with --port."
        ) from error


def _run_supervised_worker(stop_event: threading.Event) -> None:
    # The worker stops when its standard input closes, so it cannot outlive a killed server.
    command = [sys.executable, "-m", "curation", "worker", "--attached"]
    # With this working directory, `-m` finds this same copy of the package.
    package_parent = Path(__file__).parents[2]
    environment = os.environ | {"TRIPLESIFT_HOME": str(settings.HOME)}
    while not stop_event.is_set():
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, cwd=package_parent, env=environment
        ) as worker:
            while not stop_event.wait(WORKER_POLL_INTERVAL_SECONDS) and worker.poll() is None:
                pass
            worker.terminate()
            try:
                worker.wait(WORKER_SHUTDOWN_TIMEOUT_SECONDS)
            except subprocess.TimeoutExpired:
                worker.kill()
        if not stop_event.is_set():
            logger.warning("The worker exited with status %s. Restarting it.", worker.returncode)


def start_stale_job_monitor() -> None:
    """Requeue stale jobs periodically. Every server and worker does, so any survivor suffices."""

    def monitor_jobs() -> None:
        while True:
            try:
                lifecycle.requeue_stale_jobs()
            except Error as error:
                logger.warning("Could not requeue stale jobs: %s", error)
                connection.close()
            time.sleep(min(5, settings.JOB_HEARTBEAT_TIMEOUT.total_seconds() / 2))

    threading.Thread(target=monitor_jobs, daemon=True).start()
