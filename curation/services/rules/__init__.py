"""A project's rules: lifecycle, statistics, constraints and SHACL import."""
