import json
import zipfile

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from leagues import simulate_league
from polars.testing import assert_frame_equal
from rich.cells import cell_len

import truetalent as tt
from truetalent.presentation.text_table import format_value

HOSTILE_NAMES = [
    "=1+1",
    "{=SUM(A1)}",
    "@cmd",
    "+x",
    "<script>x</script>",
    "\x1b[2J$a$ [b]",
    "大谷翔平" * 9,
]


def build_named_lines(names):
    return simulate_league(0, len(names))[0].with_columns(name=pl.Series(names))


@pytest.mark.parametrize(
    ("value", "notation", "expected"),
    [
        (0.3124, "average", ".312"),
        (-0.02, "average", "-.020"),
        (1.05, "average", "1.050"),
        (542, "innings", "180.2"),
        (-0.01, "tenths", "0.0"),
        (None, "percent", "-"),
    ],
)
def test_notation(value, notation, expected):
    assert format_value(value, notation) == expected


def test_users_text_stays_text(tmp_path):
    result = tt.estimate_talent(data=build_named_lines(HOSTILE_NAMES))
    for name in ("out.csv", "out.xlsx", "out.json"):
        result.write(tmp_path / name)
    assert not pl.read_csv(tmp_path / "out.csv")["name"].str.contains("^[=+@]").any()
    with zipfile.ZipFile(tmp_path / "out.xlsx") as workbook:
        assert b"<f" not in workbook.read("xl/worksheets/sheet1.xml")
    assert "=1+1" in [row["name"] for row in json.loads((tmp_path / "out.json").read_bytes())]
    assert "\x1b" not in result.format_text()
    assert max(map(cell_len, result.format_text().split("\n"))) <= 80
    assert "<script>" not in result._repr_html_()
    result.plot(tmp_path / "out.svg")
    assert "<script>" not in (tmp_path / "out.svg").read_text(encoding="utf-8")


@settings(max_examples=8)
@pytest.mark.parametrize("extension", ["csv", "json", "xlsx", "parquet"])
@given(
    names=st.lists(
        st.from_regex(r'[=+@]?[A-Zé][a-zñ"]{2,6} [A-Z][a-z]{2,6}[1-9]', fullmatch=True),
        min_size=2,
        max_size=6,
    )
)
def test_exports_round_trip(tmp_path_factory, extension, names):
    path = tmp_path_factory.mktemp("export") / f"stats.{extension}"
    expected = tt.load_stats(data=build_named_lines(names))
    expected.write(path)
    assert_frame_equal(tt.load_stats(data=path).to_polars(), expected.to_polars())


def test_input_is_never_overwritten(tmp_path):
    source = tmp_path / "lines.csv"
    simulate_league(0, 5)[0].write_csv(source)
    content = source.read_bytes()
    (tmp_path / "link.csv").symlink_to(source)
    for path in (source, tmp_path / "link.csv"):
        with pytest.raises(tt.InputError, match="is an input"):
            tt.load_stats(data=source).write(path)
    with pytest.raises(tt.InputError, match="is an input"):
        tt.estimate_talent(data=source, save_prior=source)
    assert source.read_bytes() == content


@pytest.mark.parametrize("extension", ["png", "svg", "pdf"])
def test_charts_are_reproducible(tmp_path, extension):
    result = tt.estimate_team_talent(season=2013)
    paths = [tmp_path / f"{name}.{extension}" for name in ("first", "second")]
    for path in paths:
        result.plot(path)
    assert paths[0].read_bytes() == paths[1].read_bytes()
