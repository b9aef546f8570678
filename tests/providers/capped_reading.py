"""Read runaway or mutated files in a process of its own, under caps on CPU time and memory.

    python capped_reading.py CASE [SEED [COUNT]]

Each input's outcome, CPU seconds and the peak megabytes so far are printed. A traceback, a
timeout or too much memory gives a nonzero exit status.
"""

import io
import json
import random
import re
import resource
import signal
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from itertools import islice
from pathlib import Path

import polars as pl
import xlsxwriter

from truetalent.errors import TrueTalentError
from truetalent.providers.downloads.plays import parse_plays
from truetalent.providers.downloads.refresh import _PARSE_ERRORS
from truetalent.providers.generic_table import read_table
from truetalent.providers.sources import load_dataset

# The timeout only detects hangs, so it is far above the 2 s that an input should take.
TIMEOUT_SECONDS, MEMORY_MEGABYTES = 10, 500
ROWS = [["Name", "Year", "AB", "H", "AVG"], ["A", 2024, 10, 3, 0.3], ["B", 2024, 8, 2, 0.25]]
SHEET = "xl/worksheets/sheet1.xml"
HTML = "<table>" + "".join("<tr>" + "".join(f"<td>{c}</td>" for c in r) for r in ROWS) + "</table>"
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
VALUES = ["", "-1", "0", "1e400", "9" * 30, "NaN", "XFD1048576", "A0", "e", "s", "b", "\\ud800"]
VALUES += ["null", "true", "[]", "{}", '{"a":[{}]}', '"', "<", "&#0;", "99999", "é"]
MARKUP = ["<table>", "</table>", "<tr>", "<td rowspan=9>", "<td colspan=99999>", "<sup>", "<!--"]
EVENT_FILE = """id,BBB202404010
info,visteam,AAA
info,hometeam,BBB
info,site,BBB01
info,date,2024/04/01
start,batt001,"Batter 1",0,1,8
start,pitc001,"Pitcher 1",0,0,1
start,pitc002,"Pitcher 2",1,0,1
play,1,0,batt001,12,BCFX,S7/L.1-2
sub,pitc003,"Pitcher 3",1,0,1
play,2,0,batt001,02,CSS,K
data,er,pitc002,0
"""


def build_workbook(edit=lambda name, markup: markup):
    source, output = io.BytesIO(), io.BytesIO()
    with xlsxwriter.Workbook(source, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        for index, row in enumerate(ROWS):
            sheet.write_row(index, 0, row)
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, edit(name, old.read(name).decode()))
    return output.getvalue()


def append_rows(rows, shared_string="A"):
    return build_workbook(
        lambda _, markup: markup.replace("</sheetData>", f"{rows}</sheetData>").replace(
            "<t>A</t>", f"<t>{shared_string}</t>"
        )
    )


def build_parquet(frame):
    frame.write_parquet(buffer := io.BytesIO())
    return buffer.getvalue()


def generate_runaway_inputs(_):
    cell = "<c><v>1</v></c>"
    for reference in ("CQ1048576", "XFD1048576", "cq1048576", "A1048576", "E190000", "BXX490"):
        yield append_rows(f'<row><c s="0" r="{reference}"><v>1</v></c></row>')
    yield append_rows(f'<row r="1048576">{cell * 90}</row>')
    yield append_rows(f"<row>{cell * 1900}</row>" + "<row/>" * 50_000 + f"<row>{cell}</row>")
    yield append_rows("<row/>" * 800_000)
    yield append_rows('<row><c t="s"><v>5</v></c></row>' * 50_000, "x" * 32_000)
    yield json.dumps([{f"key{index}": 1} for index in range(40_000)])
    yield json.dumps([{f"key{index % 1900}": 1} for index in range(40_000)])
    yield '[{"a":' * 50_000
    yield '[{"H":' + "9" * 100_000 + "}]"
    yield "<table><tr><td>" * 600 + HTML
    yield "<table><tr><td>" * 20_000 + HTML
    yield HTML * 2000
    yield HTML + "<table>" + "<tr><td rowspan=9999 colspan=200>1" * 10_000
    yield "<table><tr>" + "<td rowspan=9999>H" * 1900 + "<tr>" * 10_000
    yield "Name,AB,H" + "," * 1900 + "\n" * 50_000 + "A,9,3"
    yield "Name,AB,H,BB\nA,9,3,1\nName,IP,H,SO\nA,9,3,1\n" * 5000
    yield "Name,AB,H" + ",H" * 1900 + "\nA,9,3" + ",3" * 1900
    yield "Name,AB,H" + "".join(f",c{i}" for i in range(1900)) + "\nA,9,3" + ",3" * 1900
    yield build_parquet(pl.select(AB=pl.repeat(9, 4_000_000, dtype=pl.Int8), H=pl.lit(3, pl.Int8)))


def mutate_text(text, generator, insertions=()):
    """Replace, delete or repeat a few tokens, mostly values, so that the syntax often survives."""
    tokens = re.findall(r"[\w.]+|.", text, re.DOTALL)
    for _ in range(generator.randint(1, 3)):
        values = [index for index, token in enumerate(tokens) if re.search(r"\d|^\w$", token)]
        index = generator.choice(values if generator.random() < 0.7 else range(len(tokens)))
        tokens[index] = generator.choice(
            [*VALUES, *insertions, tokens[index] * 2, tokens[index - 1]]
        )
    return "".join(tokens)


def generate_workbooks(generator):
    while True:
        target = generator.choice([SHEET] * 4 + ["xl/sharedStrings.xml", "xl/workbook.xml"])
        yield build_workbook(
            lambda name, xml, target=target: mutate_text(xml, generator) if name == target else xml
        )


def generate_html(generator):
    while True:
        yield mutate_text(HTML, generator, MARKUP * 3)


def generate_json(generator):
    while True:
        yield mutate_text(json.dumps({"stats": [{"player": r} for r in RECORDS]}), generator)


def generate_event_files(generator):
    while True:
        yield mutate_text(EVENT_FILE, generator, [",", "\n", "play", "sub", "K+SB2", "(", "\0"])


def read_event_file(path):
    try:
        return f"{parse_plays(path.read_bytes()).height} plays"
    except (TrueTalentError, *_PARSE_ERRORS) as error:
        return str(error)


def read_file(path):
    try:
        outcome = f"{load_dataset(path).get_table('batting').height} lines"
    except TrueTalentError as error:
        outcome = str(error)
    if "exceeds the limit" not in outcome:
        with suppress(TrueTalentError):
            assert read_table(path, required=["H"]).frame.height
    return outcome


CASES = {
    "runaway": (generate_runaway_inputs, read_file),
    "workbook": (generate_workbooks, read_file),
    "html": (generate_html, read_file),
    "json": (generate_json, read_file),
    "retrosheet": (generate_event_files, read_event_file),
}


def run_case(case, seed=0, count=60):
    # Address space far exceeds resident memory. This cap only protects the machine.
    resource.setrlimit(resource.RLIMIT_DATA, (4 * 2**30, 4 * 2**30))
    generate_inputs, read_input = CASES[case]
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "input"
        for index, content in enumerate(
            islice(generate_inputs(random.Random(int(seed))), int(count))
        ):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
            print(index, f"{path.stat().st_size:,} bytes:", end=" ", flush=True)
            signal.setitimer(signal.ITIMER_PROF, TIMEOUT_SECONDS)
            start = time.process_time()
            outcome = read_input(path)
            status = Path("/proc/self/status").read_text()
            megabytes = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) // 1024
            print(f"{time.process_time() - start:.1f} s, {megabytes} MB, {outcome[:90]!a}")
            assert megabytes < MEMORY_MEGABYTES


if __name__ == "__main__":
    run_case(*sys.argv[1:])
