"""Run the examples of the README and the docs, and check their links."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from truetalent.cli.main import program
from truetalent.stats.registry import STATS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def list_examples(page):
    """Return the page's Python blocks as code, and its `truetalent` commands as arguments."""
    examples = []
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            examples.append(compile(code, page.name, "exec"))
            continue
        commands = re.findall(r"(?m)(?:^|\.venv/bin/)truetalent (.*)", code.replace("\\\n", " "))
        examples += [shlex.split(command, comments=True) for command in commands]
    return examples


@pytest.mark.parametrize("page", list(filter(list_examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs" / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    for role, stats in STATS.items():
        # An example may register a stat.
        monkeypatch.setitem(STATS, role, dict(stats))
    namespace = {}
    for example in list_examples(page):
        if isinstance(example, list):
            result = CliRunner().invoke(program, example, catch_exceptions=False)
            assert result.exit_code == 0, result.output
        else:
            exec(example, namespace)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
