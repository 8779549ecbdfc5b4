"""RDF terms, and queries on a snapshot."""
