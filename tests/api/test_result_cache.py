"""The cache saves time, and never changes a result or holds a user's data."""

import pytest
from leagues import simulate_league
from polars.testing import assert_frame_equal

import truetalent as tt
from truetalent.api import result_cache
from truetalent.providers.downloads.store import get_store_path
from truetalent.stats.registry import STATS


@pytest.fixture
def directory(tmp_path, monkeypatch):
    monkeypatch.setenv("TRUETALENT_HOME", str(tmp_path / "home"))
    return result_cache.get_cache_directory()


@pytest.fixture
def calls():
    return []


@pytest.fixture
def load_counted(calls):
    @result_cache.cache_result
    def load_counted(*, season=1871, data=None):
        calls.append(season)
        return tt.load_stats.__wrapped__(season=season, data=data)

    return load_counted


def test_second_call_is_read_and_equal(directory, calls, load_counted):
    expected, actual, _ = load_counted(), load_counted(season=1871), load_counted(season=1872)
    assert calls == [1871, 1872]
    assert_frame_equal(actual.frame, expected.frame, check_exact=True)
    assert actual.format_text() == expected.format_text()


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:-9], lambda b: b[:99] + b"?" + b[100:]]
)
def test_damaged_entry_is_recomputed(directory, calls, load_counted, damage):
    expected = load_counted()
    [path] = directory.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert_frame_equal(load_counted().frame, expected.frame)
    load_counted()
    assert len(calls) == 2


def test_new_downloads_or_code_miss(directory, calls, load_counted, monkeypatch):
    load_counted()
    get_store_path().write_bytes(b"")
    load_counted()
    monkeypatch.setattr(result_cache, "_identify_code", lambda: "another version")
    load_counted()
    assert len(calls) == 3


def test_users_data_and_stats_bypass_it(directory, tmp_path, monkeypatch):
    simulate_league(0, 20)[0].write_csv(path := tmp_path / "lines.csv")
    tt.load_stats(data=str(path))
    monkeypatch.setitem(STATS, "batting", dict(STATS["batting"]))
    tt.register_stat("double_pct", lambda x: x.doubles / x.pa)
    assert "double_pct" in tt.load_stats(season=1871).frame
    assert not directory.exists()


def test_unwritable_home_only_costs_time(directory, calls, load_counted):
    directory.parent.write_text("a file in place of the directory")
    assert len(load_counted()) == len(load_counted()) > 0
    assert len(calls) == 2


def test_size_is_bounded_and_remove_empties_it(directory, load_counted, monkeypatch):
    load_counted()
    [path] = directory.iterdir()
    monkeypatch.setattr(result_cache, "SIZE_LIMIT", limit := 3 * path.stat().st_size)
    for season in range(1872, 1877):
        load_counted(season=season)
    assert not path.exists()
    assert 0 < sum(entry.stat().st_size for entry in directory.iterdir()) <= limit
    tt.download_data(remove=True)
    assert not directory.exists()
