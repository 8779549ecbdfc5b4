"""Import a graph from a SPARQL endpoint."""

from detectors.io.sparql.download import download_graph
from detectors.io.sparql.endpoint import Endpoint

__all__ = ["Endpoint", "download_graph"]
