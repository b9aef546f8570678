"""Conventions of the source as a whole."""

import ast
import re
from collections import Counter
from pathlib import Path

PATHS = sorted((Path(__file__).parents[1] / "src" / "truetalent").rglob("[a-z]*.py"))


def list_repeated(names):
    return [name for name, count in Counter(names).items() if count > 1]


def test_modules_and_types_have_distinct_names():
    nodes = [node for path in PATHS for node in ast.parse(path.read_text(encoding="utf-8")).body]
    types = [node.name for node in nodes if isinstance(node, ast.ClassDef)]
    types += [node.name.id for node in nodes if isinstance(node, ast.TypeAlias)]
    assert list_repeated(path.name for path in PATHS) == list_repeated(types) == []


def test_only_the_command_line_names_flags():
    sources = {p.name: p.read_text(encoding="utf-8") for p in PATHS if p.parent.name != "cli"}
    # The rebuild of the fitted parameters is a command line of its own.
    del sources["rebuild.py"]
    assert [name for name, text in sources.items() if re.search(r"[\s\"']--[a-z]", text)] == []
