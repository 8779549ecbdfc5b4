"""Selection, preview and decisions for groups of findings."""
