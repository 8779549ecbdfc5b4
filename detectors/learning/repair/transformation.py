"""The interface of a text transformation, and the guard that limits it to similar inputs."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import NamedTuple

Guard = Callable[[str], bool]


class TextPair(NamedTuple):
    """The input and the expected output of one correction."""

    source: str
    target: str


class Signature(NamedTuple):
    """The part of an input that a transformation discards, verbatim and generalised."""

    exact: str
    general: str


class Transformation(ABC):
    """A function from text to text. Subclasses are frozen dataclasses, so they are hashable."""

    @abstractmethod
    def apply(self, text: str) -> str | None:
        """Return the transformed `text`, or None if the transformation is undefined for it."""

    @property
    @abstractmethod
    def cost(self) -> float:
        """The description length. Of the transformations that fit equally, the cheapest wins."""

    @property
    @abstractmethod
    def description(self) -> tuple[str, dict[str, str]]:
        """The name of the message template that explains it, and that template's parameters."""

    @property
    def min_distinct_count(self) -> int:
        """The number of distinct inputs that it must fit before a coincidence is ruled out."""
        return 2

    def compute_signature(self, text: str) -> Signature:
        """Return the signature of `text`, for which `apply` must be defined."""
        return Signature("", "")

    def fit_guard(self, inputs: Collection[str]) -> Guard:
        """Return a predicate for the texts that resemble the example `inputs`.

        A text passes if it has the exact signature of an example, or a general signature under
        which the examples vary. So dropping "oz" from two values does not drop "litre" from a
        third, whereas dropping "MA" and "OR" also drops "CA".
        """
        signatures = set(map(self.compute_signature, inputs))
        variant_counts = Counter(signature.general for signature in signatures)

        def is_similar(text: str) -> bool:
            signature = self.compute_signature(text)
            return signature in signatures or variant_counts[signature.general] > 1

        return is_similar


@dataclass(frozen=True)
class Identity(Transformation):
    """Copies its input, which is another value, or the same text with another datatype."""

    cost = 0

    def apply(self, text: str) -> str:
        return text

    @property
    def description(self) -> tuple[str, dict[str, str]]:
        return "retype", {}


@dataclass(frozen=True)
class Constant(Transformation):
    """Maps the input `source` to `target`. The input of a missing value is the empty text."""

    source: str
    target: str
    cost = 50
    min_distinct_count = 1

    def apply(self, text: str) -> str | None:
        return self.target if text == self.source else None

    @property
    def description(self) -> tuple[str, dict[str, str]]:
        return "constant", {}
