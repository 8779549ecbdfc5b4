import shutil

import pytest

from curation.services import projects
from curation.services.findings import counts, index, queries, synchronization
from curation.services.findings.filters import FindingFilter
from curation.services.findings.lists import FindingList
from curation.services.review import queue
from curation.services.rules import lifecycle
from curation.services.runs import scheduling
from curation.services.verdicts import reservations, submission
from detectors import rules as library
from tests.curation.finding_lists import get_only_finding, list_findings

pytestmark = pytest.mark.usefixtures("plain_detector")

EX = "<http://example.org/{}>".format
DATE_COUNT = 40
DATES = "".join(
    f':item{n} a :Item; :made "{1900 + n}-31-12"^^xsd:date .\n' for n in range(DATE_COUNT)
)


@pytest.fixture
def dated(load, monkeypatch):
    """A project in which most findings have no row."""
    monkeypatch.setattr(synchronization, "MAX_MATERIALIZED_COUNT", 0)
    project = load(DATES)
    project.findings.filter(subject__regex=r"item[1-9]").delete()
    shutil.rmtree(project.run.directory / index.INDEX_DIRECTORY_NAME)
    index._load_index.cache_clear()
    return project


def test_pages_list_every_finding_once_without_storing_any(dated):
    row_count, findings = dated.findings.count(), FindingList(dated, FindingFilter(min_score=0.5))
    pages = [findings[start : start + 7] for start in range(0, len(findings), 7)]
    assert sorted(finding.subject for page in pages for finding in page) == sorted(
        EX(f"item{n}") for n in range(DATE_COUNT)
    )
    assert findings[-1].key == pages[-1][-1].key
    assert dated.findings.count() == row_count < DATE_COUNT


def test_counts_and_lists_agree_after_every_kind_of_action(dated, rater, member, curator):
    def assert_counts(open_count):
        assert len(list_findings(dated, status="open", min_score=0.5)) == open_count
        assert counts.count_likely_open(dated) == open_count
        for user in (rater, curator):
            pending = list_findings(dated, user=user, pending=True)
            assert queue.get_review_progress(dated, user).left == len(pending)

    def answer(number, user, answer):
        key = get_only_finding(dated, subject=EX(f"item{number}"), min_score=0.5).key
        return submission.submit_verdict(queries.get_finding(dated, key), user, answer)

    assert_counts(DATE_COUNT)
    verdict = answer(1, rater, "accept")
    assert_counts(DATE_COUNT - 1)
    answer(2, rater, "unsure")
    assert_counts(DATE_COUNT - 1)
    answer(2, member("second"), "unsure")
    assert_counts(DATE_COUNT - 2)
    scheduling.run_synchronously(dated)
    dated.refresh_from_db()
    submission.undo_verdict(verdict, rater)
    assert_counts(DATE_COUNT - 1)
    projects.configure_project(dated, raters_per_finding=2)
    queries.report_finding(dated, rater, EX("item3"), EX("maker"), '"Ann"', kind="missing")
    assert_counts(DATE_COUNT)
    assert get_only_finding(dated, text="item 3 ann").detectors == ["people"]


def test_a_finding_counts_for_every_rule_that_it_violates(reviewed, curator):
    [proposed] = reviewed.rules.all()
    rule = library.Count(library.SubjectsOf(EX("age")), EX("phone"), maximum=1)
    # Not yet enforced, and not known to the index.
    written = lifecycle.get_or_create_rule(reviewed, rule)
    for _ in range(2):
        assert len(list_findings(reviewed, rule=written.key)) == 3
        totals = counts.count_by_rule(reviewed, [proposed.key, written.key]).values()
        assert [count.total for count in totals] == [3, 3]
        scheduling.run_synchronously(reviewed)
        reviewed.refresh_from_db()


def test_a_status_filter_conceals_the_readers_gold_standard_question(reviewed, rater, curator):
    finding = get_only_finding(reviewed, text="240")
    submission.submit_verdict(finding, curator, "accept")
    reservations.reserve_finding(reviewed, finding, rater, is_gold_standard=True)
    for filters in ({"status": "accepted"}, {"individually_reviewed": True}, {"settled_in_run": 1}):
        assert list_findings(reviewed, user=curator, **filters) == [finding]
        assert not list_findings(reviewed, user=rater, **filters)


def test_a_project_without_data_has_no_findings(project):
    assert not list_findings(project, text="a", rule="b", change="new")
    assert counts.count_findings(project, FindingFilter()) == 0


def test_a_contested_ruling_is_pending_for_its_curator(reviewed, rater, curator):
    finding = get_only_finding(reviewed, text="240", min_score=0.5)
    submission.submit_verdict(finding, curator, "reject", overrule=True)
    queries.report_finding(reviewed, rater, finding.subject, finding.predicate, finding.object)
    pending = list_findings(reviewed, user=curator, pending=True)
    assert finding in pending
    assert len(pending) == queue.get_review_progress(reviewed, curator).left
