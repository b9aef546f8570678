"""Confirmation of recognized columns by their values, under the rules of `rules.toml`.

One set of relations chooses between competing columns, detects scoring conventions, derives absent
counts and refuses impossible rows and shifted tables.
"""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files

import polars as pl

from truetalent.providers.parsing.source_table import SourceTable, describe_rows
from truetalent.roles import COUNTS, get_count_label

RULES = tomllib.loads(files(__package__).joinpath("rules.toml").read_text(encoding="utf-8"))
_FIELD = re.compile(r"([a-z_]+)(\??)")
# Printed rates are rounded, so the sides of an equation may differ by this much.
_ABSOLUTE_TOLERANCE, _RELATIVE_TOLERANCE = 0.6, 0.04
# Lahman has impossible rows in early seasons, and a few later.
_LAST_EARLY_SEASON, _HISTORICAL_FAULT_SHARE = 1948, 0.005
_LEFT, _RIGHT = pl.col("left"), pl.col("right")


@dataclass(frozen=True)
class Relation:
    """`left` = `right` or `left` <= `right`, as SQL over a table's fields."""

    left: str
    operator: str
    right: str

    def list_fields(self, *, include_optional: bool = True) -> list[str]:
        """Return the fields that either side reads."""
        terms = _FIELD.findall(f"{self.left} {self.right}")
        return [name for name, is_optional in terms if include_optional or not is_optional]

    def compare_sides(self, values: pl.DataFrame) -> pl.DataFrame:
        """Return `left`, `right`, `misfit` (0 to 1) and `is_violated`, null where untestable."""
        sides = values.select(
            left=_compile_formula(self.left, values), right=_compile_formula(self.right, values)
        )
        if self.operator == "<=":
            is_violated: pl.Expr = pl.when(_LEFT > 0).then(_LEFT > _RIGHT)
            return sides.with_columns(is_violated=is_violated, misfit=is_violated.cast(pl.Float64))
        # A rate of 0 may be a placeholder.
        gap = pl.when(_RIGHT > 0).then((_LEFT - _RIGHT).abs())
        is_violated = gap > _ABSOLUTE_TOLERANCE + _RELATIVE_TOLERANCE * _RIGHT
        return sides.with_columns(is_violated=is_violated, misfit=gap / (_LEFT + _RIGHT + 1))


def _parse_relation(text: str) -> Relation:
    return Relation(*re.split(" (<?=) ", text))


def _list_relations(role: str, *kinds: str) -> list[Relation]:
    return [_parse_relation(text) for kind in kinds for text in RULES[role][kind]]


def _compile_formula(formula: str, values: pl.DataFrame) -> pl.Expr:
    def compile_field(match: re.Match[str]) -> str:
        column = f"CAST({f'"{match[1]}"' if match[1] in values else 'NULL'} AS DOUBLE)"
        return f"COALESCE({column}, 0)" if match[2] else column

    return pl.sql_expr(_FIELD.sub(compile_field, formula))


def _describe_formula(formula: str, labels: Mapping[str, str]) -> str:
    """Return `formula` in the file's headers, without the optional terms that it lacks."""
    terms = [term for term in formula.split(" + ") if term[-1] != "?" or term[:-1] in labels]
    text = _FIELD.sub(lambda match: labels[match[1]], " + ".join(terms))
    return text.replace(" * ", " × ")


def _label_fields(
    table: SourceTable, layout: Mapping[str, int], values: pl.DataFrame
) -> dict[str, str]:
    headers = {field: table.headers[index] for field, index in layout.items()} | {"outs": "outs"}
    return {field: headers.get(field, get_count_label(field)) for field in values.columns}


def measure_misfit(values: pl.DataFrame, role: str, field: str) -> tuple[float, bool]:
    """Return how badly `field` fits the other `values`, and whether they rule it out."""
    misfit, is_contradicted = 0.0, False
    for relation in _list_relations(role, "bounds", "identities", "definitions", "hints"):
        required = relation.list_fields(include_optional=False)
        if field in relation.list_fields() and {*required} <= {*values.columns}:
            share = relation.compare_sides(values).select(pl.mean("misfit")).item() or 0
            misfit += share
            is_contradicted |= relation.operator == "<=" and share > 0.25
    return misfit, is_contradicted


def apply_conventions(values: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Convert the fields that follow another scoring convention; return a note for each."""
    notes = []
    for convention in RULES["conventions"]:
        field, evidence = convention["field"], _parse_relation(convention["evidence"])
        if field not in values:
            continue
        value = pl.coalesce(_compile_formula(convention["value"], values), field)
        converted = values.with_columns(value.cast(values[field].dtype).alias(field))
        is_changed = converted[field] != values[field]
        before, after = (
            evidence.compare_sides(frame.filter(is_changed))["misfit"].sum()
            for frame in (values, converted)
        )
        if 4 * after < before:
            values = converted
            notes.append(convention["note"])
    return values, notes


def derive_counts(
    table: SourceTable, layout: Mapping[str, int], values: pl.DataFrame, role: str
) -> tuple[pl.DataFrame, dict[str, str]]:
    """Add the absent counts that other fields determine; return each one's formula."""
    formulas = {}
    for relation in _list_relations(role, "identities", "definitions"):
        name, *inputs = relation.list_fields(include_optional=False)
        if relation.left not in COUNTS[role] or not {*inputs} <= {*values.columns}:
            continue
        derived = relation.compare_sides(values)["right"]
        if name in values and values[name].count():
            # PA is the one count that every line needs.
            if name == "pa":
                values = values.with_columns(values[name].fill_null(derived.cast(pl.Int64)))
            continue
        if not derived.count():
            continue
        formula = _describe_formula(relation.right, _label_fields(table, layout, values))
        index = next((layout[field] for field in inputs if field in layout), 0)
        if inputs[0].endswith(("_avg", "_pct")):
            table.parse_numbers(index)
        is_invalid = ~derived.is_between(-1, 10**13)
        table.check_cells(index, is_invalid, f"puts {formula} out of range. Correct the cell")
        values = values.with_columns(derived.round().clip(0).cast(pl.Int64).alias(name))
        formulas[name] = f"round({formula})" if "*" in relation.right else formula
    return values, formulas


def check_relations(
    table: SourceTable,
    layout: Mapping[str, int],
    values: pl.DataFrame,
    role: str,
    seasons: pl.Series | None,
) -> tuple[list[str], list[str]]:
    """Raise at a shifted table or an impossible line; return the log and the notes.

    `seasons` is given for a historical database, whose early or rare faults are only logged.
    """
    labels, notes = _label_fields(table, layout, values), []
    is_kept = pl.repeat(False, values.height, eager=True)
    for kind in ("identities", "bounds", "definitions"):
        for relation in _list_relations(role, kind):
            if not {*relation.list_fields(include_optional=kind != "bounds")} <= {*values.columns}:
                continue
            sides = relation.compare_sides(values)
            if not (is_violated := sides["is_violated"]).any():
                continue
            is_fault = kind == "bounds" or 2 * is_violated.sum() > is_violated.count()
            if kind == "bounds" and seasons is not None and relation != Relation("h", "<=", "ab"):
                late_count = (is_violated & (seasons > _LAST_EARLY_SEASON)).sum()
                is_fault = late_count > _HISTORICAL_FAULT_SHARE * values.height
            if not is_fault:
                is_kept |= is_violated.fill_null(False) & (kind != "definitions")
                continue
            row = is_violated.arg_true()[0]
            terms = {field: f"{label} {values[field][row] or 0}" for field, label in labels.items()}
            left, right = (
                _describe_formula(side, terms if kind == "bounds" else labels)
                for side in (relation.left, relation.right)
            )
            if kind == "definitions":
                notes.append(f"In most rows of {table.source}, {left} differs from {right}.")
                continue
            problem = f"is impossible: {left} exceeds {right}. Correct the row"
            if kind == "identities":
                problem = (
                    f"contradicts the row, as in most rows: {left} is {sides[row, 0]:.0f}, but "
                    f"{right} is {sides[row, 1]:.0f}. Check that the header lines up with the cells"
                )
            indexes = (layout[field] for field in relation.list_fields() if field in layout)
            table.check_cells(next(indexes, 0), is_violated, problem)
    kept = table.row_numbers.filter(is_kept)
    return [f"Kept {describe_rows(kept)}: counts disagree."] if len(kept) else [], notes
