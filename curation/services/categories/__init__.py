"""Members and definitions of categories."""
