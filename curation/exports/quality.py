"""Export the quality metrics: of every snapshot in DQV, or of the current one as JSON."""

import json
from typing import BinaryIO

from curation.exports import Format
from curation.models import Project
from curation.services.common import storage
from curation.services.tasks import quality
from detectors.quality import dqv

FORMATS = {"turtle": Format("ttl", "text/turtle"), "json": Format("json", "application/json")}


def write(project: Project, output: BinaryIO, format: str) -> None:
    storage.get_project_graph(project)
    if project.snapshot and not hasattr(project.snapshot, "assessment"):
        quality.record_assessment(project.snapshot)
    assessments = quality.list_assessments(project, limit=None)
    if format == "json":
        output.write(json.dumps(quality.build_report(assessments[-1]).to_dict()).encode() + b"\n")
        return
    datasets = [
        dqv.Dataset(
            f"<urn:triplesift:{project.slug}:snapshot:{assessment.snapshot.number}>",
            f"{project.name}, snapshot {assessment.snapshot.number}",
            quality.build_report(assessment),
            assessment.created_at,
        )
        for assessment in assessments
    ]
    output.write(dqv.serialize_reports(datasets).encode())
