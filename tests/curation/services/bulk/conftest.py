import pytest

from curation.services.findings import synchronization
from tests.curation.services.bulk.groups import GROUP_SIZE


@pytest.fixture
def dates_project(load, monkeypatch):
    monkeypatch.setattr(synchronization, "MAX_MATERIALIZED_COUNT", 5)
    days = ["31-12"] * GROUP_SIZE + ["03-04"] * 40
    return load(
        "\n".join(
            f':p{n} a :Person; :born "{1900 + n}-{day}"^^xsd:date .' for n, day in enumerate(days)
        )
    )
