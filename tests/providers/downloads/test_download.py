"""`download_data` against a loopback server."""

import errno
import pickle
from pathlib import Path

import pytest
from download_sources import BOX_PATH, BOX_SCORE, HEADER, PLAYS_PATH, build_archive
from filelock import FileLock

import truetalent as tt
from truetalent.data.player_index import find_player
from truetalent.providers.downloads import archives, http_client, refresh
from truetalent.providers.downloads.store import get_store_path

REVISED_BOX = build_archive({"2026.EBA": HEADER + BOX_SCORE.replace("0,1,1,3,1", "0,1,1,4,1")})


def get_row(table_name, **values):
    return tt.load_dataset().get_table(table_name).filter(**values).row(0, named=True)


def test_download_extends_the_database_until_removed(server):
    result = tt.download_data()
    assert "copyrighted by Retrosheet" in result.notes[0]
    assert pickle.loads(pickle.dumps(result)).plot().axes
    row = tt.load_stats(player="900001").to_polars().row(0, named=True)
    expected = {"player_id": "battete01", "season": 2026, "age": 24, "position": "CF", "pa": 4}
    expected |= {"fangraphs_id": "90001", "gb_pct": 1 / 2, "swstr_pct": 2 / 11}
    assert {name: row[name] for name in expected} == expected
    assert find_player(tt.load_dataset(), "mlbam:900002") == "battt002"
    pitcher = get_row("pitching", player_id="pitct002")
    assert [pitcher[name] for name in ("team", "l", "gs", "gf", "gidp")] == ["LAA", 1, 1, 0, 1]
    assert get_row("teams", season=2026, team="SEA")["road_wins"] == 1
    assert get_row("fielding", player_id="battete01")["position"] == "OF"
    assert pickle.loads(pickle.dumps(tt.load_dataset())).list_seasons()[-1] == 2026
    tt.download_data(remove=True)
    assert list(get_store_path().parent.iterdir()) == []
    assert not {"mlbam_id", "gb_pct", "pitch_count"} & {*tt.load_stats().to_polars().columns}


def test_second_run_requests_only_changes(server):
    tt.download_data()
    server.statuses.clear()
    server.files[BOX_PATH] = REVISED_BOX
    statuses = tt.download_data().to_polars()["status"].to_list()
    assert statuses == ["unchanged", "downloaded", "unchanged"]
    assert (server.statuses.count(200), server.statuses.count(304)) == (1, 17)
    assert get_row("batting", player_id="battete01")["ab"] == 4


def send_nothing(handler):
    handler.rfile.read(1)


def send_part(handler):
    handler.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 100\r\n\r\nPK")


FAILURES = {
    "timeout": send_nothing,
    "status 403": 403,
    "status 404": 404,
    "status 500": 500,
    "web page": b"\n<!DOCTYPE html>",
    "is truncated": send_part,
    "not a zip file": REVISED_BOX[:-40],
    "exceeds 5,000": bytes(6000),
    "files exceed": build_archive({"2026ANA.EVA": 6000 * "0"}),
    "it has no plays": build_archive({"../2026ANA.EVA": HEADER}),
    "2026 have no plays": build_archive({"2026ANA.EVA": "text"}),
}


@pytest.mark.parametrize("message", FAILURES)
def test_failure_keeps_earlier_data(server, monkeypatch, message):
    tt.download_data()
    content = get_store_path().read_bytes()
    if message == "timeout":
        monkeypatch.setattr(http_client, "TIMEOUT_SECONDS", 0.2)
    monkeypatch.setattr(http_client, "MAXIMUM_BYTES", 5000)
    monkeypatch.setattr(archives, "_MAXIMUM_SEASON_BYTES", 5000)
    server.files |= {PLAYS_PATH: FAILURES[message], BOX_PATH: REVISED_BOX}
    with pytest.raises(tt.InputError, match=message):
        tt.download_data()
    assert get_store_path().read_bytes() == content


@pytest.mark.parametrize(
    ("owner", "name", "error", "expected"),
    [
        (Path, "write_bytes", OSError(errno.ENOSPC, "No space left"), tt.InputError),
        (refresh, "parse_season", KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_local_failure_keeps_earlier_data(server, monkeypatch, owner, name, error, expected):
    def raise_error(*arguments):
        raise error

    tt.download_data()
    server.files[BOX_PATH] = REVISED_BOX
    with monkeypatch.context() as patch:
        patch.setattr(owner, name, raise_error)
        with pytest.raises(expected):
            tt.download_data()
    assert "downloaded" in tt.download_data().to_polars()["status"]


def test_concurrent_download_is_refused(server):
    with FileLock(get_store_path().with_suffix(".lock")):  # noqa: SIM117
        with pytest.raises(tt.InputError, match="Another download"):
            tt.download_data()


def test_corrupt_store_is_ignored_and_replaced(server):
    get_store_path().write_bytes(b"text")
    assert "corrupt" in tt.load_dataset().notes[0]
    tt.download_data()
    assert tt.load_dataset().list_seasons()[-1] == 2026


@pytest.mark.parametrize("options", [{"season": 1999}, {"season": 2026, "remove": True}])
def test_invalid_options_make_no_request(server, options):
    with pytest.raises(tt.InputError, match="`season`"):
        tt.download_data(**options)
    assert server.statuses == []
