"""Priors, posteriors, talent estimators and season simulation."""
