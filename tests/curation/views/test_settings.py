from curation.models import Project


def test_deletion_needs_the_name_as_the_page_shows_it(project, admin, create_client):
    Project.objects.update(name="Two  spaces,\u00a0cafe\u0301")
    client, url = create_client(admin), "/p/sample/settings/delete/"
    assert client.post(url, {"name": "Two spaces"}).status_code == 400
    client.post(url, {"name": "Two spaces, café"})
    assert not Project.objects.exists()
