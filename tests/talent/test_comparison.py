import truetalent as tt


def test_players_of_different_eras_are_compared_at_their_peaks():
    result = tt.compare_players("Lou Gehrig", "Barry Bonds")
    assert "Barry Bonds 200" in result.title
    assert "Bonds 2007" not in result.title
    assert "Gehrig 1939" not in result.title
    assert result.to_polars()["stat"][0] == "wrc_plus"


def test_comparison_across_seasons_leads_with_the_adjusted_stat():
    rows = tt.compare_players("Dean Chance 1968", "Randy Johnson 2000").to_polars()
    assert rows["stat"][0] == "fip_minus"
    assert rows["probability_better"][0] < 0.05


def test_teammates_are_compared_on_woba():
    rows = tt.compare_players("Aaron Judge", "Juan Soto", season=2024).to_polars()
    assert rows["stat"][0] == "woba"
