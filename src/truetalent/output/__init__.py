"""Tables, charts, exports and the HTML report."""
