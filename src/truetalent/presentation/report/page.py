"""The self-contained page."""

import re
import tomllib
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from truetalent.data.dataset import Dataset
from truetalent.options import describe_seasons, join_title
from truetalent.presentation.display_names import apply_display_names, list_team_codes
from truetalent.presentation.report.headlines import list_headlines
from truetalent.presentation.report.leaderboard import (
    Leaderboard,
    remove_parameters,
    serialize_board,
)

_TEMPLATES = files("truetalent.presentation") / "templates"
# In the order of their imports, since the page holds them as one script.
_MODULES = (
    "elements",
    "data",
    "plots",
    "tables",
    "boards",
    "player",
    "search",
    "overview",
    "router",
)
_ROSTER_OMISSION = (
    "Wins above replacement are left out: they need the numbers of the other teams in the league."
)


def _join_modules() -> str:
    sources = ((_TEMPLATES / f"{name}.js").read_text(encoding="utf-8") for name in _MODULES)
    return re.sub(r"^import [^;]+;\n|^export ", "", "\n".join(sources), flags=re.MULTILINE)


def render_report(
    dataset: Dataset,
    season: int | None,
    boards: Sequence[Leaderboard],
    omissions: Sequence[str],
    interval: float,
    *,
    is_roster: bool,
) -> str:
    """Return the page. `omissions` say what the data cannot support."""
    codes, entries = list_team_codes(dataset), dict[tuple[Any, ...], int]()
    teams = (
        dataset.get_table("teams").filter(season=season) if season else dataset.get_table("teams")
    )
    teams = apply_display_names(teams.with_columns(alias="team"), codes).drop_nulls(
        ["team", "name"]
    )
    serialized = [serialize_board(board, codes, entries) for board in boards]
    glossary = tomllib.loads((_TEMPLATES / "glossary.toml").read_text(encoding="utf-8"))
    labels = {b["label"] for b in serialized} | {
        c["label"] for b in serialized for c in b["columns"]
    }
    payload = {
        "boards": serialized,
        "entries": list(entries),
        "teams": teams.select("team", "name", "alias", "league").rows(),
        "glossary": {term: text for term, text in glossary.items() if term in labels},
        "probability": f"{100 * interval:.6g}%",
        "isRoster": is_roster,
        "isInProgress": season is not None and season == dataset.season_in_progress,
    }
    environment = Environment(
        loader=PackageLoader("truetalent.presentation"), autoescape=True, undefined=StrictUndefined
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    if is_roster:
        omissions = [] if any(board.section == "WAR" for board in boards) else [_ROSTER_OMISSION]
    subject = "Baseball" if dataset.is_builtin else "Your team" if is_roster else dataset.source
    return environment.get_template("report.html").render(
        title=join_title(subject, describe_seasons([season]), "with the luck removed"),
        headlines=list(list_headlines(boards)),
        notes=list(filter(None, map(remove_parameters, (*omissions, *dataset.notes)))),
        source=dataset.source,
        payload=payload,
        script=_join_modules(),
    )
