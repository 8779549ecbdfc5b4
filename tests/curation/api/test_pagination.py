import pytest


@pytest.mark.parametrize("path", ["findings", "runs", "members"])
@pytest.mark.parametrize("offset", [2**63 - 1, 10**30])
def test_an_offset_past_the_end_gives_an_empty_page(admin, create_api_client, path, offset):
    response = create_api_client(admin).get(f"projects/sample/{path}?offset={offset}")
    assert (response.status_code, response.json()["items"]) == (200, [])
