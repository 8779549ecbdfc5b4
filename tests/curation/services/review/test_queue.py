import pytest
from django.utils import timezone

from curation.models import Reservation
from curation.services import projects, rater_statistics
from curation.services.findings import synchronization
from curation.services.review import filters, queue
from curation.services.rules import lifecycle
from curation.services.runs import scheduling
from curation.services.verdicts import submission
from detectors.learning.rule_induction import activation
from detectors.pipeline.results import Results

pytestmark = pytest.mark.usefixtures("plain_detector")


def answer_queue(project, user, answer="accept", limit=100, **queue_filters):
    answered = []
    while len(answered) < limit and (
        finding := queue.reserve_next_finding(project, user, **queue_filters)
    ):
        submission.submit_verdict(finding, user, answer)
        answered.append(finding)
    return answered


def test_a_card_stays_the_next_until_it_is_answered(project, make_finding, rater):
    best, second = make_finding(score=0.9), make_finding(score=0.8)
    assert [queue.reserve_next_finding(project, rater) for _ in range(2)] == [best, best]
    assert queue.reserve_next_finding(project, rater, skip=[best.key]) == second
    assert queue.reserve_next_finding(project, rater) == best


def test_two_raters_do_not_get_the_same_finding(project, make_finding, member):
    make_finding(), make_finding()
    assert queue.reserve_next_finding(project, member("a")) != queue.reserve_next_finding(
        project, member("b")
    )


def test_the_queue_is_not_finished_while_findings_are_only_reserved(project, make_finding, member):
    finding, holder, waiting = make_finding(), member("holder"), member("waiting")
    queue.reserve_next_finding(project, holder)
    assert queue.reserve_next_finding(project, waiting) is None
    progress = queue.get_review_progress(project, waiting)
    assert (progress.left, progress.reserved) == (1, 1)
    Reservation.objects.update(expires_at=timezone.now())
    assert queue.reserve_next_finding(project, waiting) == finding


def test_the_first_answer_does_not_hide_a_finding_that_needs_two(project, make_finding, member):
    projects.configure_project(project, raters_per_finding=2)
    finding = make_finding()
    answered = [answer_queue(project, member(name)) for name in "abc"]
    assert answered == [[finding], [finding], []]


def test_one_more_rater_is_asked_when_two_disagree(project, make_finding, member):
    projects.configure_project(project, raters_per_finding=2)
    finding = make_finding()
    answer_queue(project, member("a"), "accept"), answer_queue(project, member("b"), "reject")
    assert [queue.reserve_next_finding(project, member(name)) for name in "cd"] == [finding, None]


def test_cant_tell_goes_to_someone_else_and_then_to_a_curator(
    project, make_finding, member, curator
):
    finding = make_finding()
    answered = [answer_queue(project, member(name), "unsure") for name in "abc"]
    assert answered == [[finding], [finding], []]
    assert answer_queue(project, curator, "unsure") == [finding]
    assert queue.get_review_progress(project, curator).left == 0


def test_an_undo_brings_the_card_back_first(project, make_finding, rater):
    first, second = make_finding(score=0.6), make_finding(score=0.9)
    verdict = submission.submit_verdict(first, rater, "reject")
    assert queue.reserve_next_finding(project, rater) == second
    submission.undo_verdict(verdict, rater)
    assert answer_queue(project, rater) == [first, second]


def test_category_suggestions_go_to_curators_unless_the_project_says(
    project, make_finding, rater, curator
):
    first, second = make_finding(is_category=True), make_finding(is_category=True)
    assert queue.reserve_next_finding(project, rater) is None
    assert queue.reserve_next_finding(project, curator) == first
    projects.configure_project(project, categories_to_raters=True)
    assert queue.reserve_next_finding(project, rater) == second


def test_a_curators_finding_returns_as_a_gold_standard_question(
    project, make_finding, rater, curator
):
    gold_finding = make_finding(reasons=[{"message": "Too old."}])
    submission.submit_verdict(gold_finding, curator, "reject")
    for _ in range(queue.FIRST_GOLD_QUESTION_INDEX):
        make_finding()
    answer_queue(project, rater, limit=queue.FIRST_GOLD_QUESTION_INDEX)
    answered = queue.reserve_next_finding(project, rater)
    assert (answered, submission.get_visible_status(answered, rater)) == (gold_finding, "open")
    submission.submit_verdict(answered, rater, "accept")
    assert answered.status == "rejected"
    [statistics] = [
        item for item in rater_statistics.get_rater_statistics(project) if item.user == rater
    ]
    assert (statistics.tests, statistics.test_accuracy) == (1, 0)


def test_the_queue_narrows_to_a_property_or_a_class(reviewed, rater):
    assert queue.reserve_next_finding(reviewed, rater, of_class="<http://example.org/Ship>") is None
    assert filters.count_pending_by_filter(reviewed, rater)["of_class"] == {
        "<http://example.org/Person>": 4
    }
    phone = "<http://example.org/phone>"
    assert queue.get_review_progress(reviewed, rater, predicate=phone).left == 3
    phones = answer_queue(reviewed, rater, predicate=phone)
    assert queue.get_review_progress(reviewed, rater, predicate=phone).left == 0
    assert {item.subject for item in phones} == {
        f"<http://example.org/person{n}>" for n in (1, 2, 3)
    }
    [age] = answer_queue(reviewed, rater, of_class="<http://example.org/Person>")
    assert age.subject == "<http://example.org/person0>"


def test_the_queue_reranks_by_itself_once_and_mixes_in_audit_samples(load, rater, work):
    project = load("\n".join(f":p{n} :age {240 if n < 40 else 24}; :shoe 9 ." for n in range(200)))
    answer_queue(project, rater, limit=scheduling.OUTCOMES_PER_RERANK - 1)
    assert project.runs.count() == 1
    answer_queue(project, rater, limit=3)
    assert [run.automatic for run in project.runs.all()] == [True, False]
    work()
    assert project.run.number == 2
    assert 1 <= project.findings.filter(is_audit_sample=True, status="accepted").count() < 10


def test_no_card_waits_for_its_row_to_be_read_from_the_run(load, rater, monkeypatch):
    monkeypatch.setattr(synchronization, "MAX_MATERIALIZED_COUNT", 5)
    described = [f':p{n} a :Person; :phone "555-1{n:04}", "555-2{n:04}" .' for n in range(1500)]
    project = load("\n".join(described))
    assert project.findings.count() < project.run.open_count
    monkeypatch.setattr(Results, "iter_rows", lambda *_, **__: pytest.fail("The run was read."))
    for _ in range(3 * queue.CARDS_PER_RULE_SAMPLE):
        answer_queue(project, rater, limit=1)
        lifecycle.refresh_rule_states(project)
    assert project.findings.filter(is_rule_sample=True).count() == activation.MIN_SAMPLED_COUNT


def test_an_empty_queue_reranks_only_if_it_has_something_to_learn(reviewed, rater, work):
    for _ in range(5):
        answer_queue(reviewed, rater, "reject")
        work()
    before = reviewed.runs.count()
    assert queue.reserve_next_finding(reviewed, rater) is None
    assert reviewed.runs.count() == before > 1
