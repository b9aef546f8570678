"""Tables, player-seasons, populations, row filters, and the indexes of players and teams."""
