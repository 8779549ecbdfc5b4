import re

import pytest

from curation.services.snapshots import imports


@pytest.mark.parametrize(("graph_name", "format_count"), [("", 4), ("<urn:g>", 2)])
def test_every_offered_graph_format_downloads(
    project, admin, create_client, tmp_path, graph_name, format_count
):
    path = tmp_path / "graph.nq"
    path.write_text(f"<urn:a> <urn:b> <urn:c> {graph_name} .")
    imports.import_files(project, [path])
    client = create_client(admin)
    page = client.get("/p/sample/export/").text
    formats = re.findall(r'value="(\w+)" aria-label="Cleaned graph', page)
    responses = [client.get("/p/sample/export/graph/", {"format": name}) for name in formats]
    assert [b"urn:c" in response.getvalue() for response in responses] == [True] * format_count
