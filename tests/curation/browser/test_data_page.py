from playwright.sync_api import expect

from curation.services.findings import queries


def test_the_end_of_a_job_updates_the_page_and_keeps_its_form(
    page, sign_in, load, admin, work, plain_detector
):
    project = load(':ann :age "420" .', run=False)
    fact = ("<http://example.org/ann>", "<http://example.org/age>", '"420"')
    queries.report_finding(project, admin, *fact, replacement='"42"')
    sign_in(admin)
    page.goto("/p/sample/data/")
    page.get_by_role("button", name="Apply fixes").click()
    expect(page.get_by_label("Work under way")).to_be_visible()
    page.get_by_text("More options").click()
    page.get_by_label("Base IRI").fill("http://example.org/typed")
    work()
    expect(page.get_by_text("1 fix applied")).to_be_visible()
    expect(page.get_by_label("Work under way")).to_be_hidden()
    expect(page.get_by_text("None is ready.")).to_be_visible()
    expect(page.get_by_label("Base IRI")).to_have_value("http://example.org/typed")


def test_shapes_with_a_missing_import_are_added_only_if_imports_are_ignored(
    page, sign_in, load, admin, plain_detector
):
    project = load(':ann :age "42" .', run=False)
    content = b"""[] <http://www.w3.org/2002/07/owl#imports> <urn:absent> ;
        <http://www.w3.org/ns/shacl#targetNode> <urn:a> ."""
    sign_in(admin)
    for is_ignored, expected in [(False, "was not followed"), (True, "The shapes are added.")]:
        page.goto("/p/sample/data/")
        file = {"name": "shapes.ttl", "mimeType": "text/turtle", "buffer": content}
        page.get_by_label("A SHACL file").set_input_files(file)
        page.get_by_label("Ignore imports").set_checked(is_ignored)
        page.get_by_role("button", name="Add shapes").click()
        expect(page.get_by_text(expected)).to_be_visible()
        assert project.shapes_files.exists() == is_ignored
