"""The effective fixes, as a patch to the graph that was last imported."""

from typing import BinaryIO

from curation.exports import Format
from curation.models import Project
from curation.services.common import decisions
from curation.services.snapshots import fixes
from detectors.fixes.patches import iter_rdf_patch, iter_sparql_update

FORMATS = {
    "sparql": Format("ru", "application/sparql-update"),
    "patch": Format("rdfp", "application/rdf-patch"),
}


def write(project: Project, out: BinaryIO, format: str) -> None:
    cleaned = decisions.build_cleaned_graph(project)
    if count := fixes.filter_awaiting_replacement(project, cleaned).count():
        out.write(f"# Accepted findings that wait for a replacement: {count:,}.\n".encode())
    if format == "patch":
        chunks = iter_rdf_patch(cleaned.edits)
    else:
        chunks = iter_sparql_update(cleaned.graph, cleaned.edits)
    out.writelines(chunk.encode() for chunk in chunks)
