"""Time calls and processes, and print each time beside those of its baselines."""

import os
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Timer:
    """Record times in `seconds` by title. A baseline is named by its title."""

    home: Path
    seconds: dict[str, float] = field(default_factory=dict)

    def report(self, title: str, seconds: float, *baselines: str, megabytes: float = 0) -> None:
        self.seconds[title] = seconds
        line = f"  {title:<44}{seconds:8.3f} s"
        line += f" {megabytes:6,.0f} MB" if megabytes else " " * 10
        if baselines and all(baseline in self.seconds for baseline in baselines):
            ratio = sum(self.seconds[baseline] for baseline in baselines) / seconds
            line += f"  {ratio:5.1f} times as fast as {' + '.join(baselines)}"
        print(line.rstrip(), flush=True)

    def time_call(self, title: str, function: Callable[[], object], *baselines: str) -> None:
        start_time = time.perf_counter()
        function()
        self.report(title, time.perf_counter() - start_time, *baselines)

    def time_process(
        self, title: str, command: Sequence[object], *baselines: str, max_status: int = 0
    ) -> None:
        """Time `command`, including startup. An exit status above `max_status` is a failure."""
        start_time = time.perf_counter()
        with subprocess.Popen(
            [*map(str, command)],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"TRIPLESIFT_HOME": str(self.home)},
        ) as child:
            _, status, usage = os.wait4(child.pid, 0)
        has_failed = not 0 <= os.waitstatus_to_exitcode(status) <= max_status
        seconds = time.perf_counter() - start_time
        self.report(
            title + " FAILED" * has_failed, seconds, *baselines, megabytes=usage.ru_maxrss / 1024
        )
