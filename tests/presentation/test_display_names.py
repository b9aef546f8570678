"""Names, team codes, sorted columns and chart sizes, as people see them."""

import polars as pl

import truetalent as tt
from truetalent.presentation.display_names import _SUFFIXES, apply_display_names, list_team_codes


def list_row_labels(figure):
    return [label.get_text() for label in figure.axes[0].get_yticklabels()]


def test_tables_show_suffixes_and_usual_codes_and_exports_do_not():
    result = tt.load_stats(season=1990, player=["griffke01", "griffke02", "mattido01"])
    for text in ("Ken Griffey Jr.", "Ken Griffey Sr.", "NYY"):
        assert text in result.format_text()
        assert text in result._repr_html_()
    assert set(result.to_polars()["name"]) == {"Ken Griffey", "Don Mattingly"}
    assert "NYA" in result.to_polars()["team"]


def test_codes_follow_the_season_and_suffixes_are_not_repeated():
    rows = pl.DataFrame(
        {
            "player_id": ["wittbo02", "wittbo02", None],
            "name": ["Bobby Witt", "Bobby Witt Jr", "Batter 1"],
            "season": [2007, 2030, None],
            "team": ["TBA/SLN", "TBA", None],
        }
    )
    shown = apply_display_names(rows, list_team_codes(tt.load_dataset()))
    assert shown["name"].to_list() == ["Bobby Witt Jr.", "Bobby Witt Jr", "Batter 1"]
    assert shown["team"].to_list() == ["TBD/STL", "TBR", None]


def test_every_suffix_is_of_a_known_player():
    assert set(_SUFFIXES) <= set(tt.load_dataset().get_table("people")["player_id"])


def test_chart_follows_top_and_names_its_source():
    figure = tt.estimate_talent(season=1997, player=["griffke02", "bondsba01", "gwynnto01"]).plot(
        top=2
    )
    assert len(list_row_labels(figure)) == 2
    assert any("Data: Lahman" in text.get_text() for text in figure.texts)


def test_table_and_chart_follow_the_sort():
    result = tt.estimate_talent(season=1997, sort="luck", min_trials=500)
    assert "Luck" in result.format_text()
    assert result.plot().axes[1].get_xlabel() == "Luck"
    figure = tt.load_stats(season=1997, sort="hr").plot(top=2)
    assert figure.axes[0].get_ylabel() == "HR"
    assert {text.get_text() for text in figure.axes[0].texts} == {"Mark McGwire", "Ken Griffey Jr."}
    assert len(list_row_labels(tt.compute_war(season=1997).plot(top=3))) == 3


def test_few_innings_do_not_stretch_a_career_chart():
    axes = tt.get_player_summary("Shohei Ohtani", role="pitching", season=2021).plot().axes[0]
    assert axes.get_ylim()[1] < 6
    assert "League average" in axes.get_legend_handles_labels()[1]


def test_shrink_shows_the_sorted_column():
    rows = pl.DataFrame({"item": ["a", "b", "c"], "k": [1, 5, 9], "n": 20, "price": [71, 93, 82]})
    text = tt.shrink_rates(rows, successes="k", trials="n", sort="price").format_text()
    assert "Price" in text
    assert text.index(" 93") < text.index(" 82") < text.index(" 71")
