"""Dereferenceability from a two-level sample (Debattista et al., sections 4.0.1 and 5.1.1).

The paper weights sampled IRIs equally, which overweights small domains. Here a domain is sampled
with probability proportional to its size and weighted by the inverse, so the estimate is unbiased.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from detectors.graph.store import ProgressCallback
from detectors.numerics.intervals import compute_wilson_interval
from detectors.quality.dereference_client import DereferenceStatus, Dereferencing
from detectors.quality.domains import build_authority_sql, get_pay_level_domain
from detectors.quality.populations import UnitSample
from detectors.quality.report import MAX_EXAMPLE_COUNT, Measure, Z

DereferenceFunction = Callable[[Sequence[str]], Iterable[tuple[str, DereferenceStatus]]]

# The minimum sample of a domain, so that one atypical IRI does not determine its estimate.
MIN_PER_DOMAIN = 4


@dataclass(frozen=True)
class DomainSample:
    """The `iris` sampled from a domain of `size`, which represent `weight` of all IRIs."""

    iris: list[str]
    size: int
    weight: float
    is_certain: bool


def measure_dereferenceability(
    reservoir: UnitSample,
    settings: Dereferencing,
    dereference: DereferenceFunction,
    seed: int,
    progress: ProgressCallback,
) -> tuple[Measure, tuple[str, ...]]:
    """Return the measure of a sample of `reservoir`, and the dead IRIs in that sample."""
    by_domain: defaultdict[str, list[str]] = defaultdict(list)
    for iri, authority in reservoir.fetch_rows(
        f"SELECT DISTINCT iri, {build_authority_sql('iri')} FROM units ORDER BY 1"
    ):
        by_domain[get_pay_level_domain(authority)].append(iri)
    if not by_domain:
        return Measure.create_unmeasured("The graph has no web addresses."), ()
    samples = sample_domains(list(by_domain.values()), settings, np.random.default_rng(seed))
    requested_iris = [iri for sample in samples for iri in sample.iris]
    statuses = {}
    for iri, status in dereference(requested_iris):
        statuses[iri] = status
        progress("Looking up web addresses", len(statuses) / len(requested_iris))
    if set(statuses.values()) <= {DereferenceStatus.UNREACHABLE, DereferenceStatus.SKIPPED}:
        return Measure.create_unmeasured(
            "No host answered: there is no network, or none is allowed."
        ), ()
    frame_size = sum(map(len, by_domain.values()))
    measure = _estimate_fraction(samples, statuses, (1 - reservoir.fraction) / frame_size)
    dead_iris = sorted(iri for iri in requested_iris if statuses[iri] is DereferenceStatus.DEAD)
    failed_iris = [
        iri
        for iri in requested_iris
        if statuses[iri] in (DereferenceStatus.NO_DATA, DereferenceStatus.UNREACHABLE)
    ]
    examples = tuple((iri,) for iri in [*dead_iris, *failed_iris][:MAX_EXAMPLE_COUNT])
    return replace(measure, note=_format_status_counts(statuses), examples=examples), tuple(
        dead_iris
    )


def sample_domains(
    domains: list[list[str]], settings: Dereferencing, rng: np.random.Generator
) -> list[DomainSample]:
    """Sample `domains`, each a list of IRIs, and then the IRIs within each."""
    sizes = np.array([len(iris) for iris in domains], dtype=float)
    if settings.everything or sizes.sum() <= settings.resources:
        return [DomainSample(iris, len(iris), len(iris) / sizes.sum(), True) for iris in domains]
    probabilities = _compute_inclusion_probabilities(sizes, settings.domains)
    # Systematic sampling in a random order gives each domain exactly its inclusion probability.
    order = rng.permutation(len(domains))
    thresholds = np.floor(np.cumsum(probabilities[order]) + rng.random())
    samples = []
    for index in order[np.diff(thresholds, prepend=0) > 0]:
        iris, weight = domains[index], sizes[index] / probabilities[index] / sizes.sum()
        count = max(math.ceil(settings.resources * weight), MIN_PER_DOMAIN)
        selected_iris = [iris[iri_index] for iri_index in rng.permutation(len(iris))[:count]]
        samples.append(DomainSample(selected_iris, len(iris), weight, probabilities[index] == 1))
    return samples


def _compute_inclusion_probabilities(
    sizes: NDArray[np.float64], sample_size: int
) -> NDArray[np.float64]:
    """Return probabilities proportional to `sizes`, capped at 1, that sum to `sample_size`."""
    is_certain = np.full(len(sizes), len(sizes) <= sample_size)
    while not is_certain.all():
        probabilities = np.where(
            is_certain, 1, sizes * (sample_size - is_certain.sum()) / sizes[~is_certain].sum()
        )
        if not (probabilities > 1).any():
            return np.asarray(probabilities)
        is_certain = probabilities >= 1
    return np.ones(len(sizes))


def _estimate_fraction(
    samples: list[DomainSample], statuses: Mapping[str, DereferenceStatus], frame_variance: float
) -> Measure:
    """Estimate the fraction that returns data. `frame_variance` is due to the reservoir."""

    def compute_fractions(status: DereferenceStatus) -> NDArray[np.float64]:
        return np.array(
            [np.mean([statuses[iri] is status for iri in sample.iris]) for sample in samples]
        )

    weights = np.array([sample.weight for sample in samples])
    data_fractions, skipped_fraction = (
        compute_fractions(DereferenceStatus.DATA),
        float(weights @ compute_fractions(DereferenceStatus.SKIPPED)),
    )
    low = high = data_fraction = min(float(weights @ data_fractions), 1.0)
    is_census = all(sample.is_certain and len(sample.iris) == sample.size for sample in samples)
    if frame_variance or not is_census:
        variance, unit_variance = _compute_sampling_variance(samples, data_fractions)
        variance += frame_variance * data_fraction * (1 - data_fraction)
        # The effective sample size (Korn and Graubard, 1998). With zero observed variance, the
        # weights alone determine it.
        effective_size = 1 / (unit_variance + frame_variance)
        if variance > 0 and 0 < data_fraction < 1:
            effective_size = min(data_fraction * (1 - data_fraction) / variance, effective_size)
        low, high = map(
            float, compute_wilson_interval(data_fraction * effective_size, effective_size, Z)
        )
    elif not skipped_fraction:
        return Measure.from_exact(round(data_fraction, 12))
    # The interval allows all skipped IRIs to fail, or all to succeed.
    return Measure.from_estimate(
        data_fraction / (1 - skipped_fraction), low, high + skipped_fraction, "two-level sample"
    )


def _compute_sampling_variance(
    samples: list[DomainSample], data_fractions: NDArray[np.float64]
) -> tuple[float, float]:
    """Return the estimate's variance, and that for an independent variable of variance 1."""
    weights = np.array([sample.weight for sample in samples])
    is_certain = np.array([sample.is_certain for sample in samples])
    request_counts = np.array([len(sample.iris) for sample in samples])
    finite_correction = np.where(
        is_certain, 1 - request_counts / np.array([sample.size for sample in samples]), 1
    )
    within_variance = (
        weights**2
        * finite_correction
        * data_fractions
        * (1 - data_fractions)
        / np.maximum(request_counts - 1, 1)
    )
    # The variance between randomly sampled domains includes the variance within them.
    random_terms = (weights * data_fractions)[~is_certain]
    between_variance = len(random_terms) * random_terms.var(ddof=1) if len(random_terms) > 1 else 0
    return float(within_variance[is_certain].sum() + between_variance), float(
        (weights**2 * finite_correction / request_counts).sum()
    )


def _format_status_counts(statuses: Mapping[str, DereferenceStatus]) -> str:
    counts = Counter(statuses.values())
    parts = [f"{counts[status]:,} {status.value}" for status in DereferenceStatus if counts[status]]
    return f"Of {len(statuses):,} addresses: {', '.join(parts)}."
