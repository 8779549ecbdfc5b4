"""What holds on every page: it is accessible, it fits a phone, and a graph's text stays text."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from curation.services import accounts, memberships
from curation.services.bulk import decisions
from curation.services.runs import scheduling
from curation.services.snapshots import imports
from curation.services.tasks import quality
from curation.services.verdicts import submission

PAGES = [
    "",
    "review/?intro",
    "findings/",
    "findings/groups/",
    "findings/groups/?by=predicate",
    "resources/",
    "resources/?q=nothing+is+called+this",
    "quality/",
    "categories/",
    "rules/",
    "history/",
    "data/",
    "data/?source=endpoint",
    "data/waiting/",
    "team/",
    "export/",
    "settings/",
]
LOOKS = [("light", 1440), ("dark", 390)]
LOADING = (
    "#deck:empty:has(+ #end[hidden]):not([hidden]), .htmx-request, "
    ".plot:not(.js-plotly-plot), #swagger-ui:not(:has(.opblock))"
)
MARKUP = "<img src=x onerror=alert(1)><marquee>"
SCRIPT_IRI = "<javascript:alert(1)>"


def list_data_urls(project, finding):
    """The addresses that only a project with findings has."""
    fact = {"subject": finding.subject, "predicate": finding.predicate}
    return [
        "review/?" + urlencode({"predicate": finding.predicate}),
        f"findings/{finding.key}/",
        "findings/groups/sample/?" + urlencode({"predicate": finding.predicate}),
        "resources/?" + urlencode({"term": finding.subject}),
        "resources/report/?" + urlencode(fact),
        "data/problems/",
        "data/snapshots/1/",
        f"rules/{project.rules.first().key}/",
        f"rules/{project.rules.first().key}/edit/",
    ]


def visit(page, url):
    """Opens a page with all its folded parts, and returns its status."""
    status = page.goto(url if url.startswith("/") else f"/p/sample/{url}").status
    page.locator(LOADING).first.wait_for(state="detached")
    page.evaluate("""() => {
        for (const each of document.querySelectorAll("details")) each.open = true;
        for (const each of document.querySelectorAll("[data-reveal]")) each.click();
    }""")
    page.locator(f"{LOADING}, details[hx-get] > div:empty").first.wait_for(state="detached")
    return status


@pytest.fixture
def faults(page, violations):
    def on(urls, status=200, looks=LOOKS):
        found = []
        for url in urls:
            assert visit(page, url) == status, url
            for scheme, width in looks:
                page.emulate_media(color_scheme=scheme)
                page.set_viewport_size({"width": width, "height": 844})
                found += [(url, scheme, *violation) for violation in violations()]
            if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
                found.append((url, "is wider than a phone"))
        return "\n".join(map(str, found))

    return on


def test_the_pages_of_an_empty_project_are_accessible(faults, sign_in, admin, project, rater):
    _, invitation = memberships.create_invitation(project, admin, "rater")
    reset = accounts.create_reset_token(admin, rater)
    assert not faults(["/sign-in/", f"/join/{invitation}/", f"/password/{reset}/"])
    sign_in(admin)
    assert not faults(["/projects/", "/account/", "/api/docs", *PAGES], looks=LOOKS[1:])


def test_the_error_pages_are_accessible(page, faults, violations, sign_in, rater, monkeypatch):
    sign_in(rater)
    monkeypatch.setattr("curation.views.overview.get_job_context", lambda project: 1 / 0)
    for status, url in {400: "resources/report/", 403: "team/", 404: "/p/other/", 500: ""}.items():
        assert not faults([url], status=status)
    assert not faults(["/join/spent/"], status=404)
    visit(page, "/account/")
    page.context.clear_cookies(name="csrftoken")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading")).to_have_text("That form has expired")
    assert not violations()


def test_the_pages_of_the_demo_are_accessible(
    page, faults, sign_in, admin, rater, project, settings, work
):
    imports.import_files(project, sorted(settings.FIXTURES.glob("*.ttl")))
    scheduling.run_synchronously(project)
    project.refresh_from_db()
    best = list(project.findings.filter(is_category=False).order_by("-score")[:4])
    for finding, answer in zip(best, ("accept", "reject", "unsure"), strict=False):
        submission.submit_verdict(finding, admin, answer, comment="A remark")
    decisions.decide_findings(project, admin, [best[3].key], "accept", title="A group")
    quality.start_assessment(project, admin)
    work()
    sign_in(admin)
    visit(page, "categories/")
    category = page.locator("a[href*='/category/']").first.get_attribute("href")
    choice = project.findings.filter(claim="too-many").first()
    plotted = project.findings.get(object__startswith='"72000"')
    urls = [*PAGES, *list_data_urls(project, choice), f"findings/{plotted.key}/", category]
    urls += ["findings/groups/decided/", f"findings/groups/sample/?rule={choice.rule.key}"]
    assert not faults(urls)


def test_markup_and_script_addresses_stay_text(page, sign_in, admin, load, people):
    hostile = people.replace('"Person ', f'"{MARKUP} ').replace(":person1 ", f"{SCRIPT_IRI} ")
    named = (f'{term} rdfs:label "{MARKUP}" .' for term in (":Person", ":phone", ":age"))
    project = load(f"{hostile} {' '.join(named)} :person2 :phone {SCRIPT_IRI} . {MARKUP}")
    project.name = project.guidelines = MARKUP
    project.save()
    finding = project.findings.filter(subject=SCRIPT_IRI).order_by("-score").first()
    submission.submit_verdict(finding, admin, "unsure", comment=MARKUP)
    sign_in(admin)
    for url in [*PAGES, *list_data_urls(project, finding)]:
        assert visit(page, url) == 200
        assert MARKUP in page.locator("body").text_content()
        assert not page.locator("marquee, img[src=x], [href^='javascript:']").count(), url


def test_the_policy_stops_a_script_that_got_into_a_page(browser, live_server):
    tab = browser.new_page()
    tab.goto(f"{live_server.url}/sign-in/")
    ran = tab.evaluate("""() => {
        document.body.append(Object.assign(document.createElement("script"), {text: "ran = 1"}));
        return "ran" in window;
    }""")
    assert not ran
