"""PostgreSQL and Redis servers that a test starts on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import uuid

import psycopg
import redis

from benchmarks.local_server import wait_until

STARTUP_TIMEOUT_SECONDS = 60


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for_service(connect, error_type):
    """Call `connect` until it stops raising `error_type`."""

    def is_ready():
        try:
            connect()
        except error_type:
            return False
        return True

    wait_until(is_ready, STARTUP_TIMEOUT_SECONDS)


class PostgresServer:
    def __init__(self, find_program, directory):
        # PostgreSQL refuses to run as root.
        user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        if user:
            shutil.chown(directory, user)
        self._options = {"user": user, "cwd": directory, "stdout": subprocess.DEVNULL}
        initdb = [find_program("initdb"), "-Ddata", "-Utest", "-Atrust", "-EUTF8", "--no-locale"]
        subprocess.run([*initdb, "--no-sync"], check=True, **self._options)
        port = find_free_port()
        self._origin = f"postgresql://test@127.0.0.1:{port}"
        self._command = [find_program("postgres"), "-Ddata", "-F", "-h127.0.0.1", f"-p{port}"]
        self._command += ["-k", directory]

    def start(self):
        self._process = subprocess.Popen(self._command, **self._options)
        wait_for_service(lambda: self._execute("SELECT 1"), psycopg.OperationalError)

    def stop(self):
        # A fast shutdown, which terminates open connections.
        self._process.send_signal(signal.SIGINT)
        self._process.wait()

    def create_database(self):
        """Create an empty database, and return its URL."""
        name = f"test_{uuid.uuid4().hex}"
        self._execute(f"CREATE DATABASE {name}")
        return f"{self._origin}/{name}"

    def _execute(self, statement):
        with psycopg.connect(f"{self._origin}/postgres", autocommit=True) as connection:
            connection.execute(statement)


class RedisServer:
    def __init__(self, executable, directory):
        port = find_free_port()
        self.url = f"redis://127.0.0.1:{port}"
        self._command = [executable, "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
        self._directory = directory

    def start(self):
        self._process = subprocess.Popen(
            self._command, cwd=self._directory, stdout=subprocess.DEVNULL
        )
        with redis.from_url(self.url) as client:
            wait_for_service(client.ping, redis.ConnectionError)

    def kill(self):
        self._process.kill()
        self._process.wait()
