"""Decides a finding's status from its effective verdicts, without database access."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from curation.models import Answer, Finding, Verdict
from curation.services.verdicts.changes import ValueChange
from detectors.graph.term_validation import is_well_formed_link
from detectors.learning.vote_aggregation import Consensus

Status = Finding.Status
Source = Verdict.Source

STATUS_BY_ANSWER: dict[str, str] = {Answer.ACCEPT: Status.ACCEPTED, Answer.REJECT: Status.REJECTED}
# A verdict from one of these settles a finding alone, whatever the votes say.
FINAL_SOURCES = (Source.RULING, Source.GROUP, Source.TABLE)
# After one "can't tell" the finding goes to another rater, and after the second to a curator.
MAX_UNSURE_COUNT = 2
# Two new raters against one reach 0.8. Below this confidence, a curator decides.
MIN_MAJORITY_CONFIDENCE = 0.75


class Resolution(NamedTuple):
    status: str
    deciding_verdict: Verdict | None = None
    remaining_vote_count: int = 0


def resolve_verdicts(
    finding: Finding,
    verdicts: Sequence[Verdict],
    raters_per_finding: int,
    get_consensus: Callable[[], Consensus[int, int]],
) -> Resolution:
    """Return what `verdicts`, oldest first, decide about `finding`.

    `get_consensus` weighs the raters, and is called only if their answers differ.
    """
    votes = [verdict for verdict in verdicts if verdict.answer in STATUS_BY_ANSWER]
    if final_verdicts := [vote for vote in votes if vote.source in FINAL_SOURCES]:
        ruling = final_verdicts[-1]
        return _resolve_ruling(finding, ruling, [vote for vote in votes if vote.pk > ruling.pk])
    answers = {vote.answer for vote in votes}
    has_disagreement = len(answers) > 1 or len(_count_corrections(finding, votes)) > 1
    quorum = min([raters_per_finding, *(verdict.quorum for verdict in verdicts)])
    # A disagreement calls for one more rater.
    if (remaining_vote_count := quorum + has_disagreement - len(votes)) > 0:
        if len(verdicts) - len(votes) >= MAX_UNSURE_COUNT:
            return Resolution(Status.DISPUTED)
        return Resolution(Status.OPEN, None, remaining_vote_count)
    if len(answers) > 1:
        if get_consensus().get_confidence(finding.pk) < MIN_MAJORITY_CONFIDENCE:
            return Resolution(Status.DISPUTED)
        answer = Answer.ACCEPT if get_consensus().is_accepted(finding.pk) else Answer.REJECT
        votes = [vote for vote in votes if vote.answer == answer]
    return _resolve_agreeing_votes(finding, votes)


def _resolve_ruling(finding: Finding, ruling: Verdict, later_votes: list[Verdict]) -> Resolution:
    """Let `ruling` stand, unless one of `later_votes` is a report that contradicts it."""
    accepting = [vote for vote in later_votes if vote.answer == Answer.ACCEPT]
    reports = [vote for vote in accepting if vote.is_report]
    if ruling.answer == Answer.REJECT:
        return Resolution(Status.DISPUTED) if reports else Resolution(Status.REJECTED, ruling)
    if not any(ruling.change):
        # While the finding awaits a fix, anyone can supply one.
        supplied = [vote for vote in accepting if any(vote.change)]
        return _resolve_agreeing_votes(finding, supplied or [ruling])
    if set(_count_corrections(finding, reports)) - {ruling.change}:
        return Resolution(Status.DISPUTED)
    return Resolution(Status.ACCEPTED, ruling)


def _resolve_agreeing_votes(finding: Finding, votes: list[Verdict]) -> Resolution:
    """Select the vote with the majority's correction, then a curator's, then the latest."""
    counts = _count_corrections(finding, votes)
    if counts and 2 * max(counts.values()) <= counts.total():
        return Resolution(Status.DISPUTED)
    deciding_verdict = max(
        votes, key=lambda vote: (counts[vote.change], any(vote.change), vote.by_curator, vote.pk)
    )
    return Resolution(STATUS_BY_ANSWER[deciding_verdict.answer], deciding_verdict)


def _count_corrections(finding: Finding, votes: Sequence[Verdict]) -> Counter[ValueChange]:
    """Count the changes in `votes` that can contradict each other.

    Accepting a wrong link removes it by default, which says nothing against a replacement.
    """
    is_link = finding.object is not None and is_well_formed_link(finding.object)
    return Counter(vote.change for vote in votes if vote.added or (vote.removed and not is_link))
