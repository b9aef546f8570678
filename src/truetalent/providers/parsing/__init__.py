"""Files and frames as tables of cells under a header. Nothing here knows baseball."""
