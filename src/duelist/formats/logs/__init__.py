"""Logs of past comparisons."""

from duelist.formats.logs.reading import read_log

__all__ = ["read_log"]
