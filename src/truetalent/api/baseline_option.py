"""The league that `baseline` names."""

from pathlib import Path

from truetalent.data.dataset import Dataset
from truetalent.providers.arguments import ColumnMap
from truetalent.providers.sources import Data, load_dataset


def load_baseline(
    baseline: Data, role: str | None, column: ColumnMap, encoding: str | None
) -> Dataset | None:
    """Return the league's lines, where "lahman" is the built-in database unless it is a file."""
    sources = baseline if isinstance(baseline, tuple | list) else [baseline]
    if baseline is None or not sources:
        return None
    if all(isinstance(s, str) and s.lower() == "lahman" and not Path(s).is_file() for s in sources):
        return load_dataset()
    return load_dataset(baseline, role=role, column=column, encoding=encoding)
