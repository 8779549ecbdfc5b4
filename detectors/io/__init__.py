"""Sources, parsers and the snapshot writer."""
