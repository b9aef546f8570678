"""Teams by code or name."""

import polars as pl

from truetalent.data.dataset import Dataset


def find_teams(dataset: Dataset, query: str) -> pl.DataFrame:
    """Return the team-seasons that have the code, Baseball-Reference code or name `query`."""
    key, name = query.lower(), pl.col("name").str.to_lowercase()
    return dataset.get_table("teams").filter(
        pl.any_horizontal(pl.col("team", "bbref_team").str.to_lowercase() == key)
        | (name == key)
        | name.str.ends_with(f" {key}")
    )
