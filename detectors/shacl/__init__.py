"""SHACL export, import and validation."""
