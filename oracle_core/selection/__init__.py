"""The distribution of the selected candidate's excess risk: exact and simulated."""
