"""Checks that compare several values of one resource."""
