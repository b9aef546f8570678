"""The report, in a real browser where Chromium is installed."""

import os
import shutil

import polars as pl
import pytest
from leagues import simulate_league
from playwright.sync_api import expect, sync_playwright

import truetalent as tt

HOSTILE_NAME = "</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def season_report(tmp_path_factory):
    return tt.write_report(tmp_path_factory.mktemp("report") / "season.html", season=2024)


@pytest.fixture
def page():
    executable = shutil.which("chromium")
    if executable is None and not os.environ.get("CI"):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=executable, args=["--disable-gpu", "--disable-quic"]
        )
        page, problems = browser.new_page(viewport={"width": 390, "height": 800}), []
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("dialog", lambda dialog: problems.append(dialog.message))
        page.on(
            "request",
            lambda r: (
                r.url.startswith("data:") or r.url.endswith(".html") or problems.append(r.url)
            ),
        )
        yield page
        browser.close()
    assert problems == []


def test_season_has_every_section_within_3_mb(season_report):
    content = season_report.read_text(encoding="utf-8")
    assert "Left out" not in content
    assert "SABR" in content
    assert season_report.stat().st_size < 3_000_000


def test_sort_search_and_player_view_by_keyboard(page, season_report):
    page.goto(season_report.as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    board = page.locator(".board").first
    names = board.locator("tbody tr:not([hidden]) td:first-child")
    expect(names.first).to_have_text("Aaron Judge")
    board.get_by_role("button", name="Trials").press("Enter")
    expect(names.first).to_have_text("Jarren Duran")
    board.get_by_role("button", name="Show all").press("Enter")
    assert names.count() > 600
    page.get_by_label("Search").fill("ronald acuna")
    expect(names).to_have_text(["Ronald Acuña"])
    names.first.get_by_role("link").press("Enter")
    for text in ("Ronald Acuña", "BABIP", "WAR", "projection"):
        expect(page.get_by_role("dialog")).to_contain_text(text)
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_roster_report_keeps_text_and_explains_omissions(page, tmp_path):
    lines = simulate_league(0, 12)[0].drop("season")
    lines = lines.with_columns(pl.col("name").replace("Batter 0", HOSTILE_NAME))
    page.goto(tt.write_report(tmp_path / "roster.html", data=lines).as_uri())
    page.get_by_role("link", name=HOSTILE_NAME).first.click()
    expect(page.locator("#player-name")).to_have_text(HOSTILE_NAME)
    expect(page.locator(".omission").first).to_contain_text("needs standings")
