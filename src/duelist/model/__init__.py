"""Estimates of strengths and chances. They guide and describe, and are never evidence."""
