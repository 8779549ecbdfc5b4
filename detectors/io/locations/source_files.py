"""The files that a graph was read from, as long as they can be read again unchanged."""

from dataclasses import dataclass
from pathlib import Path

from detectors.io.sources import STANDARD_INPUT, InputFile, ReadOptions, find_files


@dataclass(frozen=True)
class SourceFiles:
    """`versions` maps each regular file to its size and modification time when it was read."""

    versions: dict[InputFile, tuple[int, int] | None]
    options: ReadOptions

    @classmethod
    def from_paths(cls, paths: list[Path], options: ReadOptions) -> SourceFiles:
        files = (file for file in find_files(paths) if file.path != STANDARD_INPUT)
        return cls({file: _get_version(file.path) for file in files}, options)

    def list_unchanged(self) -> list[InputFile]:
        """Leave out pipes and temporary copies, and files whose lines may have moved."""
        return [
            file
            for file, version in self.versions.items()
            if version and version == _get_version(file.path)
        ]


def _get_version(path: Path) -> tuple[int, int] | None:
    status = path.stat() if path.is_file() else None
    return (status.st_size, status.st_mtime_ns) if status else None
