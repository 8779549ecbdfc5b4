"""Format a validation report for people and for other tools."""

import json
import re
from collections import Counter, defaultdict
from xml.etree import ElementTree

from detectors.graph.terms import TYPE, XSD, get_lexical_form, is_blank
from detectors.io.sarif import Level, SarifResult, format_sarif
from detectors.rules.shape_nodes import Node, build_node, sh, to_literal
from detectors.shacl.baseline import BaselineKey, get_baseline_key
from detectors.shacl.results import ValidationResult
from detectors.shacl.shapes_graph import ShapesGraph
from detectors.shacl.turtle_writer import TurtleWriter
from detectors.shacl.validation import ValidationReport

# CI servers show a failure's text in one box; JSON lines and Turtle have every result.
MAX_RESULTS_PER_FAILURE = 200
# The limit for a terminal. A report with at most this many results is shown in full.
MAX_MESSAGE_COUNT = 50
EXAMPLE_COUNT = 3
MAX_VALUE_LENGTH = 100
_INVALID_XML_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def format_table(report: ValidationReport) -> list[str]:
    """Return lines with the most severe and most frequent messages first, each with examples."""
    groups: dict[tuple[str, str | None], list[ValidationResult]] = defaultdict(list)
    for result in report:
        groups[result.severity, result.message].append(result)
    sorted_groups = sorted(
        groups.values(), key=lambda group: (not group[0].is_violation, -len(group))
    )
    listed_groups = sorted_groups[:MAX_MESSAGE_COUNT]
    is_complete = len(report.results) <= MAX_MESSAGE_COUNT
    lines = []
    for results in listed_groups:
        first, examples = results[0], results if is_complete else results[:EXAMPLE_COUNT]
        lines.append(f"{first.severity} ({len(results):,}): {first.message}")
        lines += [f"    {_format_example(result)}" for result in examples]
        if len(results) > len(examples):
            lines.append(f"    and {len(results) - len(examples):,} more")
        lines.append("")
    if not is_complete:
        omitted_count = len(sorted_groups) - len(listed_groups)
        remainder = f"And {omitted_count:,} more messages. " if omitted_count else ""
        lines.append(f"{remainder}--format jsonl lists all.")
    return [*lines, report.summary()]


def _format_example(result: ValidationResult) -> str:
    parts = [_format_location(result), _format_focus(result), _abbreviate_term(result.value or "")]
    if result.place and result.fact:
        parts.append(f"in {_format_fact(result.fact)}")
    return "  ".join(filter(None, parts))


def _format_location(result: ValidationResult) -> str:
    return f"{result.file}:{result.line}" if result.file else ""


def _format_focus(result: ValidationResult) -> str:
    """Return the focus node, or for a blank node the path to it or else one of its facts."""
    return result.place or (_format_fact(result.fact) if result.fact else result.focus)


def _format_fact(fact: str) -> str:
    predicate, _, value = fact.partition("> ")
    return f"[ {predicate}> {_abbreviate_term(value)} ]"


def _abbreviate_term(term: str) -> str:
    text = re.sub(rf"\^\^<{XSD}(\w+)>$", r"^^xsd:\1", term)
    return f"{text[:MAX_VALUE_LENGTH]}…" if len(text) > MAX_VALUE_LENGTH else text


def format_jsonl(report: ValidationReport) -> str:
    return "".join(json.dumps(result.to_record(), ensure_ascii=False) + "\n" for result in report)


def format_turtle(report: ValidationReport) -> str:
    """Return the `sh:ValidationReport` (SHACL, section 3.6), with results in a fixed order."""
    report_graph = ShapesGraph(report.validator_output.iter_report_triples())
    results = [
        Node(tuple(sorted(report_graph.build_tree(result).pairs, key=repr)))
        for subject in report_graph.get_subjects(sh("conforms"))
        for result in report_graph.get_objects(subject, sh("result"))
    ]
    node = Node(((TYPE, sh("ValidationReport")),)) + build_node(
        conforms=to_literal(report.conforms)
    )
    node += Node(tuple((sh("result"), result) for result in sorted(results, key=repr)))
    writer = TurtleWriter({})
    body = writer.format_statements(node)
    return f"# {report.summary()}\n\n{writer.format_prefixes()}\n{body}"


def format_junit(report: ValidationReport, strict: bool = False) -> str:
    """Return a test case for each shape with a target. One without focus nodes is skipped."""
    results_by_shape: dict[str, list[ValidationResult]] = defaultdict(
        list, {s: [] for s in report.checked_by}
    )
    for result in report:
        results_by_shape[result.root].append(result)
    suite = ElementTree.Element("testsuite", name="SHACL")
    properties = ElementTree.SubElement(suite, "properties")
    ElementTree.SubElement(properties, "property", name="checked", value=str(report.checked))
    for root, results in sorted(results_by_shape.items()):
        case = ElementTree.SubElement(
            suite, "testcase", classname="shapes", name=get_lexical_form(root)
        )
        failures = [result for result in results if strict or result.is_violation]
        if located := next((result for result in failures or results if result.file), None):
            case.attrib.update(file=str(located.file), line=str(located.line))
        if failures:
            headline = f"{len(failures):,} found. {failures[0].message}"
            ElementTree.SubElement(case, "failure", message=headline).text = _format_result_list(
                failures
            )
        elif results:
            ElementTree.SubElement(case, "system-out").text = _format_result_list(results)
        elif not report.checked_by[root]:
            ElementTree.SubElement(case, "skipped", message="Its target matches nothing.")
    if report.unread:
        case = ElementTree.SubElement(suite, "testcase", classname="data", name="reading")
        ElementTree.SubElement(case, "error", message=report.summary())
    totals = {"tests": "testcase", "failures": "*/failure", "errors": "*/error"}
    for total, path in (totals | {"skipped": "*/skipped"}).items():
        suite.set(total, str(len(suite.findall(path))))
    ElementTree.indent(suite)
    return _INVALID_XML_CHARACTER.sub("\ufffd", ElementTree.tostring(suite, "unicode")) + "\n"


def _format_result_list(results: list[ValidationResult]) -> str:
    lines = [
        " ".join(
            filter(None, [_format_location(result), _format_statement(result), "-", result.message])
        )
        for result in results[:MAX_RESULTS_PER_FAILURE]
    ]
    omitted_count = len(results) - len(lines)
    return "\n".join([*lines, *([f"and {omitted_count:,} more"] if omitted_count else [])])


def _format_statement(result: ValidationResult) -> str:
    parts = [_format_focus(result), result.path, _abbreviate_term(result.value or "")]
    return " ".join(filter(None, parts))


def format_report_sarif(report: ValidationReport, strict: bool = False) -> str:
    """Return a SARIF log with a rule for each shape and constraint component."""
    results = []
    # Equal results, as on identical blank nodes, must not share a fingerprint.
    occurrences: Counter[BaselineKey] = Counter()
    for result in report:
        record = result.to_record()
        occurrences[key := get_baseline_key(record)] += 1
        level: Level = "warning" if result.severity == "Warning" else "note"
        shape = "shape" if is_blank(result.root) else get_lexical_form(result.root)
        results.append(
            SarifResult(
                rule_id=f"{shape}/{result.component}",
                rule_description=f"{result.component} in {shape}",
                level="error" if strict or result.is_violation else level,
                message=f"{result.message} {_format_statement(result)}",
                resource=result.focus,
                identity=json.dumps([*key, occurrences[key]]),
                record=record,
            )
        )
    return format_sarif(results, report.warnings, [report.summary()] if report.unread else [])
