import pytest
from playwright.sync_api import expect

from curation.models import GroupDecision, Verdict


@pytest.fixture
def group_page(transactional_db, plain_detector, load, curator, page, sign_in):
    load("".join(f':p{n} :born "{1900 + n}-31-12"^^xsd:date .' for n in range(40)))
    sign_in(curator)
    page.goto("/p/sample/findings/groups/sample/?predicate=<http://example.org/born>")
    return page


def get_added_values():
    return list(Verdict.objects.filter_effective().values_list("added", flat=True))


def test_unticked_finding_stays_open_through_show_more_and_a_new_correction(group_page):
    page = group_page
    checkbox = page.get_by_role("checkbox").first
    unticked_key = checkbox.get_attribute("value")
    checkbox.uncheck()
    page.get_by_role("button", name="Show more").click()
    expect(page.get_by_text("30 of 40")).to_be_visible()
    page.wait_for_load_state()
    page.get_by_label("Value matches").fill("31-12")
    page.get_by_label("On accepting").select_option(label="Rewrite what matches")
    page.get_by_label("Put in").fill("06-30")
    expect(page.locator("#preview")).to_contain_text("30 June 19")
    expect(checkbox).not_to_be_checked()
    page.get_by_role("button", name="Accept all but the unticked").dblclick()
    expect(page.get_by_text("Accepted 39:")).to_be_visible()
    assert [value[5:11] for value in get_added_values()] == ["-06-30"] * 39
    assert not Verdict.objects.filter(finding__key=unticked_key).exists()
    assert GroupDecision.objects.count() == 1


def test_accepting_an_outdated_preview_shows_the_current_one(group_page, violations):
    page = group_page
    page.route(
        "**/sample/", lambda route: "hx-request" in route.request.headers or route.continue_()
    )
    page.get_by_label("On accepting").select_option(label="Use one value for all")
    page.get_by_label("The value for all").fill("12 Aug 2012")
    expect(page.locator("term-editor")).to_contain_text("Understood as 12 August 2012")
    page.get_by_role("button", name="Accept all 40").click()
    expect(page.get_by_text("Nothing was decided")).to_be_visible()
    expect(page.locator("#preview")).to_contain_text("12 August 2012")
    assert not violations()
    assert not get_added_values()
    page.get_by_role("button", name="Accept all 40").click()
    expect(page.get_by_text("Accepted 40:")).to_be_visible()
    assert {value[:12] for value in get_added_values()} == {'"2012-08-12"'}
