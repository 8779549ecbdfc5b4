import io
import json

from pyoxigraph import RdfFormat, Store

from curation.exports import registry
from curation.services.tasks import quality

VALUES = """
    PREFIX dqv: <http://www.w3.org/ns/dqv#>
    SELECT ?title ?value {
        ?dataset dqv:hasQualityMeasurement ?it; <http://purl.org/dc/terms/title> ?title .
        ?it dqv:computedOn ?dataset; dqv:value ?value; dqv:isMeasurementOf ?metric .
        ?metric a dqv:Metric; dqv:inDimension [ a dqv:Dimension ] .
        FILTER STRENDS(STR(?metric), "%s")
    } ORDER BY ?title
"""


def export_quality(project, format=None):
    out = io.BytesIO()
    registry.write_export(project, "quality", out, format)
    return out.getvalue()


def test_dqv_has_a_measurement_for_each_snapshot_that_was_measured(load):
    quality.record_assessment(load(":ann :age 3 . :bob :age 3 .", run=False).snapshot)
    project = load(":ann :age 3 . :bob :age 4 .", run=False)
    project.name = 'A "quoted"\nname'
    store = Store()
    store.load(export_quality(project), RdfFormat.TURTLE)
    assert [float(row["value"].value) for row in store.query(VALUES % "conciseness")] == [0.5, 1]
    assert not list(store.query(VALUES % "dereferenceability"))
    assert json.loads(export_quality(project, "json"))["metrics"]["conciseness"]["value"] == 1
