"""Projections: the advanced filter, playing time, Marcel, intervals and backtests."""
