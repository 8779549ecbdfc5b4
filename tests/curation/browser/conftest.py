import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.urls import reverse
from playwright.sync_api import expect, sync_playwright

from curation.services import accounts

WCAG_21_AA = {
    "runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"],
    "resultTypes": ["violations"],
}
# Generous, because a busy machine is no failure.
TIMEOUT_MS = 20_000


@pytest.fixture(scope="module")
def browser(program):
    chromium = program("chromium")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright keeps an event loop in this thread, which Django takes for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        expect.set_options(timeout=TIMEOUT_MS)
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, live_server):
    """A tab that fails its test on a script error, a blocked resource or a request elsewhere."""
    context = browser.new_context(base_url=live_server.url, reduced_motion="reduce")
    browser_page, errors = context.new_page(), []

    def record_console_error(message):
        # Tests look at failed requests themselves.
        is_request_failure = re.match(
            "Failed to load resource|htmx:(sendAbort|afterRequest)", message.text
        )
        if message.type == "error" and not is_request_failure:
            errors.append(message.text)

    def record_external_request(request):
        if not request.url.startswith((live_server.url, "data:", "blob:")):
            errors.append(f"asked for {request.url}")

    browser_page.on("console", record_console_error)
    browser_page.on("request", record_external_request)
    browser_page.on("pageerror", lambda error: errors.append(str(error)))
    yield browser_page
    context.close()
    assert not errors


@pytest.fixture
def sign_in(page):
    def follow_link(user):
        page.goto(reverse("sign-in-link", args=[accounts.create_sign_in_token(user)]))

    return follow_link


@pytest.fixture
def violations(page):
    """What axe-core finds against WCAG 2.1 AA on the page as it is now."""
    axe = Axe()

    def check():
        if not page.evaluate("'axe' in window"):
            page.evaluate(axe.axe_script)
        results = page.evaluate("async (rules) => (await axe.run(rules)).violations", WCAG_21_AA)
        return [
            (violation["id"], node["html"][:200])
            for violation in results
            for node in violation["nodes"]
        ]

    return check
