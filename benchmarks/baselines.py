"""The work of other tools, each as a command, so that it is timed as ours is.

python -m benchmarks.peers bulk-load|shexer|pyshacl|shacl FILE SCRATCH
"""

import sys
from pathlib import Path

# The file in the scratch folder that `shexer` writes, and that the validators read.
SHAPES = "shapes.ttl"


def bulk_load(data: Path, scratch: Path) -> None:
    import pyoxigraph

    store = pyoxigraph.Store(scratch / "oxigraph")
    store.bulk_load(path=data)
    store.flush()


def shexer(data: Path, scratch: Path) -> None:
    from shexer.consts import NT, SHACL_TURTLE
    from shexer.shaper import Shaper

    shaper = Shaper(graph_file_input=str(data), input_format=NT, all_classes_mode=True)
    shaper.shex_graph(
        output_file=str(scratch / SHAPES), output_format=SHACL_TURTLE, acceptance_threshold=0.9
    )


def pyshacl(data: Path, scratch: Path) -> None:
    from pyshacl import validate

    validate(str(data), shacl_graph=str(scratch / SHAPES))


def shacl(data: Path, scratch: Path) -> None:
    from shacl import validate

    validate(str(data), str(scratch / SHAPES))


if __name__ == "__main__":
    work = {"bulk-load": bulk_load, "shexer": shexer, "pyshacl": pyshacl, "shacl": shacl}
    work[sys.argv[1]](Path(sys.argv[2]), Path(sys.argv[3]))
