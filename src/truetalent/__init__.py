"""Baseball talent, replacement level, WAR and projections, with error bars."""
