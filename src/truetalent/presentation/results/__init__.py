"""The title, columns, notes and chart of each command's result."""
