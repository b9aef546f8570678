"""The report, in Chromium and Firefox where they are installed."""

import os
import re
import shutil

import polars as pl
import pytest
from leagues import simulate_league
from playwright.sync_api import expect, sync_playwright

import truetalent as tt

HOSTILE_NAME = "</script><img src=x onerror=alert(1)>"
PHONE = {"width": 390, "height": 800}
# The tests share two browsers and the reports, so one worker runs them all.
pytestmark = pytest.mark.xdist_group("browser")


@pytest.fixture(scope="module")
def season_report(tmp_path_factory):
    return tt.write_report(tmp_path_factory.mktemp("report") / "season.html", season=2024)


@pytest.fixture(scope="module")
def roster_report(tmp_path_factory):
    lines = simulate_league(0, 13)[0].drop("season")
    lines = lines.with_columns(pl.col("name").replace("Batter 0", HOSTILE_NAME))
    lines = pl.concat([lines, pl.DataFrame({"name": ["Bench 1"]})], how="diagonal")
    lines = lines.with_columns(pl.selectors.numeric().fill_null(0)).drop("player_id", strict=False)
    return tt.write_report(tmp_path_factory.mktemp("report") / "roster.html", data=lines)


@pytest.fixture(scope="module", params=["chromium", "firefox-esr"])
def browser(request):
    executable = shutil.which(request.param)
    if executable is None and not os.environ.get("CI"):
        pytest.skip(f"{request.param} is not on PATH")
    with sync_playwright() as playwright:
        if request.param == "chromium":
            arguments = ["--disable-gpu", "--disable-quic"]
            instance = playwright.chromium.launch(executable_path=executable, args=arguments)
        else:
            # This channel drives a stock Firefox, through WebDriver BiDi.
            instance = playwright.firefox.launch(executable_path=executable, channel="moz-firefox")
        yield instance
        instance.close()


@pytest.fixture
def page(browser):
    page, problems = browser.new_page(viewport=PHONE), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: problems.append(dialog.message))
    page.on("request", lambda r: r.url.startswith(("data:", "file:")) or problems.append(r.url))
    yield page
    page.close()
    assert problems == []


def list_names(page):
    return page.locator("tbody td:first-child a")


def test_season_has_every_section_within_3_mb(season_report):
    content = season_report.read_text(encoding="utf-8")
    assert "Left out" not in content
    assert "SABR" in content
    assert season_report.stat().st_size < 3_000_000


def test_search_takes_names_and_teams_as_typed(page, season_report):
    page.goto(season_report.as_uri())
    search, results = page.get_by_label("Search"), page.locator(".results li")
    for query, expected in {
        "Bobby Witt Jr": "Bobby Witt Jr.",
        "J.T. Realmuto": "Realmuto",
        "jt realmuto": "Realmuto",
        "acuna, ronald": "Ronald Acuña Jr.",
        "delacruz elly": "Elly De La Cruz",
        "will smith dodgers": "Will Smith",
    }.items():
        search.fill(query)
        expect(results).to_have_text([re.compile(re.escape(expected))])
    for query, team in (("Yankees", "Yankees"), ("NYY", "Yankees"), ("LAD", "Dodgers")):
        search.fill(query)
        expect(results.first).to_contain_text(team)
        assert results.count() > 40
        assert results.filter(has_not_text=team).count() == 0


def test_filters_and_sorts(page, season_report):
    page.set_viewport_size({"width": 1200, "height": 800})
    page.goto(f"{season_report.as_uri()}#section=Projections")
    page.get_by_label("Team", exact=True).select_option("SEA")
    page.get_by_label("Position").select_option("C")
    page.get_by_label("Playing time").select_option("400")
    expect(list_names(page)).to_have_text(["Cal Raleigh"])
    expect(page.locator("tbody svg")).to_have_count(1)
    page.get_by_label("League").select_option("NL")
    expect(page.get_by_role("status")).to_have_text("No rows match these filters.")
    page.goto(f"{season_report.as_uri()}#section=Pitchers&table=ERA&time=150")
    page.get_by_role("button", name="Observed").press("Enter")
    expect(list_names(page).first).to_have_text("Chris Sale")
    expect(page.locator("th[aria-sort=ascending]")).to_have_text("Observed")
    expect(page.get_by_role("button", name="Observed")).to_be_focused()


def test_history_keeps_the_position_and_the_search(page, season_report):
    page.goto(f"{season_report.as_uri()}#section=Batters")
    page.get_by_role("button", name="Show all").click()
    link = list_names(page).nth(120)
    link.scroll_into_view_if_needed()
    name, position = link.inner_text(), page.evaluate("scrollY")
    link.press("Enter")
    expect(page.locator("h2")).to_have_text(name)
    page.evaluate("history.back()")
    expect(link).to_be_focused()
    assert page.evaluate("scrollY") == pytest.approx(position, abs=1)
    page.get_by_role("button", name="Show fewer").click()
    expect(page.get_by_role("button", name="Show all")).to_be_in_viewport()
    entry_count = page.evaluate("history.length")
    page.get_by_label("Search").press_sequentially("aaron judge")
    assert page.evaluate("history.length") <= entry_count + 1
    page.reload()
    expect(page.get_by_label("Search")).to_have_value("aaron judge")
    page.get_by_label("Search").press("Enter")
    expect(page.locator("h2")).to_have_text("Aaron Judge")
    assert page.evaluate("location.hash") == "#player=judgeaa01"
    for text in ("AL/NL batters", "good luck", "Career wOBA", "Wins above", "Projected batting"):
        expect(page.locator("main")).to_contain_text(text)


def test_phone_shows_whole_charts_and_the_sorted_column(page, season_report):
    sections = ("Batters", "Luck", "WAR", "Projections", "Auction", "Teams")
    for fragment in ("", "player=ohtansh01", *(f"section={name}" for name in sections)):
        page.goto(f"{season_report.as_uri()}#{fragment}")
        expect(page.locator(".sorted").first).to_be_visible()
        edges = page.locator("svg, .sorted, table").evaluate_all(
            "elements => elements.map(element => element.getBoundingClientRect().right)"
        )
        assert max(*edges, page.evaluate("document.documentElement.scrollWidth")) <= PHONE["width"]


def test_roster_shows_everyone_in_plain_words(page, roster_report):
    page.goto(roster_report.as_uri())
    expect(list_names(page)).to_have_count(14)
    expect(page.locator("main")).to_contain_text("The top of the order is")
    assert not re.search(r"`|prior|WAR|replacement level", page.locator("body").inner_text())
    page.get_by_label("Search").fill("Batter 1")
    expect(page.locator(".results a")).to_have_text(["Batter 1"])
    page.get_by_label("Search").fill("onerror")
    page.get_by_role("link", name=HOSTILE_NAME).click()
    expect(page.locator("h2")).to_have_text(HOSTILE_NAME)
