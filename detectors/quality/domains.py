"""Pay-level domains, and links to external providers (Debattista et al., 4.0.2 and 5.1.2)."""

import math
import re
from collections import Counter
from dataclasses import replace
from functools import cache, lru_cache

from publicsuffixlist import PublicSuffixList

from detectors.quality.populations import Population, UnitSample
from detectors.quality.ratio_metrics import DATASET_CLASSES, build_declared_sql
from detectors.quality.report import Measure, Z

# Sampled from a stream of its own, whose objects are domains.
DOMAINS = Population("domains", "o", "SELECT o FROM facts")

_HOST_PATTERN = re.compile(r"(?:[^@]*@)?(\[[^\]]*\]|[^:]*)")


def build_authority_sql(column: str) -> str:
    """Return SQL for the authority of the IRI term in `column`; empty if it has none."""
    return f"regexp_extract({column}, '^<[a-zA-Z][a-zA-Z0-9+.-]*://([^/?#>]*)', 1)"


@cache
def _load_suffix_list() -> PublicSuffixList:
    # The list's private section has free subdomains, such as github.io, which are not pay-level.
    return PublicSuffixList(only_icann=True)


@lru_cache(maxsize=100_000)
def get_pay_level_domain(authority: str) -> str:
    """Return the registered domain of `authority`, or its host if that is an IP address or bare."""
    match = _HOST_PATTERN.match(authority.lower())
    host = match[1].rstrip(".") if match else ""
    if host.startswith("[") or host.replace(".", "").isdigit():
        return host
    return _load_suffix_list().privatesuffix(host) or host


def get_pay_level_domains(authorities: list[tuple[str, ...]]) -> set[str]:
    return {get_pay_level_domain(row[0]) for row in authorities} - {""}


def find_base_domain(facts: UnitSample) -> str:
    """Return the domain of a declared dataset or ontology, else the most frequent of subjects."""
    triple_counts: Counter[str] = Counter()
    for authority, count in facts.fetch_rows(f"""
        SELECT {build_authority_sql("s")}, sum(weight) FROM units GROUP BY ALL
    """):
        triple_counts[get_pay_level_domain(authority)] += count
    declared_domains = get_pay_level_domains(
        facts.fetch_rows(
            f"SELECT {build_authority_sql('s')} FROM {build_declared_sql(*DATASET_CLASSES)}"
        )
    )
    return max(
        sorted(declared_domains or triple_counts.keys() - {""}),
        key=triple_counts.__getitem__,
        default="",
    )


def measure_external_links(
    base_domain: str, targets: UnitSample, domains: set[str], fraction: float
) -> Measure:
    """Return the external domains per target. `domains` is a `fraction` of all target domains."""
    [(target_count,)] = targets.fetch_rows("SELECT count(DISTINCT o) FROM units")
    external_count = len(domains - {base_domain})
    value = external_count / fraction / (target_count / targets.fraction) if target_count else 0.0
    measure = Measure.from_exact(value)
    if value and min(fraction, targets.fraction) < 1:
        # A count from a sample of n has a relative variance of (1 - fraction) / n.
        margin_factor = math.exp(
            Z * math.sqrt((1 - fraction) / external_count + (1 - targets.fraction) / target_count)
        )
        measure = Measure.from_estimate(
            value, value / margin_factor, value * margin_factor, "reservoir sample"
        )
    count = f"{'About ' * (fraction < 1)}{round(external_count / fraction):,}"
    noun = "domain" if count == "1" else "domains"
    note = f"{count} {noun} besides {base_domain}." if base_domain else f"{count} {noun}."
    return replace(measure, note=note)
