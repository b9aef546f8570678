"""Replacement levels and wins above replacement."""
