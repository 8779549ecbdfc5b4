import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import detectors

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=30,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")

PREFIXES = """
@prefix : <http://example.org/> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix dct: <http://purl.org/dc/terms/> .
"""


@pytest.fixture(scope="session")
def load_graph(tmp_path_factory):
    def load(turtle):
        path = tmp_path_factory.mktemp("graph") / "graph.ttl"
        path.write_text(PREFIXES + turtle, encoding="utf-8")
        return detectors.load(path)

    return load


@pytest.fixture(scope="session")
def data():
    if not (directory := os.environ.get("TRIPLESIFT_TEST_DATA")):
        pytest.skip("TRIPLESIFT_TEST_DATA names no directory of public data")
    return Path(directory)


@pytest.fixture(scope="session")
def program():
    def find(name):
        return shutil.which(name) or pytest.skip(f"{name} is not on PATH")

    return find


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        uses_fixture = {"db", "transactional_db", "live_server"} & set(item.fixturenames)
        if uses_fixture or item.get_closest_marker("django_db"):
            item.add_marker("database")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and not hasattr(report, "wasxfail") and item.config.getoption("--no-skips"):
        report.outcome = "failed"
    return report
