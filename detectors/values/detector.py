"""The registry of checks, and the function that runs them."""

from collections.abc import Callable, Iterable

import pyarrow as pa

from detectors.base import Context, Detection, build_reasons
from detectors.graph.store import Graph
from detectors.graph.term_validation import is_valid_replacement
from detectors.values.candidates import Candidate, build_candidate_table, select_strongest_reasons
from detectors.values.cross_field.arithmetic import find_arithmetic_violations
from detectors.values.cross_field.merged_values import find_merged_values
from detectors.values.cross_field.orderings import find_ordering_violations
from detectors.values.dependencies.check import find_dependency_violations
from detectors.values.lexical.datatypes import find_datatype_mismatches
from detectors.values.lexical.date_formats import find_date_format_errors
from detectors.values.lexical.encoding_errors import find_encoding_errors
from detectors.values.lexical.formats import find_format_errors
from detectors.values.lexical.ill_typed import find_ill_typed_literals
from detectors.values.lexical.invalid_iris import find_invalid_iris
from detectors.values.lexical.iri_misspellings import find_iri_misspellings
from detectors.values.lexical.misspellings import find_misspellings
from detectors.values.lexical.node_kinds import find_node_kind_mismatches
from detectors.values.lexical.placeholders import find_placeholders
from detectors.values.lexical.units import find_unit_errors
from detectors.values.lexical.value_bounds import find_bound_violations
from detectors.values.value_profile import ValueProfile

# The keys are the public names of the checks. A likely error is hidden from later checks, so that
# "N/A" among numbers is reported as a placeholder and not also as a format error.
CHECKS: dict[str, Callable[[ValueProfile], Iterable[Candidate]]] = {
    "placeholder": find_placeholders,
    "ill-typed": find_ill_typed_literals,
    "bad-address": find_invalid_iris,
    "garbled": find_encoding_errors,
    "node-kind": find_node_kind_mismatches,
    "datatype": find_datatype_mismatches,
    "unit": find_unit_errors,
    "date-style": find_date_format_errors,
    "spelling": find_misspellings,
    "format": find_format_errors,
    "impossible": find_bound_violations,
    "swallowed": find_merged_values,
    "dependency": find_dependency_violations,
    "ordering": find_ordering_violations,
    "arithmetic": find_arithmetic_violations,
}


def run_checks(graph: Graph, context: Context) -> Detection:
    """Run every check on `graph`, and return the strongest reason of each check for each fact."""
    iri_reasons = find_iri_misspellings(graph)
    profile = ValueProfile(graph, context)
    reasons = select_strongest_reasons(graph, _collect_candidates(profile, context), profile.facts)
    reasons = build_reasons(reasons, iri_reasons)
    terms = reasons["replacement"].dropna().unique()
    is_valid = reasons["replacement"].isin(
        [term for term in terms if is_valid_replacement(term, graph)]
    )
    reasons["replacement"] = reasons["replacement"].where(is_valid)
    return Detection(reasons, profile.build_evidence(), tuple(profile.notes))


def _collect_candidates(profile: ValueProfile, context: Context) -> pa.Table:
    tables = []
    for index, (name, check) in enumerate(CHECKS.items()):
        context.progress("Checking values", index / len(CHECKS))
        tables.append(
            build_candidate_table(name, check(profile), profile.fields, context.min_score)
        )
        profile.exclude_likely_errors(tables[-1])
    return pa.concat_tables(tables)
