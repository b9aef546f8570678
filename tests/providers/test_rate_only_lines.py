import numpy as np
import polars as pl
import pytest

import truetalent as tt
from truetalent.providers.rate_only_lines import approximate_counts


@pytest.mark.parametrize(
    ("time", "header", "stat", "mean"),
    [("IP", "K%", "k_pct", 0.22), ("IP", "WHIP", "whip", 1.3), ("BF", "ERA", "era", 4.0)],
)
def test_rate_alone_gives_talent(time, header, stat, mean):
    rates = mean * np.linspace(0.7, 1.3, 40)
    frame = pl.DataFrame({"ID": range(40), time: 600 if time == "BF" else 150, header: rates})
    for stat_names in ([stat], []):
        dataset = approximate_counts(tt.load_dataset(frame), stat_names)
        result = tt.estimate_talent(data=dataset, stat=stat_names or None)
        rows = result.to_polars().sort("observed")
        assert rows["observed"].to_numpy() == pytest.approx(rates, rel=0.015)
        assert rows["estimate"].std() < rows["observed"].std()
        assert "approximated" in " ".join(result.notes)


def test_rate_that_is_not_requested_adds_no_count():
    dataset = tt.load_dataset(pl.DataFrame({"Name": "A", "IP": 60, "SO": 50, "WHIP": 1.2}))
    assert approximate_counts(dataset, []) is approximate_counts(dataset, ["era"]) is dataset
