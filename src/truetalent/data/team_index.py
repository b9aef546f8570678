"""Teams by code or name."""

import polars as pl

from truetalent.data.dataset import Dataset

# The codes and names of MLB.com, ESPN, Yahoo and Retrosheet, as Baseball-Reference's codes.
_ALIASES = {
    "az": "ari", "cws": "chw", "kc": "kcr", "sd": "sdp", "sf": "sfg", "tb": "tbr tbd",
    "tbr": "tbd", "wsh": "wsn", "was": "wsn", "ana": "laa", "oak": "ath", "ath": "oak",
    "fla": "mia", "angels": "laa", "los angeles angels": "laa", "a's": "oak ath",
    "oakland athletics": "ath", "d-backs": "ari",
}  # fmt: skip


def find_teams(dataset: Dataset, query: str) -> pl.DataFrame:
    """Return the team-seasons that have the code or name `query`.

    A common alias, such as SF, applies in the seasons in which `query` has no other meaning.
    """
    key, name = query.strip().lower(), pl.col("name").str.to_lowercase()
    is_exact = (
        pl.any_horizontal(pl.col("team", "bbref_team").str.to_lowercase() == key)
        | (name == key)
        | name.str.ends_with(f" {key}")
    ).fill_null(False)
    is_alias = pl.col("bbref_team").str.to_lowercase().is_in(_ALIASES.get(key, "").split())
    return dataset.get_table("teams").filter(is_exact | (is_alias & ~is_exact.any().over("season")))
