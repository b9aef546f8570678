"""The library neither changes nor depends on its host's settings, streams and directory."""

import io
import sys
from concurrent.futures import ThreadPoolExecutor

import matplotlib.style
import polars as pl
import pytest

import truetalent as tt
from truetalent.progress import track_progress

LINES = pl.DataFrame({"Name": ["A_1", "B", "C"], "AB": [90, 80, 70], "H": [30, 20, 15]})


@pytest.fixture(scope="module")
def result():
    return tt.estimate_talent(data=LINES, prior="30,90")


def test_chart_ignores_and_keeps_the_hosts_settings(result, tmp_path):
    paths = [tmp_path / f"{index}.svg" for index in range(5)]
    result.plot(paths[0])
    with matplotlib.style.context(["dark_background", {"text.usetex": True, "font.size": 30}]):
        expected = dict(dict.items(matplotlib.rcParams))
        with ThreadPoolExecutor(4) as executor:
            figures = list(executor.map(result.plot, paths[1:]))
        assert dict(dict.items(matplotlib.rcParams)) == expected
        figures[0].savefig(io.BytesIO(), format="png")
    assert len({path.read_bytes() for path in paths}) == 1


def test_input_stays_protected_after_chdir(tmp_path, monkeypatch):
    LINES.write_csv(tmp_path / "~name.csv")
    monkeypatch.chdir(tmp_path)
    result = tt.load_stats(data="~name.csv")
    result.write("~other.csv")
    monkeypatch.chdir(tmp_path.parent)
    with pytest.raises(tt.InputError, match="is an input"):
        result.write(tmp_path / "~name.csv")


@pytest.mark.parametrize("stream", [None, object()])
def test_progress_needs_no_stream(monkeypatch, stream):
    monkeypatch.setattr(sys, "stderr", stream)
    assert list(track_progress(range(9), "Steps")) == list(range(9))


def test_progress_bar_leaves_the_hosts_output_on_its_stream(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stdout", output := io.StringIO())
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    for step in track_progress(range(5), "Steps"):
        print(step)
    assert output.getvalue().split() == list("01234")
    assert "Steps" in terminal.getvalue()
