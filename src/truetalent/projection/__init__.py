"""Projections of the next season, and their backtests."""
