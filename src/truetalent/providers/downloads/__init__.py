"""Retrosheet, the Chadwick register and the MLB Stats API: the only code that uses the network."""
