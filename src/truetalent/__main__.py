"""`python -m truetalent`."""

from truetalent.cli.main import run_program

run_program()
