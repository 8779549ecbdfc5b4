"""Transformations of the one number in a text: extraction, scaling, shifting and rounding."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal, localcontext
from functools import lru_cache
from typing import NamedTuple

from detectors.graph.literal_parsing import parse_numbers
from detectors.learning.repair.transformation import Guard, Signature, TextPair, Transformation

MAX_TEXT_LENGTH = 60
# A conversion factor with more significant digits cannot be told from a few examples.
MAX_FACTOR_DIGITS = 6
# A changed number must be within this factor of the examples, or it is a different error.
MAX_MAGNITUDE_RATIO = 10
# A double has this many reliable decimal digits: 0.055999999999999994 stands for 0.056.
_DOUBLE_DIGITS = 15
# Enough for the product of the longest number and a factor to be exact.
_EXACT = Context(prec=2 * MAX_TEXT_LENGTH)
_DECIMAL_POINTS = ".,"
# A prefix, a number and a unit, in which only a square or a cube has a digit.
_QUANTITY = re.compile(
    r"(\D*?)((?:(?<!\w)[-+−]?[.,]?)?\d(?:[\d.,'’\s]*\d)?(?:[eE][+-]?\d\d?)?)"
    r"((?:\D|(?<=[^\W\d])[23])*)"
)


class Quantity(NamedTuple):
    prefix: str
    number: Decimal
    suffix: str
    has_leading_zero: bool


@lru_cache(maxsize=1024)
def parse_quantity(text: str, decimal_point: str) -> Quantity | None:
    """Split `text` around its number. Return None unless it has exactly one."""
    if len(text) > MAX_TEXT_LENGTH or not (match := _QUANTITY.fullmatch(text)):
        return None
    has_fraction = decimal_point in match[2]
    digits = next((form for form in parse_numbers(match[2]) if ("." in form) == has_fraction), None)
    if digits is None:
        return None
    number = Decimal(digits)
    rounded = Context(prec=_DOUBLE_DIGITS).normalize(number)
    # Only the representation error of a double ends in a run of zeros or nines that rounds away.
    if "." in digits and len(rounded.as_tuple().digits) <= _DOUBLE_DIGITS - 5:
        number = rounded
    return Quantity(match[1], number, match[3], bool(re.match("[+-]?0[0-9]", digits)))


def _format_decimal(number: Decimal) -> str:
    return f"{_EXACT.plus(number).normalize(_EXACT):f}"


@dataclass(frozen=True)
class Arithmetic(Transformation):
    """Outputs `number * factor + offset`, with `decimal_count` decimals or as few as needed."""

    factor: Decimal = Decimal(1)
    offset: Decimal = Decimal(0)
    decimal_count: int | None = None
    decimal_point: str = "."

    def apply(self, text: str) -> str | None:
        if (result := self._compute(text)) is None:
            return None
        if self.decimal_count is None:
            return _format_decimal(result)
        with localcontext(rounding=ROUND_HALF_UP):
            return f"{result:z.{self.decimal_count}f}"

    def _compute(self, text: str) -> Decimal | None:
        quantity = parse_quantity(text, self.decimal_point)
        return quantity and _EXACT.fma(quantity.number, self.factor, self.offset)

    @property
    def _changes_number(self) -> bool:
        return self.factor != 1 or self.offset != 0

    @property
    def cost(self) -> float:
        digit_count = len((self.offset or self.factor).normalize().as_tuple().digits)
        format_cost = (self.decimal_count is not None) / 2 + (self.decimal_point == ",") / 4
        return 1 + format_cost + self._changes_number * (digit_count + bool(self.offset))

    @property
    def min_distinct_count(self) -> int:
        if not self._changes_number:
            return 1
        is_power_of_ten = self.factor.normalize().as_tuple().digits == (1,)
        return 2 if is_power_of_ten and not self.offset else 3

    @property
    def description(self) -> tuple[str, dict[str, str]]:
        if self.offset:
            return "offset", {"operand": _format_decimal(self.offset)}
        if self.factor != 1:
            return "factor", {"operand": _format_decimal(self.factor)}
        return "number", {}

    def compute_signature(self, text: str) -> Signature:
        """Return the unit of `text`. Only the words after the unit's first can generalise."""
        quantity = parse_quantity(text, self.decimal_point)
        assert quantity
        prefix = f"{quantity.prefix.strip().casefold()}\n{quantity.has_leading_zero}\n"
        words = quantity.suffix.casefold().replace(".", " ").split()
        return Signature(prefix + " ".join(words), prefix + "".join(words[:1]))

    def fit_guard(self, inputs: Collection[str]) -> Guard:
        """Also require the examples' sign and magnitude, and round only if an example did."""
        has_same_unit = super().fit_guard(inputs)
        numbers = [self._read_number(text) for text in inputs]
        signs = {number.compare(0) for number in numbers}
        minimum = min(map(abs, numbers)) / MAX_MAGNITUDE_RATIO
        maximum = max(map(abs, numbers)) * MAX_MAGNITUDE_RATIO
        allows_rounding = any(map(self._is_rounded, inputs))

        def is_similar(text: str) -> bool:
            number = self._read_number(text)
            is_in_range = number.compare(0) in signs and minimum <= abs(number) <= maximum
            return (
                has_same_unit(text)
                and (is_in_range or not self._changes_number)
                and (allows_rounding or not self._is_rounded(text))
            )

        return is_similar

    def _read_number(self, text: str) -> Decimal:
        quantity = parse_quantity(text, self.decimal_point)
        assert quantity
        return quantity.number

    def _is_rounded(self, text: str) -> bool:
        return Decimal(self.apply(text) or 0) != self._compute(text)


def generate_arithmetic(pair: TextPair) -> Iterator[Arithmetic]:
    """Yield the arithmetic transformations that may turn `pair.source` into `pair.target`."""
    if not re.fullmatch(r"-?[0-9]{1,20}(\.[0-9]{1,20})?", pair.target):
        return
    target = Decimal(pair.target)
    for decimal_point in _DECIMAL_POINTS:
        if not (quantity := parse_quantity(pair.source, decimal_point)):
            continue
        factors = {Decimal(1)}
        if quantity.number and target:
            factors |= {
                Context(prec=digit_count).divide(target, quantity.number).normalize()
                for digit_count in range(1, MAX_FACTOR_DIGITS + 1)
            }
        for decimal_count in (None, len(pair.target.partition(".")[2])):
            for factor in sorted(factors):
                yield Arithmetic(factor, Decimal(0), decimal_count, decimal_point)
            yield Arithmetic(Decimal(1), target - quantity.number, decimal_count, decimal_point)
