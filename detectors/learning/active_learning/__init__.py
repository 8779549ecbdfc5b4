"""Selection of the findings to ask about next."""
