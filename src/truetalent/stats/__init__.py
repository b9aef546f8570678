"""Stat definitions, plate-appearance events, run environments and park factors."""
