"""Results, tables, charts, exports and the report."""
