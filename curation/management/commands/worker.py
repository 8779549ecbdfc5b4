import logging
import os
import signal
import sys
import threading
import time
import uuid
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.db import InterfaceError, OperationalError, close_old_connections, connection

from curation.management import server
from curation.management.base import ProjectCommand

logger = logging.getLogger(__name__)

# A rerank should start before the rater has read the next card.
POLL_INTERVAL_SECONDS = 0.1
RECONNECT_INTERVAL_SECONDS = 2


class Command(ProjectCommand):
    help = "Execute background jobs. Start any number, on machines that share the home."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--queue",
            choices=settings.JOB_QUEUES,
            help="take only these jobs: 'quick' ranks, 'default' imports and runs detectors",
        )
        parser.add_argument("--attached", action="store_true", help=SUPPRESS)

    def handle(self, *, queue: str | None, attached: bool, **options: Any) -> None:
        if attached:
            threading.Thread(target=_stop_when_stdin_closes, daemon=True).start()
            if hasattr(os, "nice"):
                # The web server on the same machine takes priority, since raters wait for it.
                os.nice(15)
        server.start_stale_job_monitor()
        run_worker = _run_redis_worker if settings.REDIS_URL else _run_database_worker
        run_worker([queue] if queue else settings.JOB_QUEUES)


def _stop_when_stdin_closes() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


def _run_redis_worker(queue_names: list[str]) -> None:
    from django_tasks.signals import task_started

    # RQ would reuse a connection that the database has closed, and fail every later task.
    task_started.connect(close_old_connections)
    call_command(
        "rqworker",
        *queue_names,
        job_class="django_tasks_rq.Job",
        serializer="rq.serializers.JSONSerializer",
        # No fork per job: JAX and DuckDB are not fork-safe, and open graphs stay cached.
        worker_class="rq.worker.SimpleWorker",
        verbosity=0,
    )


def _run_database_worker(queue_names: list[str]) -> None:
    from django_tasks_db.management.commands.db_worker import Worker

    worker = Worker(
        queue_names=queue_names,
        interval=POLL_INTERVAL_SECONDS,
        batch=False,
        backend_name="default",
        startup_delay=False,
        max_tasks=None,
        worker_id=uuid.uuid4().hex,
        excluded_queue_names=[],
    )

    def stop_worker(*_: object) -> None:
        """Exit without waiting for the current job, which is requeued."""
        if worker.running:
            worker.running = False
            sys.exit(0)

    signal.signal(signal.SIGINT, stop_worker)
    signal.signal(signal.SIGTERM, stop_worker)
    while worker.running:
        try:
            worker.run()
        except (OperationalError, InterfaceError) as error:
            logger.warning("Reconnecting after a database error: %s", error)
            connection.close()
            time.sleep(RECONNECT_INTERVAL_SECONDS)
