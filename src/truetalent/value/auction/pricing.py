"""One role's draft: who fills the slots, each slot's replacement level, and the price of a score.

A score is linear in a line's counts, so the same prices value projected and drawn lines.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import polars as pl
import scipy

from truetalent.arrays import BoolArray, FloatArray, IntArray
from truetalent.errors import InputError, InsufficientDataError
from truetalent.inference.gradient import differentiate_named
from truetalent.roles import COUNTS, PLAYER_NOUNS
from truetalent.stats.columns import read_input
from truetalent.stats.formulas import list_inputs
from truetalent.value.auction.eligibility import match_slot
from truetalent.value.auction.league_rules import Category, FantasyLeague

type CountReader = Callable[[str], FloatArray]
# Count -> score per unit.
type CountWeights = Mapping[str, float]


def sum_counts(weights: CountWeights, get_count: CountReader) -> FloatArray:
    """Return the score of the lines that `get_count` reads."""
    return np.asarray(sum(weight * get_count(name) for name, weight in weights.items()))


@dataclass(frozen=True)
class RoleDraft:
    """Each line's slot index (-1 if undrafted), its `scores` by category, and its `surplus`.

    `weights` turn counts into each category's score. `levels` are the slots' replacement scores.
    """

    slot_indexes: IntArray
    weights: Sequence[CountWeights]
    scores: FloatArray
    levels: FloatArray
    surplus: FloatArray

    @property
    def is_drafted(self) -> BoolArray:
        """Whether each line fills a slot."""
        return self.slot_indexes >= 0


def _weigh_counts(
    category: Category, get_input: CountReader, pool: BoolArray, *, is_points: bool
) -> CountWeights:
    """Return the category's points, or z-score in `pool`, per count.

    A rate is linearized at the pool's totals, which for AVG gives H - AB * the pool's average.
    """
    inputs = list_inputs(category.evaluate)
    means = {name: get_input(name)[pool].mean() for name in inputs}
    counts = [name for name in inputs if name in COUNTS[category.role]]
    slopes = {n: float(s) for n, s in differentiate_named(category.evaluate, means, counts).items()}
    if not np.isfinite(values := sum_counts(slopes, get_input)).all():
        raise InsufficientDataError(
            f"The data does not record {category.role} {category.label}. "
            f"Omit it from `{'points' if is_points else 'categories'}`."
        )
    # A pool of one has no spread of its own.
    scale = 1 if is_points else values[pool].std() or values.std() or 1
    return {name: category.weight * slope / scale for name, slope in slopes.items()}


def _assign_slots(order: IntArray, is_eligible: BoolArray, counts: IntArray) -> IntArray:
    """Return each line's slot in the best draft of the lines in `order`, which is best first.

    The sets of players who can fill the slots form a matroid, so only their order matters.
    """
    # No slot takes a player who has as many better candidates as there are slots in all.
    is_needed = is_eligible[order] & (is_eligible[order].cumsum(axis=0) <= counts.sum())
    order, slots = order[is_needed.any(axis=1)], np.repeat(np.arange(len(counts)), counts)
    is_allowed = is_eligible[order][:, slots]
    costs = np.where(is_allowed, np.arange(len(order))[:, None], len(order) ** 2)
    rows, columns = scipy.optimize.linear_sum_assignment(costs)
    indexes = np.full(len(is_eligible), -1)
    indexes[order[rows]] = np.where(is_allowed[rows, columns], slots[columns], -1)
    return indexes


def _check_candidates(role: str, slots: Mapping[str, int], is_eligible: BoolArray) -> None:
    groups = {
        slot: (count, is_eligible[:, i].sum()) for i, (slot, count) in enumerate(slots.items())
    }
    groups[role] = sum(slots.values()), is_eligible.any(axis=1).sum()
    for name, (count, candidate_count) in groups.items():
        if candidate_count < count:
            raise InputError(
                f"The league has {count:,} {name} slots, but {candidate_count:,} "
                f"{PLAYER_NOUNS[role]} are eligible. Reduce `roster` or `teams`."
            )


def _find_levels(totals: FloatArray, slot_indexes: IntArray, is_eligible: BoolArray) -> FloatArray:
    """Return the score of the player who would go undrafted if each slot had one opening fewer.

    That is its worst player, or the one whom a multi-position player displaces in another slot.
    """
    members = [slot_indexes == index for index in range(is_eligible.shape[1])]
    levels = np.array([totals[is_member].min() for is_member in members])
    can_move = np.array([is_eligible[is_member].any(axis=0) for is_member in members])
    for _ in members:
        levels = np.where(can_move, levels, np.inf).min(axis=1)
    return levels


def draft_role(
    lines: pl.DataFrame, role: str, league: FantasyLeague, is_available: BoolArray
) -> RoleDraft:
    """Fill the role's slots from the available `lines`, which have `positions`.

    Z-scores depend on the drafted pool, so both are recomputed until a pool repeats.
    """
    slots, get_input = league.slots[role], cache(partial(read_input, lines))
    is_eligible = lines.select(**{slot: match_slot(slot) for slot in slots}).to_numpy()
    _check_candidates(role, slots, is_eligible[is_available])
    categories = league.list_categories(role)
    counts, time = np.array([*slots.values()]), get_input("playing_time")
    pool, previous_pools = is_available, set()
    while pool.tobytes() not in previous_pools:
        previous_pools.add(pool.tobytes())
        weights = [
            _weigh_counts(c, get_input, pool, is_points=league.is_points) for c in categories
        ]
        scores = np.reshape([sum_counts(item, get_input) for item in weights], (-1, lines.height))
        totals = scores.sum(axis=0)
        order = np.lexsort((-time, -totals))
        slot_indexes = _assign_slots(order[is_available[order]], is_eligible, counts)
        pool = slot_indexes >= 0
        if pool.sum() < counts.sum():
            is_open = np.bincount(slot_indexes[pool], minlength=len(counts)) < counts
            raise InputError(
                f"Too few {PLAYER_NOUNS[role]} remain for {[*slots][is_open.argmax()]} once the "
                "other slots are filled. Reduce `roster` or `teams`."
            )
    levels = _find_levels(totals, slot_indexes, is_eligible)
    # A player without any slot is at best the equal of the last one drafted.
    unplaced = np.maximum(totals, levels.max())[:, None]
    surplus = totals - np.where(is_eligible, levels, unplaced).min(axis=1)
    return RoleDraft(slot_indexes, weights, scores, levels, surplus)
