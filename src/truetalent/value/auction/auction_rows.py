"""Both roles' drafts as one row per player, with dollars and their intervals."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import polars as pl

from truetalent.arrays import BoolArray, FloatArray
from truetalent.data.dataset import Dataset
from truetalent.data.lines import sum_recorded_rows
from truetalent.data.schema import EXTERNAL_IDENTIFIERS, IDENTITY_COLUMNS
from truetalent.projection.projected_lines import Projection
from truetalent.stats.columns import build_column, read_input
from truetalent.value.auction.eligibility import add_eligibility
from truetalent.value.auction.league_rules import FantasyLeague
from truetalent.value.auction.pricing import RoleDraft, draft_role, sum_counts

TIME_COLUMNS = {"batting": "pa", "pitching": "ip"}
# Draws dominate the run time. The best players, up to this multiple of the slots, get the first
# count of draws, and the others the second.
_NEAR_SHARE, _DRAWS = 1.25, (400, 40)


@dataclass(frozen=True)
class _RolePrices:
    """A role's `lines` and their `draft`, on which the league spends `dollars`.

    `is_second_role` flags the lines that add to a two-way player's price without taking a slot.
    """

    projection: Projection
    lines: pl.DataFrame
    draft: RoleDraft
    is_second_role: BoolArray
    dollars: float

    @cached_property
    def rate(self) -> float:
        """Dollars per unit of score, which is 0 if no drafted player has a surplus."""
        total = self.draft.surplus[self.draft.is_drafted | self.is_second_role].sum()
        return float((self.dollars - self.draft.is_drafted.sum()) / total) if total > 0 else 0.0

    def tabulate(self, league: FantasyLeague) -> pl.DataFrame:
        """Return the dollars and the projected categories of each candidate."""
        role, draft = self.projection.role, self.draft
        is_paid = draft.is_drafted | self.is_second_role
        minimum = 1 if self.rate else self.dollars / draft.is_drafted.sum()
        surplus = np.where(is_paid, draft.surplus, draft.surplus.clip(max=0))
        columns: dict[str, FloatArray | pl.Expr] = {}
        for category, scores in zip(league.list_categories(role), draft.scores, strict=True):
            name = league.get_column_name(category)
            columns[f"{name}_dollars"] = self.rate * (scores - scores[draft.is_drafted].mean())
            columns[name] = (
                pl.col(category.name) if category.stat else build_column(category.read_count)
            )
        columns[TIME_COLUMNS[role]] = pl.col("playing_time") / (1 if role == "batting" else 3)
        return self.lines.select(
            *(*IDENTITY_COLUMNS, "age", *EXTERNAL_IDENTIFIERS, "positions", "is_candidate"),
            role=pl.lit(role),
            slot=np.array([*league.slots[role], ""])[draft.slot_indexes],
            dollars=minimum * draft.is_drafted + self.rate * surplus,
            points=draft.scores.sum(axis=0),
            is_paid=is_paid,
            **columns,
        )

    def draw_changes(
        self, player_ids: pl.Series, draw_count: int, generator: np.random.Generator
    ) -> FloatArray:
        """Return the players' dollars in drawn seasons less those projected (draws by players)."""
        changes = np.zeros((draw_count, len(player_ids)))
        lookup = {player_id: index for index, player_id in enumerate(self.lines["player_id"])}
        indexes = np.array([lookup.get(player_id, -1) for player_id in player_ids], np.intp)
        if (is_present := indexes >= 0).any():
            selected = self.projection.select_rows(indexes[is_present])
            draws = selected.draw_lines(draw_count, generator)
            for weights in self.draft.weights:
                drawn = sum_counts(weights, lambda name: np.nan_to_num(draws[name]))
                expected = sum_counts(weights, partial(read_input, selected.lines))
                changes[:, is_present] += self.rate * (drawn - expected)
        return changes


def _price_roles(
    dataset: Dataset, projections: Sequence[Projection], league: FantasyLeague, codes: Sequence[str]
) -> Iterator[_RolePrices]:
    """Draft each role. A two-way player takes one slot, a batter's if he is worth one."""
    taken: list[str] = []
    for projection in projections:
        role, lines = projection.role, add_eligibility(dataset, projection, codes)
        is_candidate, is_taken = lines["is_candidate"], lines["player_id"].is_in(taken)
        draft = draft_role(lines, role, league, (is_candidate & ~is_taken).to_numpy())
        is_second_role = (is_candidate & is_taken).to_numpy() & (draft.surplus > 0)
        taken += lines["player_id"].filter(draft.is_drafted).to_list()
        yield _RolePrices(projection, lines, draft, is_second_role, league.dollars[role])


def _merge_roles(rows: pl.DataFrame) -> pl.DataFrame:
    """Keep a player's paid lines, else his best one, and sum them. The best player comes first."""
    rows = (
        rows.filter("is_candidate")
        .with_columns(pl.col("slot").replace("", None))
        .sort(pl.col("slot").is_null(), -pl.col("dollars"), "player_id", maintain_order=True)
        .with_columns(is_counted=pl.col("is_paid") | pl.col("player_id").is_first_distinct())
    )
    sums = ["dollars", "points", *(name for name in rows.columns if name.endswith("_dollars"))]
    return rows.group_by("player_id", maintain_order=True).agg(
        pl.exclude("positions", *sums).first(ignore_nulls=True),
        *(sum_recorded_rows(pl.col(name).filter("is_counted")) for name in sums),
        pl.col("positions").explode(empty_as_null=False),
        counted_roles=pl.col("role").filter("is_counted"),
    )


def _add_bounds(
    rows: pl.DataFrame, prices: Sequence[_RolePrices], interval: float, seed: int
) -> pl.DataFrame:
    """Add the quantiles of what each player's drawn seasons earn at the league's prices."""
    generator, parts = np.random.default_rng(seed), []
    is_near = pl.row_index() < _NEAR_SHARE * pl.col("slot").count()
    for part, draw_count in zip((rows.filter(is_near), rows.filter(~is_near)), _DRAWS, strict=True):
        changes = np.zeros((draw_count, part.height))
        for item in prices:
            is_counted = part["counted_roles"].list.contains(item.projection.role)
            player_ids = part["player_id"].filter(is_counted)
            changes[:, is_counted.to_numpy()] += item.draw_changes(
                player_ids, draw_count, generator
            )
        tails = [0.5 - interval / 2, 0.5 + interval / 2]
        lower, upper = np.quantile(changes, tails, axis=0, method="weibull")
        parts.append(
            part.with_columns(
                dollars_lower=part["dollars"] + lower.clip(max=0),
                dollars_upper=part["dollars"] + upper.clip(min=0),
            )
        )
    return pl.concat(parts)


def price_players(
    dataset: Dataset,
    projections: Sequence[Projection],
    league: FantasyLeague,
    codes: Sequence[str],
    interval: float,
    seed: int,
) -> pl.DataFrame:
    """Return each player's `dollars`, bounds, `slot`, `positions` and categories.

    `projections` has one projection for each role with slots, batting first. `codes` limit the
    draft to the players of those leagues, such as AL.
    """
    prices = list(_price_roles(dataset, projections, league, codes))
    rows = _merge_roles(pl.concat((item.tabulate(league) for item in prices), how="diagonal"))
    categories = pl.sum_horizontal(0, pl.col("^.+_dollars$"))
    rows = rows.with_columns(position_dollars=pl.col("dollars") - categories)
    return _add_bounds(rows, prices, interval, seed)
