from django.core.files.uploadedfile import SimpleUploadedFile

TABLE = """subject,predicate,object,label
http://example.org/ann,http://example.org/age,240,wrong
http://example.org/anne,http://example.org/age,<urn:x>,wrong
"""


def build_form(text=TABLE):
    return {"file": SimpleUploadedFile("labels.csv", text.encode())}


def test_an_upload_lists_its_unused_rows_and_can_be_taken_back(load, admin, curator, create_client):
    project, client = load(":ann :age 240 .", run=False), create_client(admin)
    page = client.post("/p/sample/data/labels/", build_form(), follow=True).text
    assert "Labels read: 1" in page
    assert "Line 3" in page
    assert "The graph has no resource &lt;http://example.org/anne&gt;" in page
    undo_url = f"/p/sample/data/labels/{project.label_uploads.get().pk}/undo/"
    assert undo_url in client.get("/p/sample/history/").text
    assert undo_url not in create_client(curator).get("/p/sample/history/").text
    page = client.post(undo_url, follow=True).text
    assert "took back a table of 1 label<" in page
    assert undo_url not in page
    assert not project.findings.filter(status="accepted").exists()


def test_a_malformed_table_is_refused_with_its_cause(load, admin, create_client):
    load(":ann :age 240 .", run=False)
    client, form = create_client(admin), build_form("a,b\n1,2\n")
    page = client.post("/p/sample/data/labels/", form, HTTP_REFERER="/p/sample/data/", follow=True)
    assert "no line names the columns" in page.text


def test_the_api_returns_the_unused_rows_and_takes_an_upload_back(load, admin, create_api_client):
    project, api = load(":ann :age 240 .", run=False), create_api_client(admin)
    upload = api.client.post("/api/projects/sample/labels", build_form()).json()
    assert (upload["stored"], [row["line"] for row in upload["unused"]]) == (1, [3])
    assert api.get("projects/sample/history").json()[0]["upload"] == upload["id"]
    assert api.post(f"projects/sample/labels/{upload['id']}/undo").status_code == 204
    assert not project.findings.filter(status="accepted").exists()
