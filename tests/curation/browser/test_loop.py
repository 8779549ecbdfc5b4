"""The whole loop on the demo graph, with no pointer."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

ATLAS = "https://example.org/atlas/"
MAX_TABS = 80
# Tabbing past the end would leave the page for the browser's own controls.
NEXT_STEP = """control => {
    const position = document.activeElement.compareDocumentPosition(control);
    return position && (position & Node.DOCUMENT_POSITION_FOLLOWING ? "Tab" : "Shift+Tab");
}"""


@pytest.fixture
def press(page):
    """Tabs to the control with that name, and presses it."""

    def tab_to(control, key="Enter"):
        expect(control).to_be_visible()
        for _ in range(MAX_TABS):
            step = control.evaluate(NEXT_STEP)
            page.keyboard.press(step or key)
            if not step:
                return
        pytest.fail(f"The keyboard does not reach {control}.")

    return tab_to


@pytest.fixture
def go(page, press):
    def follow(name):
        with page.expect_navigation():
            press(page.get_by_role("navigation", name="Pages").get_by_role("link", name=name))

    return follow


@pytest.fixture
def submit(page, press, work):
    """Starts a job, performs it, and waits for the page to notice."""

    def start(name):
        with page.expect_navigation():
            press(page.get_by_role("button", name=name))
        expect(page.get_by_label("Work under way")).to_be_visible()
        work()
        expect(page.get_by_role("button", name="Run again")).to_be_visible()
        expect(page.get_by_label("Work under way")).to_be_hidden()

    return start


@pytest.fixture
def upload(page, press, go, submit):
    def import_file(path):
        go("Data")
        with page.expect_file_chooser() as chooser:
            press(page.get_by_label("Files", exact=True), "Space")
        chooser.value.set_files(path)
        submit("Import and examine")

    return import_file


def answer_all(page, key_for):
    """Answers until the queue ends, and returns the titles of its cards."""
    titles = []
    while True:
        page.locator("[data-card]:focus, #end:focus").wait_for()
        if page.locator("#end").is_visible():
            return titles
        titles.append(page.locator("[data-card]").get_attribute("data-title"))
        page.keyboard.press(key_for(titles[-1]))


def test_upload_review_run_export_and_reimport(
    page, sign_in, admin, project, settings, tmp_path, press, go, submit, upload
):
    sample = settings.FIXTURES / "sample.ttl"
    sign_in(admin)
    upload(sample)

    go("Review")
    page.keyboard.press("Escape")
    wrong, fine = "Norway, driving side", "Canada, capital"
    first = answer_all(page, lambda title: {wrong: "a", fine: "r"}.get(title, "s"))
    assert {wrong, fine} <= set(first)

    go("Overview")
    submit("Run again")
    expect(page.get_by_role("rowheader", name="2", exact=True)).to_be_visible()

    go("Export")
    with page.expect_download() as download:
        press(page.get_by_role("button", name="Shapes as Turtle"))
    assert "rigth side" in Path(download.value.path()).read_text(encoding="utf-8")

    # Sweden now has the error that was accepted for Norway.
    before, sweden = sample.read_text(encoding="utf-8").split("\n:Sweden a")
    newer = tmp_path / "newer.ttl"
    newer.write_text(f"{before}\n:Sweden a{sweden.replace('right', 'rigth', 1)}", encoding="utf-8")
    upload(newer)
    again = project.findings.get(subject=f"<{ATLAS}Sweden>", object='"rigth side"')
    assert again.rule.state == "active"
    assert "rules" in again.detectors

    go("Review")
    second = answer_all(page, lambda title: "s")
    assert "Sweden, driving side" in second
    rejected = project.findings.filter(status="rejected")
    assert {finding.subject for finding in rejected} == {f"<{ATLAS}Canada>"}
    assert fine not in second
