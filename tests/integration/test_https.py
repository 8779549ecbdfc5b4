"""A browser reviews through nginx, configured as docs/deployment.md shows."""

import re
import socket
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.local_server import PROJECT
from tests.integration.services import find_free_port, wait_for_service

DEPLOYMENT_GUIDE = Path(__file__).parents[2] / "docs" / "deployment.md"
PASSWORD = "a long sample password"
TIMEOUT_MS = 60_000
NGINX_CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; scgi_temp_path .;
    uwsgi_temp_path .;
    {server}
}}
"""


@pytest.fixture
def proxied_site(install, program, tmp_path):
    """A running site, whose `origin` is that of a TLS proxy in front of it."""
    proxy_port, server_port = find_free_port(), find_free_port()
    origin = f"https://127.0.0.1:{proxy_port}"
    site = install(TRIPLESIFT_URL=origin, TRIPLESIFT_PROXY="127.0.0.1")
    site.origin = origin
    assert (
        origin
        in site.start_process("serve", "--port", server_port, "--workers", 0).stdout.readline()
    )

    options = "req -x509 -nodes -newkey rsa:2048 -subj /CN=localhost"
    files = ["-out", "triplesift.pem", "-keyout", "triplesift.key"]
    subprocess.run([program("openssl"), *options.split(), *files], cwd=tmp_path, check=True)
    server_block = (
        re.search(r"```nginx\n(.*?)```", DEPLOYMENT_GUIDE.read_text(), re.DOTALL)[1]
        .replace("listen 443", f"listen 127.0.0.1:{proxy_port}")
        .replace(":8000", f":{server_port}")
        .replace("/etc/ssl", str(tmp_path))
    )
    (tmp_path / "nginx.conf").write_text(NGINX_CONFIGURATION.format(server=server_block))
    command = [program("nginx"), "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
    with subprocess.Popen(command) as proxy:
        try:
            wait_for_service(
                lambda: socket.create_connection(("127.0.0.1", proxy_port)).close(), OSError
            )
            yield site
        finally:
            proxy.terminate()


@pytest.fixture
def page(program, proxied_site):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"))
        context = browser.new_context(base_url=proxied_site.origin, ignore_https_errors=True)
        context.set_default_timeout(TIMEOUT_MS)
        yield context.new_page()


def test_a_rater_signs_in_and_reviews_over_https(proxied_site, page):
    responses = []
    page.on("response", lambda response: responses.append((response.url, response.status)))
    page.goto(proxied_site.run_command("adduser", "rater0").split()[-1])
    for field in page.locator("input[type=password]").all():
        field.fill(PASSWORD)
    with page.expect_navigation():
        page.keyboard.press("Enter")

    page.context.clear_cookies()
    response = page.goto(f"/p/{PROJECT}/review/")
    assert "max-age" in response.headers["strict-transport-security"]
    page.locator("[name=username]").fill("rater0")
    page.locator("[name=password]").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_text("1 of 3")).to_be_visible(timeout=TIMEOUT_MS)
    cookies = {cookie["name"]: cookie["secure"] for cookie in page.context.cookies()}
    assert cookies["triplesift"] and cookies["csrftoken"]

    page.locator("[data-intro=skip]").first.click()
    card = page.locator("[data-card]")
    expect(card).to_be_focused(timeout=TIMEOUT_MS)
    finding_id = card.get_attribute("data-card")
    with page.expect_response(re.compile("/answers/")):
        page.keyboard.press("r")
    finding = page.request.get(f"/api/projects/{PROJECT}/findings/{finding_id}").json()
    assert finding["status"] == "rejected"
    assert all(url.startswith(proxied_site.origin) and status < 400 for url, status in responses)

    # The session cookie alone, without the CSRF token, changes nothing.
    assert page.request.post(f"/api/projects/{PROJECT}/next").status == 403
