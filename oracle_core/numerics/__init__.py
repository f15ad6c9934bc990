"""Numerical routines that the other packages share."""
