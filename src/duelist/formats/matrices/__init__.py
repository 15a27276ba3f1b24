"""Matrices of chances, percentages or win counts."""

from duelist.formats.matrices.chances import read_matrix

__all__ = ["read_matrix"]
