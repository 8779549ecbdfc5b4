"""Resolve `owl:imports` among shapes files (SHACL, section 3.1). Nothing is fetched."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from detectors.graph.terms import OWL, RDF, RDFS, TYPE, XSD, get_lexical_form
from detectors.io.input_adapters import RdfSource, as_files
from detectors.rules.base import TS_NAMESPACE
from detectors.rules.shape_nodes import SH, sh, to_literal
from detectors.shacl.shapes_graph import ShapesGraph, merge_graphs, read_file
from detectors.shacl.vocabulary import DASH

_IMPORTS = f"<{OWL}imports>"
_ONTOLOGY_CLASSES = {f"<{OWL}Ontology>", sh("ShapesGraph")}
# Marks an imported IRI in a merged graph, which is stored without the names of its files.
_IS_RESOLVED = f"<{TS_NAMESPACE}isResolved>"


def _normalize_iri(iri: str) -> str:
    return get_lexical_form(iri).rstrip("#/").replace("https://", "http://")


# Importing these adds no shape with a target.
_STANDARD_VOCABULARIES = frozenset(
    _normalize_iri(f"<{iri}>") for iri in (SH, DASH, f"{DASH[:-1]}.ttl", RDF, RDFS, OWL, XSD)
)


@dataclass(frozen=True, eq=False)
class _Document:
    """A shapes file. An archive or a directory has several `file_names`."""

    graph: ShapesGraph
    file_names: frozenset[str]
    path: Path = Path()

    def declares(self, iri: str, min_triple_count: int = 1) -> bool:
        """Return whether the document describes the ontology `iri`, or its prefixes."""
        for subject, predicate, value in self.graph.iter_triples():
            is_ontology = predicate == TYPE and value in _ONTOLOGY_CLASSES
            if is_ontology and len(self.graph.get_pairs(subject)) >= min_triple_count:
                name = subject
            elif predicate in (sh("declare"), f"<{OWL}versionIRI>"):
                name = subject if predicate == sh("declare") else value
            else:
                continue
            if _normalize_iri(name) == _normalize_iri(iri):
                return True
        return False

    def satisfies(self, iri: str, importer: _Document) -> bool:
        # An importer may repeat the type of the ontology that it imports, without its content.
        if self.declares(iri, min_triple_count=2 if self is importer else 1):
            return True
        name = _get_file_name(iri)
        is_local = iri.startswith("<file:") and (self is not importer or len(self.file_names) > 1)
        return name in self.file_names and (is_local or name not in importer.file_names)


def find_unresolved_imports(shapes: ShapesGraph) -> list[str]:
    return [
        iri
        for iri in shapes.get_all_objects(_IMPORTS)
        if _normalize_iri(iri) not in _STANDARD_VOCABULARIES
        and not shapes.get_objects(iri, _IS_RESOLVED)
    ]


def read_shapes_graph(source: RdfSource) -> ShapesGraph:
    """Read the shapes in `source`, and the files that they import from their own directories."""
    with as_files(source) as paths:
        documents = {path.resolve(): _read_document(path) for path in paths}
        supplied = dict(documents)

        def find_file(iri: str, importer: _Document) -> _Document | None:
            is_file = iri.startswith("<file:")
            for path in _find_candidate_paths(iri, importer.path, supplied):
                if path not in documents:
                    documents[path] = _read_document(path)
                if is_file or documents[path].declares(iri):
                    return documents[path]
            return None

        return _merge_imports(supplied.values(), find_file)


def merge_stored_imports(names: Iterable[str], graphs: Mapping[str, ShapesGraph]) -> ShapesGraph:
    """Merge the `graphs` called `names` with the other ones that they import. Opens no file."""
    documents = {key: _Document(graph, frozenset([key])) for key, graph in graphs.items()}

    def find_stored(iri: str, importer: _Document) -> _Document | None:
        return next((other for other in documents.values() if other.satisfies(iri, importer)), None)

    return _merge_imports([documents[name] for name in names], find_stored)


def _merge_imports(
    supplied: Iterable[_Document], find_document: Callable[[str, _Document], _Document | None]
) -> ShapesGraph:
    documents, markers = list(supplied), []
    for importer in documents:
        for iri in find_unresolved_imports(importer.graph):
            imported = find_document(iri, importer)
            if imported and imported not in documents:
                documents.append(imported)
    for importer in documents:
        for iri in find_unresolved_imports(importer.graph):
            if any(document.satisfies(iri, importer) for document in documents):
                markers.append((iri, _IS_RESOLVED, to_literal(True)))
    return merge_graphs([*(document.graph for document in documents), ShapesGraph(markers)])


def _read_document(path: Path) -> _Document:
    graph, file_names = read_file(path)
    uncompressed_names = (name.removesuffix(".gz") for name in file_names)
    return _Document(graph, frozenset([*file_names, *uncompressed_names]), path)


def _find_candidate_paths(iri: str, importer_path: Path, supplied: Iterable[Path]) -> list[Path]:
    """Return the files that `iri` may name, within the directory tree of a supplied file."""
    if iri.startswith("<file:"):
        try:
            paths = [Path.from_uri(get_lexical_form(iri))]
        except ValueError:
            return []
    else:
        # An ontology's IRI usually ends in the name of its file.
        name = _get_file_name(iri)
        paths = [importer_path.parent / f"{name}{suffix}" for suffix in ("", ".ttl")]
    return [
        path
        for path in (path.resolve() for path in paths if path.is_file())
        if any(path.is_relative_to(other.parent) for other in supplied if other.is_file())
        and not any(path.is_relative_to(other) for other in supplied if other.is_dir())
    ]


def _get_file_name(iri: str) -> str:
    return unquote(re.split("[?#]", get_lexical_form(iri))[0].rstrip("/")).rpartition("/")[2]
