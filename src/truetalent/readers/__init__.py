"""Conversion of the built-in database, files and frames to a `Dataset`."""
