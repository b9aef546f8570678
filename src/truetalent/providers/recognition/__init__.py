"""Tables of cells as the schema's lines, standings and people."""
