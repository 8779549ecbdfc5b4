import re

import pytest
from playwright.sync_api import expect

from curation.models import Verdict
from curation.services.rules import lifecycle
from curation.services.runs import scheduling
from detectors.rules import Count, InstancesOf

REVIEW = "/p/sample/review/?"
AGE = "predicate=<http://example.org/age>"
PHONE = "predicate=<http://example.org/phone>"

pytestmark = pytest.mark.usefixtures("plain_detector")


@pytest.fixture
def open_queue(page, sign_in, load, people, curator, rater):
    # The rule makes all three second telephones certain to be in the queue.
    project = load(people, run=False)
    one_phone = Count(InstancesOf("<http://example.org/Person>"), PHONE.split("=")[1], maximum=1)
    lifecycle.create_approved_rule(project, curator, one_phone)
    scheduling.run_synchronously(project)

    def open_page(query=PHONE):
        sign_in(rater)
        page.goto(REVIEW + query)
        expect(page.locator("[data-card]")).to_be_focused()
        page.wait_for_load_state("networkidle")
        return page.locator("[data-card]").get_attribute("data-card")

    return open_page


def wait_for_verdicts(page, count):
    expect(page.locator("[data-reopen]")).to_have_count(count)
    return list(Verdict.objects.filter_effective().order_by("id"))


def test_a_first_time_rater_gets_three_cards_of_introduction(page, sign_in, reviewed, rater):
    sign_in(rater)
    page.goto(REVIEW)
    for step in (1, 2, 3):
        expect(page.get_by_text(f"{step} of 3")).to_be_visible()
        page.keyboard.press("a")
        page.keyboard.press("Enter")
    expect(page.locator("[data-card]")).to_be_focused()
    assert not Verdict.objects.exists()


def test_refused_correction_keeps_its_card_and_comment(page, open_queue):
    open_queue(AGE)
    page.keyboard.press("m")
    page.keyboard.type("Probably a typo")
    page.keyboard.press("Escape")
    page.keyboard.type("c\n")
    expect(page.locator("term-editor")).to_contain_text("Type a value first")
    page.keyboard.type("young\n")
    expect(page.locator("term-editor")).to_contain_text("a number alone")
    page.get_by_role("button", name="It’s wrong").click()
    page.get_by_label("The right value").fill("24")
    page.get_by_role("button", name="Save").click()
    [verdict] = wait_for_verdicts(page, 1)
    assert verdict.added.startswith('"24"^^')
    assert verdict.finding.comments.get().text == "Probably a typo"
    assert Verdict.objects.count() == 1


def test_ambiguous_number_is_saved_only_after_a_selection(page, open_queue, violations):
    open_queue(AGE)
    page.keyboard.type("c95,654\n")
    expect(page.get_by_role("listbox").get_by_role("option")).to_have_count(2)
    assert not violations()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("term-editor")).to_contain_text("Understood as 95.654")
    assert not Verdict.objects.exists()
    page.keyboard.press("Enter")
    assert wait_for_verdicts(page, 1)[0].added.startswith('"95.654"^^')


def test_double_tap_and_double_key_press_answer_one_card(page, open_queue):
    open_queue("all")
    page.get_by_role("button", name="S Can’t tell").dblclick()
    wait_for_verdicts(page, 1)
    page.wait_for_load_state("networkidle")
    page.evaluate("""() => {
        const options = { key: "r", bubbles: true };
        const events = [1, 2].map(() => new KeyboardEvent("keydown", options));
        for (const event of events) document.activeElement.dispatchEvent(event);
    }""")
    assert [verdict.answer for verdict in wait_for_verdicts(page, 2)] == ["unsure", "reject"]
    assert page.evaluate("localStorage.length") == 0
    assert Verdict.objects.count() == 2


def test_offline_rater_gets_ten_more_cards_and_can_undo(page, open_queue, make_finding):
    for _ in range(20):
        make_finding()
    with page.expect_response("**/spare/**"):
        open_queue("all")
    page.context.set_offline(True)
    card, keys = page.locator("[data-card]"), []
    for index in range(16):
        keys.append(card.get_attribute("data-card"))
        page.keyboard.press("sr"[index % 2])
        expect(page.locator(f'[data-card="{keys[-1]}"]')).to_have_count(0)
    expect(page.get_by_text("No more cards are loaded")).to_be_visible()
    expect(page.get_by_role("alert")).to_contain_text("16 answers are not saved yet")
    page.keyboard.press("u")
    expect(card).to_have_attribute("data-card", keys[-1])
    with page.expect_response("**/undo/"):
        page.context.set_offline(False)
    assert [verdict.finding.key for verdict in wait_for_verdicts(page, 10)] == keys[:-1]


def test_ambiguous_correction_typed_offline_returns_with_its_text(page, open_queue):
    first_key = open_queue(AGE)
    page.context.set_offline(True)
    page.keyboard.type("c1,000\n")
    expect(page.get_by_role("alert")).to_contain_text("1 answer is not saved yet")
    page.context.set_offline(False)
    expect(page.locator(f'[data-card="{first_key}"] [data-error]')).to_contain_text("Choose from")
    expect(page.get_by_label("The right value")).to_have_value("1,000")
    assert not Verdict.objects.exists()


def test_a_digit_picks_the_wrong_one_of_several_values(page, open_queue):
    open_queue()
    page.keyboard.type("2a")
    [verdict] = wait_for_verdicts(page, 1)
    assert verdict.removed == verdict.finding.values[1]


def test_undo_straight_after_an_answer_brings_its_card_back(page, open_queue):
    first_key = open_queue()
    with page.expect_response("**/undo/"):
        page.keyboard.type("ru")
    expect(page.locator(f'[data-card="{first_key}"]')).to_be_focused()
    assert wait_for_verdicts(page, 0) == []
    assert Verdict.objects.count() == 2


def test_undo_takes_back_a_reopened_card_that_was_answered_again(page, open_queue):
    first_key = open_queue("all")
    for count in (1, 2):
        page.get_by_role("button", name="S Can’t tell").click()
        wait_for_verdicts(page, count)
    page.locator("[data-reopen]").last.click()
    expect(page.locator(f'[data-card="{first_key}"]')).to_be_focused()
    page.keyboard.press("r")
    wait_for_verdicts(page, 2)
    page.keyboard.press("u")
    expect(page.locator(f'[data-card="{first_key}"]')).to_be_focused()
    assert [verdict.answer for verdict in wait_for_verdicts(page, 1)] == ["unsure"]


def test_the_next_card_needs_no_server_and_answers_outlast_a_closed_page(page, open_queue):
    first_key = open_queue()
    page.route("**/review/*/**", lambda route: route.abort())
    page.keyboard.press("a")
    expect(page.locator("[data-card]")).not_to_have_attribute("data-card", first_key)
    page.keyboard.press("r")
    expect(page.get_by_role("alert")).to_contain_text("2 answers are not saved yet")
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("/account/")
    assert not Verdict.objects.exists()

    page.unroute_all()
    page.goto(REVIEW + PHONE)
    assert [verdict.answer for verdict in wait_for_verdicts(page, 2)] == ["accept", "reject"]


def test_a_quick_raters_answers_do_not_wait_for_a_pause(page, open_queue):
    request_urls = []
    open_queue("all")
    page.on("request", lambda request: request_urls.append(request.url))
    paused_routes = []
    page.route("**/next/**", lambda route: paused_routes.append(route), times=1)
    with page.expect_request("**/next/**"):
        page.keyboard.press("s")
    page.keyboard.press("r")
    paused_routes[0].continue_()
    wait_for_verdicts(page, 2)
    assert re.findall("/review/(answers|next)/", " ".join(request_urls))[:4] == [
        "answers",
        "next",
        "answers",
        "next",
    ]


@pytest.mark.parametrize("keys", ["a", "c24\n"])
def test_an_answer_whose_reply_was_lost_is_stored_once(page, open_queue, keys):
    def drop_response(route):
        route.fetch()
        route.abort()

    open_queue(AGE)
    page.route("**/answers/**", drop_response, times=1)
    page.keyboard.type(keys)
    wait_for_verdicts(page, 1)
    assert Verdict.objects.count() == 1


def test_an_answer_given_after_the_session_ended_waits_for_the_next(page, open_queue):
    open_queue()
    page.context.clear_cookies(name="triplesift")
    page.keyboard.press("a")
    expect(page.get_by_role("link", name="Sign in again")).to_be_visible()
    page.on("dialog", lambda dialog: dialog.accept())
    open_queue()
    assert len(wait_for_verdicts(page, 1)) == 1


def test_an_answer_that_keeps_crashing_the_server_does_not_block_the_queue(page, open_queue):
    first_key = open_queue()
    page.route(f"**/answers/{first_key}/", lambda route: route.fulfill(status=500))
    page.keyboard.type("ar")
    page.evaluate("for (let retry = 0; retry < 5; retry++) dispatchEvent(new Event('online'))")
    expect(page.get_by_role("alert")).to_contain_text("was not saved")
    assert [verdict.answer for verdict in wait_for_verdicts(page, 1)] == ["reject"]


def test_an_answer_that_the_server_refuses_is_named(page, open_queue, rater):
    open_queue()
    title = page.locator("[data-card]").get_attribute("data-title")
    rater.memberships.all().delete()
    page.keyboard.press("a")
    expect(page.get_by_role("alert")).to_contain_text(f"Your answer on {title} was not saved")
