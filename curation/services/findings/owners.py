"""Find the owner and path of findings that lack them: reports, labels and those of version 0.1."""

from collections.abc import Collection

from curation.models import Finding, Project
from curation.services.common import storage


def find_owners(
    project: Project, pairs: Collection[tuple[str, str]]
) -> dict[tuple[str, str], dict[str, str]]:
    """Return the `owner` and `path` for each (subject, predicate) of a dependent node."""
    import pyarrow as pa

    if not pairs:
        return {}
    view = storage.get_project_view(project)
    facts = "(SELECT id AS source_s, subject, predicate FROM pairs JOIN terms ON term = subject)"
    rows = view.snapshot.fetch_rows(
        f"SELECT subject, predicate, owner, path FROM {view.add_owners(facts)} WHERE owner NOTNULL",
        pairs=pa.table(list(zip(*pairs, strict=True)), names=["subject", "predicate"]),
    )
    return {
        (subject, predicate): {"owner": owner, "path": path}
        for subject, predicate, owner, path in rows
    }


def fill_missing_owners(project: Project) -> None:
    """Store the owner and path of the rows about a dependent node that have none."""
    if not storage.get_project_view(project).manifest["node_count"]:
        return
    rows = (
        project.findings.filter(owner=None).order_by("pk").values_list("pk", "subject", "predicate")
    )
    fields = find_owners(project, {(subject, predicate) for _, subject, predicate in rows})
    findings = [
        Finding(pk=pk, **fields[subject, predicate])
        for pk, subject, predicate in rows
        if (subject, predicate) in fields
    ]
    Finding.objects.bulk_update(findings, ["owner", "path"], batch_size=200)
