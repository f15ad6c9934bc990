"""The Homework page: a lecturer sets an assignment, and each student answers it with different numbers."""

from .page import PAGE

__all__ = ["PAGE"]
