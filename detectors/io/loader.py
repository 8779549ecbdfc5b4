"""Load RDF as a temporary graph."""

import shutil
import tempfile
import warnings
import weakref
from pathlib import Path
from typing import TYPE_CHECKING, Any

from detectors.graph.store import Graph, ProgressCallback, ignore_progress
from detectors.graph.terms import build_terms_sql
from detectors.io import snapshot_writer
from detectors.io.input_adapters import RdfSource, as_files
from detectors.io.locations.source_files import SourceFiles
from detectors.io.sources import DEFAULT_OPTIONS, ReadOptions

if TYPE_CHECKING:
    import pandas as pd


class LoadedGraph(Graph):
    """A temporary snapshot, which is deleted with this object."""

    source_files: SourceFiles

    def to_pandas(self) -> pd.DataFrame:
        """Return the columns subject, predicate and object, with terms in N-Triples syntax."""
        triples = self.fetch_dataframe(f"{build_terms_sql('triples')} ORDER BY t.s, t.p, t.o")
        return triples.set_axis(["subject", "predicate", "object"], axis="columns")

    def __repr__(self) -> str:
        files, unread_count = self.manifest["files"], self.manifest["unread"]
        text = f"{self.triple_count:,} triple{'s' * (self.triple_count != 1)} from "
        text += files[0] if len(files) == 1 else f"{len(files):,} files"
        if unread_count:
            text += f"; statements or files that could not be read: {unread_count:,}"
        return f"<Graph: {text}>"


def load(
    *sources: RdfSource, progress: ProgressCallback = ignore_progress, **options: Any
) -> Graph:
    """Read paths, open files, rdflib graphs, pyoxigraph stores or DataFrames as one graph.

    The `options` are those of `ReadOptions`: format, base, graphs and contexts. Warns if a
    statement, a file or a JSON-LD key was not read.
    """
    graph = as_graph(sources[0] if len(sources) == 1 else sources, ReadOptions(**options), progress)
    if graph is not sources[0] and graph.fetch_rows(
        "FROM problems WHERE NOT loaded OR text = '' LIMIT 1"
    ):
        warnings.warn("\n".join(snapshot_writer.format_warnings(graph)), stacklevel=2)
    return graph


def get_source_files(graph: Graph) -> SourceFiles:
    """Return the files that `graph` was loaded from. A project's snapshot has none."""
    return (
        graph.source_files if isinstance(graph, LoadedGraph) else SourceFiles({}, DEFAULT_OPTIONS)
    )


def as_graph(
    source: Graph | RdfSource,
    options: ReadOptions = DEFAULT_OPTIONS,
    progress: ProgressCallback = ignore_progress,
) -> Graph:
    """Load `source` like `load`, but leave it to the caller to report problems in the files."""
    if isinstance(source, Graph):
        return source
    directory = Path(tempfile.mkdtemp(prefix="triplesift-"))
    try:
        with as_files(source) as paths:
            source_files = SourceFiles.from_paths(paths, options)
            snapshot_writer.write_snapshot(paths, directory / "snapshot", progress, options)
        graph = LoadedGraph(directory / "snapshot")
        graph.source_files = source_files
    except BaseException:
        shutil.rmtree(directory)
        raise
    weakref.finalize(graph, shutil.rmtree, directory, ignore_errors=True)
    return graph
