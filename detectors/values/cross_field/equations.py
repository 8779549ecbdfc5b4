"""Equations between the numbers of a resource, and the attribution of their violations."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import softmax

from detectors.messages import Message
from detectors.numerics.arrays import Flags, Floats, Ints
from detectors.priors import compute_consistency
from detectors.thresholds import COMMON_FRACTION, NEARLY_ALL_FRACTION
from detectors.values.candidates import Candidate
from detectors.values.cross_field.outlier_scores import compute_surprise
from detectors.values.lexical.datatype_conversion import shift_decimal_point
from detectors.values.value_profile import ValueProfile

# One wrong value is this much likelier than two, in log-odds. It is the evidence against a value
# that violates a second equation, and for one that satisfies another.
EQUATION_LOG_ODDS = 3.5
# Beyond this, a product of three values would overflow, and a sum would lose its smaller part.
MAX_MAGNITUDE = 1e30

type Cell = tuple[int, int]


@dataclass(frozen=True)
class Equation:
    """A relation between `fields`. Each matrix has a row per subject and a column per field.

    `actual`, and `expected`, which the other values imply, are on a scale without long tails.
    `errors` are relative, and 0 where the equation holds. `derived_index` is the column that was
    presumably computed from the others. `decimal_shifts` has the power of ten that repairs each
    value, or 0.
    """

    kind: Literal["ratio", "sum"]
    fields: list[int]
    subjects: Ints
    objects: Ints
    actual: Floats
    expected: Floats
    errors: Floats
    is_exact: bool
    derived_index: int | None
    build_message: Callable[[int, int], Message]
    decimal_shifts: Ints

    @property
    def is_violated(self) -> Flags:
        return self.errors > 0


def attribute_violations(profile: ValueProfile, equations: list[Equation]) -> Iterator[Candidate]:
    """Yield a candidate for each value in a violation of `equations`.

    A value is the more likely cause if it is an outlier and satisfies no other equation.
    """
    satisfied_cells = _find_satisfied_cells(equations)
    violations = _group_violations_by_subject(equations)
    for equation in equations:
        rows = np.flatnonzero(equation.is_violated)
        if not len(rows):
            continue
        cluster = " ".join(str(profile.fields[field].p) for field in equation.fields)
        figures = {"holding": len(equation.subjects) - len(rows), "checked": len(equation.subjects)}
        terms = iter(profile.graph.get_terms(equation.objects[rows].ravel()))
        shared_features = {
            "consistency": compute_consistency(figures["holding"], figures["checked"]),
            "exact": equation.is_exact,
            # Two quantities can be close without being equal, as land area and total area are.
            "benign_two_fields": len(equation.fields) == 2 and not equation.is_exact,
        }
        for row, log_odds in zip(rows.tolist(), _compute_log_odds(equation, rows), strict=True):
            s = int(equation.subjects[row])
            is_verified = np.array([(s, field) in satisfied_cells for field in equation.fields])
            log_odds[is_verified] -= EQUATION_LOG_ODDS
            log_odds[_is_in_second_violation(equation, violations[s])] += EQUATION_LOG_ODDS
            features = shared_features | {
                "magnitude": np.log(min(equation.errors[row], 2)),
                # The equation then only approximates another, as total area does in a density.
                "benign_all_verified": is_verified.all() and len(is_verified) > 2,
            }
            probabilities = softmax(log_odds)
            values = list(zip(equation.fields, equation.objects[row].tolist(), strict=True))
            for column, (field, o) in enumerate(values):
                term, exponent = next(terms), int(equation.decimal_shifts[row, column])
                is_repairable = exponent and probabilities[column] >= NEARLY_ALL_FRACTION
                yield Candidate(
                    field,
                    o,
                    f"arithmetic.{equation.kind}",
                    features | {"attribution": np.log(probabilities[column])},
                    equation.build_message(row, column),
                    cluster,
                    replacement=shift_decimal_point(term, exponent) if is_repairable else None,
                    figures=figures,
                    s=s,
                    depends_on=values[:column] + values[column + 1 :],
                )


def _find_satisfied_cells(equations: list[Equation]) -> set[Cell]:
    """Return the (subject, field) pairs of violators that satisfy an equation, and their copies."""
    violators = np.concatenate(
        [[], *(equation.subjects[equation.is_violated] for equation in equations)]
    )
    satisfied = [
        cells
        for equation in equations
        for cells in _list_cells(
            equation, ~equation.is_violated & np.isin(equation.subjects, violators)
        )
    ]
    # A value that was derived from a wrong value agrees with it.
    contradicted = {
        cell
        for equation in equations
        if len(equation.fields) == 2
        for cells in _list_cells(equation, equation.errors > COMMON_FRACTION)
        for cell in cells
    }
    satisfied = [cells for cells in satisfied if len(cells) == 2 or not cells & contradicted]
    # A copy agrees with its original whether that is right or wrong, so it only propagates.
    verified = {cell for cells in satisfied if len(cells) > 2 for cell in cells}
    for pair in 2 * [cells for cells in satisfied if len(cells) == 2]:
        verified |= pair if pair & verified else set()
    return verified


def _group_violations_by_subject(equations: list[Equation]) -> dict[int, list[Equation]]:
    """Map each subject to the equations of three fields that it violates."""
    violations = defaultdict(list)
    for equation in equations:
        for s in equation.subjects[equation.is_violated] if len(equation.fields) > 2 else ():
            violations[int(s)].append(equation)
    return violations


def _is_in_second_violation(equation: Equation, violated: list[Equation]) -> list[bool]:
    """Return which fields of `equation` alone explain one of `violated` of the other kind too.

    Two equations of one kind are mostly the same equation on copies of its values.
    """
    shared_fields = [
        {*other.fields} & {*equation.fields} for other in violated if other.kind != equation.kind
    ]
    return [{field} in shared_fields for field in equation.fields]


def _list_cells(equation: Equation, mask: Flags) -> list[set[Cell]]:
    return [{(s, field) for field in equation.fields} for s in equation.subjects[mask].tolist()]


def _compute_log_odds(equation: Equation, rows: Ints) -> Floats:
    """Return the relative log-odds that each value in `rows` is the wrong one."""
    gains = [
        compute_surprise(actual[rows], actual) - compute_surprise(expected[rows], actual)
        for actual, expected in zip(equation.actual.T, equation.expected.T, strict=True)
    ]
    # Being an outlier is limited evidence, since some entities are large.
    log_odds: Floats = np.clip(gains, -2 * EQUATION_LOG_ODDS, 2 * EQUATION_LOG_ODDS).T
    if equation.derived_index is not None:
        log_odds[:, equation.derived_index] += EQUATION_LOG_ODDS / 2
    return log_odds
