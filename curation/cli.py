"""The console script. It imports nothing heavy until the command is known."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from curation import home

EXIT_FAILURE = 2
EXIT_INTERRUPTED = 130

FILE_COMMANDS = {
    "detect": "list the wrong and missing facts in RDF files",
    "validate": "check RDF files against SHACL shapes",
    "assess": "measure the quality of RDF files",
}
PROJECT_COMMANDS = {
    "demo": "serve a sample project, with sign-in links",
    "serve": "start the web server and a worker",
    "worker": "execute background jobs",
    "adduser": "add a user, a role or an API token",
    "import": "read files or an endpoint into a project",
    "run": "look for findings in a project",
    "export": "write shapes, findings, verdicts, fixes, the graph or a report",
    "backup": "save all projects to one file",
    "restore": "restore a backup into an empty home",
}


def main(arguments: Sequence[str] | None = None) -> int:
    name, *command_arguments = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if name in ("-h", "--help", "help"):
        print(_format_usage())
        return 0
    if name == "--version":
        print(_get_version())
        return 0
    try:
        return _run_command(name, command_arguments)
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, closed the pipe. The flush at exit would raise again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # `validate` was interrupted before it set its status, and must not report success.
        return EXIT_FAILURE if name == "validate" else 0
    except Exception as error:
        print(f"triplesift {name}: {_format_error(error)}", file=sys.stderr)
        return EXIT_FAILURE


def _get_version() -> str:
    from importlib import metadata

    try:
        return metadata.version("triplesift")
    except metadata.PackageNotFoundError:
        return "unknown: this checkout is not installed"


def _format_usage() -> str:
    def format_commands(commands: dict[str, str]) -> str:
        return "\n".join(f"  {name:<10}{summary}" for name, summary in commands.items())

    return (
        "usage: triplesift COMMAND [--help]\n\n"
        "Find the wrong and missing facts in an RDF graph.\n\n"
        f"On files, with no set-up:\n{format_commands(FILE_COMMANDS)}\n\n"
        f"On the projects in {home.get_directory()} (TRIPLESIFT_HOME):\n"
        f"{format_commands(PROJECT_COMMANDS)}\n\n"
        "Exit status: 0 success, 1 violations (validate only), 2 error."
    )


def _run_command(name: str, arguments: list[str]) -> int:
    if name not in FILE_COMMANDS | PROJECT_COMMANDS:
        return _run_django_command(name, arguments)
    if name in PROJECT_COMMANDS:
        home.set_up_django()
    else:
        _reduce_garbage_collection()
    command = import_module(f"curation.management.commands.{name}").Command()
    command.run_from_argv(["triplesift", name, *arguments])
    return 0


def _reduce_garbage_collection() -> None:
    """Collect cycles less often. By default that takes a fifth of the time on a small file."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def _run_django_command(name: str, arguments: list[str]) -> int:
    """Run one of Django's own commands, such as `check` or `changepassword`."""
    from django.core.management import execute_from_command_line, get_commands

    home.set_up_django()
    if name not in get_commands():
        print(f"triplesift: there is no command {name!r}.\n\n{_format_usage()}", file=sys.stderr)
        return EXIT_FAILURE
    execute_from_command_line(["triplesift", name, *arguments])
    return 0


def _format_error(error: Exception) -> str:
    """Format `error` as one line if it is expected, and with its traceback otherwise."""
    import traceback

    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import CommandError
    from django.db import OperationalError

    from detectors.errors import InputError

    if isinstance(error, OperationalError):
        return f"the database failed: {error}"
    if isinstance(error, InputError | CommandError | ImproperlyConfigured | OSError):
        return str(error)
    return "failed unexpectedly.\n" + "".join(traceback.format_exception(error))
