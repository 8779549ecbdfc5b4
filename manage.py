#!/usr/bin/env python3
"""The `triplesift` command, from a checkout."""

from curation.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
