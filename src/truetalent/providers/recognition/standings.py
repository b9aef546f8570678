"""Standings: each team's wins, losses and runs."""

from itertools import product

import polars as pl

from truetalent.data.schema import conform_table
from truetalent.providers.parsing.numbers import match_missing, parse_record
from truetalent.providers.parsing.source_table import SourceTable
from truetalent.providers.recognition.fields import get_label, read_seasons
from truetalent.providers.recognition.layouts import Layout

_RECORDS = {"record": "", "home_record": "home_", "road_record": "road_"}
_RESULTS = [f"{prefix}{result}" for prefix in _RECORDS.values() for result in ("wins", "losses")]
# No team scores this few runs a game, so a smaller ratio means runs per game.
_MINIMUM_RUNS_PER_GAME = 0.5
_CLINCH_MARK = r"^[a-z*] ?[-–]+ ?|[*†]+$"


def read_standings(table: SourceTable, layout: Layout, season: int | None) -> pl.DataFrame:
    """Return the `teams` table, with runs as season totals."""
    label = next((field for field in ("team", "name", "player_id") if field in layout), "team")
    teams = get_label(table, layout, label).str.replace_all(_CLINCH_MARK, "")
    fields = layout.keys() & {*_RESULTS, "g", "ties"}
    counts = {field: table.parse_counts(layout[field]) for field in fields}
    frame = conform_table(pl.DataFrame(_read_records(table, layout, counts) | counts), "teams")
    for result in ("wins", "losses"):
        index = layout.get(result, layout.get("record", 0))
        table.check_cells(index, frame[result].is_null(), "is empty. Give every team's record")
        split = frame[f"home_{result}"].fill_null(0) + frame[f"road_{result}"].fill_null(0)
        problem = f"is less than the home and road {result}. Correct the row"
        table.check_cells(index, split > frame[result], problem)
    games = frame["g"].fill_null(frame["wins"] + frame["losses"] + counts.get("ties", 0))
    for field in layout.keys() & {"runs", "runs_allowed"}:
        runs = table.parse_numbers(layout[field])
        table.check_cells(layout[field], runs < 0, "is negative. Correct the cell")
        is_per_game = (runs % 1 > 0).any() or runs.sum() < _MINIMUM_RUNS_PER_GAME * float(
            games.sum()
        )
        frame = frame.with_columns((runs * games if is_per_game else runs).alias(field))
    teams = teams.fill_null("Row " + table.row_numbers.cast(pl.String))
    frame = frame.with_columns(
        season=read_seasons(table, layout, season),
        team=teams,
        name=get_label(table, layout, "name").fill_null(teams),
        league=get_label(table, layout, "league"),
        g=games,
    )
    is_repeated = frame.select(~pl.struct("season", "team").is_first_distinct()).to_series()
    problem = "appears twice in one season. Keep one row for each team and season"
    table.check_cells(layout.get(label, 0), is_repeated, problem)
    return frame.drop("ties", strict=False)


def _read_records(
    table: SourceTable, layout: Layout, counts: dict[str, pl.Series]
) -> dict[str, pl.Series]:
    """Split records such as "52-29". The totals decide how to read one that became a date."""
    fields = [field for field in _RECORDS if field in layout]
    readings = {}
    for field in fields:
        text = table.get_text(layout[field])
        readings[field] = [sorted(set(parse_record(cell or ""))) for cell in text]
        is_invalid = pl.Series([not cell for cell in readings[field]], dtype=pl.Boolean)
        problem = "is not a record. Write wins-losses, such as 52-29"
        table.check_cells(layout[field], is_invalid & ~match_missing(text), problem)
    if {"home_record", "road_record"} <= readings.keys() and {"wins", "losses"} <= counts.keys():
        homes, roads = readings["home_record"], readings["road_record"]
        for row, totals in enumerate(zip(counts["wins"], counts["losses"], strict=True)):
            consistent = [
                (home, road)
                for home, road in product(homes[row], roads[row])
                if (home[0] + road[0], home[1] + road[1]) == totals
            ]
            if len(consistent) == 1:
                homes[row], roads[row] = [consistent[0][0]], [consistent[0][1]]
    columns = {}
    for field, cells in readings.items():
        is_ambiguous = pl.Series([len(cell) > 1 for cell in cells], dtype=pl.Boolean)
        problem = "is a record that a spreadsheet turned into a date. Retype it as text"
        table.check_cells(layout[field], is_ambiguous, problem)
        for side, result in enumerate(("wins", "losses")):
            values = [cell[0][side] if cell else None for cell in cells]
            columns[_RECORDS[field] + result] = pl.Series(values, dtype=pl.Int64)
    return columns
