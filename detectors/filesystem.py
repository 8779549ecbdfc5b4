"""Atomic, durable writes of files and directories."""

import errno
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path, and rename the file or directory created there to `path`.

    Readers never see partial content, and an exception leaves nothing behind. A file replaces an
    existing one. A directory does not: the first of several concurrent writers wins, so they must
    write equivalent content. The yielded path has the name of `path`, and its parent directory
    may hold working files, which are deleted afterwards.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as temporary_directory:
        temporary_path = Path(temporary_directory, path.name)
        yield temporary_path
        # Without fsync, a power failure could leave empty files under the final name.
        for file_path in filter(Path.is_file, [temporary_path, *temporary_path.rglob("*")]):
            with file_path.open("rb+") as file:
                os.fsync(file.fileno())
        try:
            temporary_path.replace(path)
        except OSError as error:
            # POSIX allows either of the first two for a non-empty target; Windows gives EACCES.
            is_conflict = error.errno in (errno.ENOTEMPTY, errno.EEXIST, errno.EACCES)
            if not (is_conflict and temporary_path.is_dir() and path.is_dir()):
                raise
