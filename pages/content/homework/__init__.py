"""The homework problems, and the variants that give each student different numbers."""
