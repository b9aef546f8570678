"""Statistical models that know nothing of baseball."""
