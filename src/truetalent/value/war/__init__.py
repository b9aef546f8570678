"""Wins above replacement of observed and projected lines."""
