"""Talent estimates for selected lines, behind `talent`, `spread`, `simulate` and `compare`."""
