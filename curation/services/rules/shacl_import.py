"""Add SHACL to a project: exported shapes as rules, and third-party shapes as stored files."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING

from django.db import transaction

from curation.models import Project, ProjectRule, ShapesFile
from curation.services.common import storage
from curation.services.common.sanitization import sanitize_for_database
from curation.services.rules import lifecycle
from detectors.errors import InputError
from detectors.graph.store import Graph
from detectors.rules import Constraint

if TYPE_CHECKING:
    from detectors.shacl.enforcement import ShapesOutcome
    from detectors.shacl.shapes_graph import ShapesGraph

MAX_NAME_LENGTH = 200


def add_shapes_file(
    project: Project, name: str, content: bytes, ignore_imports: bool = False
) -> ShapesFile | None:
    """Add the uploaded `content`, replacing a file called `name`. It opens no imported file.

    Returns None if Triplesift exported all its shapes.
    """
    from detectors.shacl.shapes_graph import merge_graphs, read_file

    name = _sanitize_file_name(name)
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, name)
        path.write_bytes(content)
        shapes, _ = read_file(path)
    _store_shapes(project, {name: merge_graphs([shapes])}, ignore_imports)
    return project.shapes_files.filter(name=name).first()


def add_local_shapes(project: Project, paths: Sequence[Path], ignore_imports: bool) -> list[str]:
    """Add the files at `paths`, each with the files beside it that it imports. Return warnings."""
    from detectors.shacl.owl_imports import read_shapes_graph

    graphs = {_sanitize_file_name(path.name): read_shapes_graph(path) for path in paths}
    if len(graphs) < len({path.resolve() for path in paths}):
        raise InputError("A project stores shapes by file name, so the names must be distinct.")
    return _store_shapes(project, graphs, ignore_imports)


def _sanitize_file_name(name: str) -> str:
    return sanitize_for_database(PureWindowsPath(name).name)[-MAX_NAME_LENGTH:] or "shapes.ttl"


def _store_shapes(
    project: Project, graphs: Mapping[str, ShapesGraph], ignore_imports: bool
) -> list[str]:
    """Store all `graphs` by name, or raise InputError and store none. Return the warnings."""
    from detectors.shacl.inspection import check_shapes
    from detectors.shacl.owl_imports import merge_stored_imports
    from detectors.shacl.shapes_graph import ShapesGraph
    from detectors.shacl.shapes_reader import split_shapes

    stored = {name: ShapesGraph.from_text(text) for name, text in _load_texts(project).items()}
    warnings = check_shapes(merge_stored_imports(graphs, {**stored, **graphs}), ignore_imports)
    graph = storage.get_project_graph(project) if project.snapshot else None
    parsed_by_name = {name: split_shapes(shapes, graph) for name, shapes in graphs.items()}
    with transaction.atomic():
        for name, parsed in parsed_by_name.items():
            for constraint in parsed.constraints:
                _import_constraint(project, constraint)
            project.shapes_files.filter(name=name).delete()
            if parsed.third_party_text:
                project.shapes_files.create(name=name, content=parsed.third_party_text.encode())
        Project.objects.filter(pk=project.pk).update(rules_cache_key="")
    lifecycle.refresh_rule_states(project)
    return warnings


def remove_shapes_file(shapes_file: ShapesFile) -> None:
    shapes_file.delete()


def enforce_project_shapes(project: Project, graph: Graph) -> ShapesOutcome:
    from detectors.shacl.enforcement import enforce_shapes

    return enforce_shapes(graph, _load_texts(project))


def _load_texts(project: Project) -> dict[str, str]:
    return {file.name: bytes(file.content).decode() for file in project.shapes_files.all()}


def _import_constraint(project: Project, constraint: Constraint) -> None:
    row = lifecycle.get_or_create_rule(project, constraint.rule, ProjectRule.Origin.SHAPES)
    row.origin = ProjectRule.Origin.SHAPES
    row.imported = {
        "exceptions": [
            [exemption.resource, list(exemption.values)] for exemption in constraint.exceptions
        ],
        "severity": constraint.severity,
        "decided_by": sanitize_for_database(constraint.decided_by),
        "decided_at": constraint.decided_at.isoformat() if constraint.decided_at else None,
    }
    row.save(update_fields=["origin", "imported"])
