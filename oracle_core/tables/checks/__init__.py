"""Checks for tables that can be read in more than one way. Each yields a `Question` or a proposal."""
