"""Dictionaries of fitted regression models with exactly known risks."""
