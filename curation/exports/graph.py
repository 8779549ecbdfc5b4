"""The cleaned graph: the last import with the effective fixes applied."""

from typing import BinaryIO

from curation.exports import Format
from curation.models import Project
from curation.services.common import decisions
from detectors.fixes.serialization import serialize_graph

# N-Quads holds any graph, and without named graphs it is N-Triples line for line.
FORMATS = {
    "nquads": Format("nq", "application/n-quads"),
    "ntriples": Format("nt", "application/n-triples"),
    "turtle": Format("ttl", "text/turtle"),
    "trig": Format("trig", "application/trig"),
}


def write(project: Project, out: BinaryIO, format: str, partial: bool = False) -> None:
    cleaned = decisions.build_cleaned_graph(project)
    out.writelines(serialize_graph(cleaned.graph, format, cleaned.edits, partial))
