"""Dollar values in a fantasy league."""
