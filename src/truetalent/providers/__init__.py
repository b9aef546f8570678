"""Lahman, files and frames, each converted to a `Dataset`."""
