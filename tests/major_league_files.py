"""Parts of the built-in database, as a user's file would hold them."""

import polars as pl

import truetalent as tt

COLUMNS = {
    "batting": "g pa ab r h doubles triples hr sb cs bb so ibb hbp sh sf gidp".split(),
    "pitching": "g gs w l sv outs bf h r er hr bb so hbp".split(),
}


def select_major_league_lines(role, season, min_trials=None):
    rows = tt.load_stats(season=season, role=role, min_trials=min_trials).to_polars()
    return rows.select("player_id", "name", "season", "team", pl.col(COLUMNS[role]))
