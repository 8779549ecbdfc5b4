"""Reports as Turtle, in the W3C Data Quality Vocabulary."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from detectors.graph.terms import make_literal
from detectors.quality.definitions import METRICS
from detectors.quality.report import Measure, QualityReport

_HEADER = """\
@prefix dcat: <http://www.w3.org/ns/dcat#> .
@prefix dct: <http://purl.org/dc/terms/> .
@prefix dqv: <http://www.w3.org/ns/dqv#> .
@prefix prov: <http://www.w3.org/ns/prov#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix void: <http://rdfs.org/ns/void#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix quality: <urn:triplesift:quality:> .

quality:low rdfs:comment "The lower end of a measurement's 95% interval."@en .
quality:high rdfs:comment "The upper end of a measurement's 95% interval."@en .
quality:method rdfs:comment "Exact, or how the value was estimated."@en .
"""


@dataclass(frozen=True)
class Dataset:
    """A measured dataset. `iri` is a term without a fragment."""

    iri: str
    title: str
    report: QualityReport
    measured_at: datetime | None = None


def serialize_reports(datasets: Iterable[Dataset]) -> str:
    """Return the reports of `datasets` as Turtle, omitting the metrics that were not measured."""
    blocks = [_HEADER, *_iter_definition_blocks()]
    for dataset in datasets:
        measurements = {
            f"{dataset.iri[:-1]}#{key}>": (key, measure)
            for key, measure in dataset.report.metrics.items()
            if measure.value is not None
        }
        blocks.append(
            _format_block(
                f"{dataset.iri} a dcat:Dataset, void:Dataset",
                f"dct:title {make_literal(dataset.title)}",
                f"void:triples {dataset.report.triples}",
                *(f"dqv:hasQualityMeasurement {iri}" for iri in measurements),
            )
        )
        blocks += [_format_measurement(iri, *entry, dataset) for iri, entry in measurements.items()]
    return "\n".join(blocks)


def _format_block(*statements: str) -> str:
    return " ;\n    ".join(filter(None, statements)) + " .\n"


def _format_dimension_iri(name: str) -> str:
    return f"quality:{name.title().replace(' ', '')}"


def _iter_definition_blocks() -> Iterator[str]:
    for name in sorted({metric.dimension for metric in METRICS.values()}):
        yield _format_block(
            f"{_format_dimension_iri(name)} a dqv:Dimension",
            f"skos:prefLabel {make_literal(name)}@en",
        )
    for key, metric in METRICS.items():
        yield _format_block(
            f"quality:{key} a dqv:Metric",
            f"skos:prefLabel {make_literal(metric.title)}@en",
            f"skos:definition {make_literal(metric.explanation)}@en",
            f"dqv:inDimension {_format_dimension_iri(metric.dimension)}",
            "dqv:expectedDataType xsd:double",
        )


def _format_measurement(iri: str, key: str, measure: Measure, dataset: Dataset) -> str:
    measured_at = dataset.measured_at
    return _format_block(
        f"{iri} a dqv:QualityMeasurement",
        f"dqv:computedOn {dataset.iri}",
        f"dqv:isMeasurementOf quality:{key}",
        f'dqv:value "{measure.value}"^^xsd:double',
        f'quality:low "{measure.low}"^^xsd:double',
        f'quality:high "{measure.high}"^^xsd:double',
        f"quality:method {make_literal(measure.method)}",
        f"rdfs:comment {make_literal(measure.note)}@en" if measure.note else "",
        f'prov:generatedAtTime "{measured_at.isoformat()}"^^xsd:dateTime' if measured_at else "",
    )
