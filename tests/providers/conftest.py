from textwrap import dedent

import pytest

from truetalent.data.lines import merge_stints, select_stints
from truetalent.providers.sources import load_dataset


@pytest.fixture
def write_file(tmp_path):
    def write_content(content, name="lines.csv"):
        path = tmp_path / name
        path.write_bytes(dedent(content).encode() if isinstance(content, str) else content)
        return path

    return write_content


@pytest.fixture
def read_lines(write_file):
    """Return a function from a file's content to its lines, with stints merged."""

    def read_content(content, table_name="batting", **options):
        dataset = load_dataset(write_file(content), **options)
        return merge_stints(select_stints(dataset, table_name), table_name)

    return read_content
