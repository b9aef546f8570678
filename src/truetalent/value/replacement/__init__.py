"""Replacement level, by five definitions."""
