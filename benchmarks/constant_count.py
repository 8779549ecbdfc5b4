"""Count the hand-set constants of the detectors.

    python -m benchmarks.constant_count [LIBRARY_DIRECTORY]

A constant is a numeric literal other than 0, 1 and 2, in Python code or in an SQL string, whether
it has a name or not. Subscripts, docstrings and regular expressions are excluded. Resource limits
and unit conversions are included, so that no judgement enters the count.
"""

import argparse
import ast
import re
from pathlib import Path

import detectors

# The packages and modules that produce reasons or their scores.
COUNTED_PATHS = (
    *("completion", "duplicates", "links", "metrics/duplicates.py", "outliers", "patterns"),
    *("prediction", "values", "priors.py", "thresholds.py"),
)
STRUCTURAL_NUMBERS = (0, 1, 2)

_SQL_KEYWORD = re.compile(r"\b(SELECT|FROM|WHERE|AND)\b")
_SQL_STRING = re.compile(r"'[^']*'")
_SQL_NUMBER = re.compile(r"(?<![\w\[{.\\-])\d+(?:\.\d+)?(?![\w\]}])")


def list_constants(source: str) -> list[float]:
    """Return the hand-set constants in the Python module `source`."""
    nodes = list(ast.walk(ast.parse(source)))
    subscripts = (node.slice for node in nodes if isinstance(node, ast.Subscript))
    excluded = {child for subscript in subscripts for child in ast.walk(subscript)}
    excluded |= {node.value for node in nodes if isinstance(node, ast.Expr)}
    numbers: list[float] = []
    for node in nodes:
        if isinstance(node, ast.Constant) and node not in excluded:
            if isinstance(node.value, int | float):
                numbers.append(node.value)
            elif isinstance(node.value, str) and _SQL_KEYWORD.search(node.value):
                numbers += map(float, _SQL_NUMBER.findall(_SQL_STRING.sub("", node.value)))
    return [number for number in numbers if number not in STRUCTURAL_NUMBERS]


def count_constants(path: Path) -> int:
    """Return the number of constants in the module or package at `path`."""
    modules = path.rglob("*.py") if path.is_dir() else [path]
    return sum(len(list_constants(module.read_text(encoding="utf-8"))) for module in modules)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", nargs="?", type=Path, default=Path(detectors.__path__[0]))
    directory = parser.parse_args().directory
    paths = [name for name in COUNTED_PATHS if (directory / name).exists()]
    counts = {name: count_constants(directory / name) for name in paths}
    for name, count in (counts | {"total": sum(counts.values())}).items():
        print(f"{name:24}{count:5}")


if __name__ == "__main__":
    main()
