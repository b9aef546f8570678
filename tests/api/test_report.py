"""The report's data: the numbers of the commands, for every league and for a coach."""

import json
import re

import polars as pl
import pytest
from leagues import simulate_league

import truetalent as tt
from truetalent.presentation.text_table import format_value


def read_report(path):
    page = path.read_text(encoding="utf-8")
    return json.loads(re.search(r'id="payload">(.*?)</script>', page)[1])


def find_lines(report, section, player_id):
    """Return the player's league and cells in the section's first table."""
    board = next(board for board in report["boards"] if board["section"] == section)
    names = [column["name"] for column in board["columns"]]
    return [
        (board["groups"] and board["groups"][group]["name"], dict(zip(names, cells, strict=True)))
        for entry, _, group, *cells in board["rows"]
        if report["entries"][entry][0] == player_id
    ]


def format_interval(row, names, notation):
    return [format_value(row[name].item(), notation) for name in names]


def test_every_league_has_the_numbers_of_the_commands(tmp_path):
    report = read_report(tt.write_report(tmp_path / "report.html", season=1924, role="batting"))
    for player_id, league in (("ruthba01", "AL/NL batters"), ("charlos99", "ECL batters")):
        options = {"player": player_id, "role": "batting"}
        [(name, cells)] = find_lines(report, "Batters", player_id)
        talent = tt.estimate_talent(season="1923-1924", **options).to_polars().sort("season")
        expected = [
            format_interval(row, ("estimate", "lower", "upper"), "average")
            for row in talent.iter_slices(1)
        ]
        assert (name, cells["estimate"]) == (league, expected[-1])
        assert [c["estimate"] for _, c in find_lines(report, "Career", player_id)[-2:]] == expected
        war = tt.compute_war(season=1924, **options).to_polars()
        [(_, cells)] = find_lines(report, "WAR", player_id)
        assert cells["talent_war"][0] == format_value(war["talent_war"].item(), "tenths")
        projection = tt.project_season(season=1925, **options).to_polars()
        expected = format_interval(projection, ("woba", "woba_lower", "woba_upper"), "average")
        assert [c["woba"] for _, c in find_lines(report, "Projections", player_id)] == [expected]


def test_roster_takes_its_leagues_prior_and_baseline(tmp_path):
    league = simulate_league(0, 300)[0]
    roster, path = league.head(12), tmp_path / "report.html"
    sections = {b["section"] for b in read_report(tt.write_report(path, data=roster))["boards"]}
    assert not sections & {"WAR", "League", "Teams", "Auction"}
    prior = tt.estimate_talent(data=league).prior
    report = read_report(tt.write_report(path, data=roster, prior=prior, baseline=league))
    best = tt.estimate_talent(data=roster, prior=prior).to_polars().head(1)
    [(_, cells)] = find_lines(report, "Batters", best["player_id"].item())
    assert cells["estimate"] == format_interval(best, ("estimate", "lower", "upper"), "average")
    assert find_lines(report, "WAR", best["player_id"].item())


def test_report_never_replaces_its_baseline(tmp_path):
    league, path = simulate_league(0, 300)[0], tmp_path / "league.html"
    path.write_text(content := league.to_pandas().to_html(index=False), encoding="utf-8")
    with pytest.raises(tt.InputError, match="input"):
        tt.write_report(path, data=league.head(12), baseline=path)
    assert path.read_text(encoding="utf-8") == content


def test_season_in_progress_is_ranked_among_the_last_ones_players(tmp_path):
    counts = {
        "g": 40,
        "pa": 170,
        "ab": 140,
        "h": 45,
        "2b": 8,
        "3b": 0,
        "hr": 12,
        "bb": 28,
        "so": 40,
    }
    update = pl.DataFrame({"name": ["Aaron Judge", "Nick Allen"], "season": 2026, **counts})
    report = read_report(tt.write_report(tmp_path / "report.html", update=update, role="batting"))
    ranks = tt.get_player_summary("judgeaa01", update=update).details["batting_latest"].frame
    [(_, cells)] = find_lines(report, "Batters", "judgeaa01")
    assert cells["percentile"] == format_value(ranks["percentile"][0], "integer")
    assert find_lines(report, "Projections", "judgeaa01")
