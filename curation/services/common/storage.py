"""Open the snapshot and the run results that a project's rows refer to."""

import uuid
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from django.db import transaction

from curation.models import Project, Run, Snapshot
from curation.services.common.sanitization import sanitize_for_database
from detectors.errors import InputError
from detectors.graph.store import Graph

if TYPE_CHECKING:
    from detectors.learning.active_learning.query_strategy import QueryStrategy
    from detectors.pipeline.results import Results
    from detectors.view.resource_view import ResourceView

# Up to this size the current graph is held in memory, which halves the time that a card takes.
MAX_IN_MEMORY_TRIPLES = 2_000_000


def get_project_graph(project: Project) -> Graph:
    if project.snapshot is None:
        raise InputError(f"{project.name} has no data yet. Import a graph first.")
    project.snapshot.project = project
    graph = open_graph(project.snapshot)
    if graph.triple_count <= MAX_IN_MEMORY_TRIPLES:
        graph.load_into_memory()
    return graph


def get_project_view(project: Project) -> ResourceView:
    """Return the resource view of the current snapshot. Pages read its `graph`."""
    from detectors.view.resource_view import open_view

    view = open_view(get_project_graph(project), project.view_options)
    if view.graph.triple_count <= MAX_IN_MEMORY_TRIPLES:
        view.graph.load_into_memory()
    return view


def open_graph(snapshot: Snapshot) -> Graph:
    if snapshot.pruned:
        raise InputError(f"Snapshot {snapshot.number} was pruned.")
    return _open_cached_graph(snapshot.directory)


def get_project_results(project: Project) -> Results | None:
    if project.run is None:
        return None
    project.run.project = project
    return open_results(project.run)


def open_results(run: Run) -> Results:
    return _open_cached_results(run.directory)


# Directories never change and their names are never reused, so these caches cannot go stale.
# They are small because a worker's graphs hold their tables in memory.
@lru_cache(maxsize=4)
def _open_cached_graph(directory: Path) -> Graph:
    return Graph(directory)


@lru_cache(maxsize=8)
def _open_cached_results(directory: Path) -> Results:
    from detectors.pipeline.results import Results

    return Results(directory)


def get_query_strategy(project: Project) -> QueryStrategy | None:
    results = get_project_results(project)
    return _load_cached_strategy(results) if results else None


@lru_cache(maxsize=4)
def _load_cached_strategy(results: Results) -> QueryStrategy:
    return results.load_query_strategy()


def create_snapshot_path(project: Project) -> Path:
    directory = project.directory / "snapshots" / uuid.uuid4().hex
    directory.parent.mkdir(parents=True, exist_ok=True)
    return directory


def register_snapshot(
    project: Project, directory: Path, *, origin: str, description: str
) -> Snapshot:
    """Make the complete snapshot in `directory` the project's current one."""
    graph = _open_cached_graph(directory)
    with transaction.atomic():
        # Locked, so that two imports that end together get different numbers.
        project.lock_row()
        latest = project.snapshots.first()
        project.snapshot = project.snapshots.create(
            number=latest.number + 1 if latest else 1,
            directory_name=directory.name,
            origin=origin,
            description=sanitize_for_database(description),
            triple_count=graph.triple_count,
            parse_error_count=graph.fetch_scalar("SELECT count(*) FROM problems"),
        )
        project.save(update_fields=["snapshot"])
    return project.snapshot
