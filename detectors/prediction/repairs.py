"""Replacements for a number that its model predicts only roughly."""

from decimal import Decimal

from detectors.graph.terms import make_literal, split_literal

# The decimal point is moved by up to this many digits.
MAX_SHIFT = 9


def repair_number(term: str, low: float, high: float) -> str | None:
    """Return `term` negated or with its decimal point moved, if that puts it in `low` to `high`.

    Return None unless exactly one such edit does, and keeps a whole number whole.
    """
    lex, datatype, lang = split_literal(term)
    number = Decimal(lex)
    edits = [-number, *(number.scaleb(shift) for shift in range(-MAX_SHIFT, MAX_SHIFT + 1))]
    fitting = {edit for edit in edits if low <= edit <= high}
    if len(fitting) != 1 or number in fitting:
        return None
    [edit] = fitting
    if not lex.lstrip("+-").isdecimal():
        return make_literal(f"{edit:f}", datatype, lang)
    return make_literal(str(int(edit)), datatype, lang) if edit == int(edit) else None
