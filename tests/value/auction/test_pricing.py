from itertools import permutations

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from truetalent.errors import InputError
from truetalent.value.auction.league_rules import SLOTS, define_league
from truetalent.value.auction.pricing import draft_role


def draft_batters(roster, positions, *, categories=None, points=None, **counts):
    league = define_league(1, 100, None, roster, categories, points)
    lines = pl.DataFrame(counts).with_columns(
        positions=pl.Series([text.split("/") for text in positions]), playing_time=1.0
    )
    return draft_role(lines, "batting", league, np.ones(lines.height, bool))


def test_multi_position_player_links_two_replacement_levels():
    # With one 2B slot fewer, the 2B/SS moves to SS and displaces the shortstop with 12.
    positions = ["2B/SS", "SS", "2B", "C", "C"]
    draft = draft_batters("C=1,2B=1,SS=1", positions, points="hr=1", hr=[30, 12, 10, 8, 5])
    assert draft.slot_indexes.tolist() == [1, 2, -1, 0, -1]
    assert draft.levels.tolist() == [8, 12, 12]
    assert draft.surplus.tolist() == [18, 0, -2, 0, -3]


def test_average_is_weighted_by_at_bats_within_the_drafted_pool():
    hits, at_bats = np.array([180, 40, 120, 100]), np.array([600, 100, 500, 600])
    draft = draft_batters("UTIL=3", ["C"] * 4, categories="avg", h=hits, ab=at_bats)
    excess = hits - at_bats * 340 / 1200
    assert draft.scores[0] == pytest.approx(excess / excess[:3].std())


def find_best_total(slots, positions, scores):
    return max(
        (
            sum(scores[index] for index in indexes)
            for indexes in permutations(range(len(scores)), len(slots))
            if all(
                set(positions[index].split("/")) & set(SLOTS[slot])
                for index, slot in zip(indexes, slots, strict=True)
            )
        ),
        default=None,
    )


@given(
    slots=st.lists(st.sampled_from(["C", "2B", "SS", "MI", "UTIL"]), min_size=1, max_size=4),
    players=st.lists(
        st.tuples(st.sampled_from(["C", "2B", "SS", "2B/SS", "C/2B", "DH"]), st.integers(0, 30)),
        min_size=5,
        max_size=7,
    ),
)
def test_draft_and_levels_equal_an_exhaustive_search(slots, players):
    positions, scores = zip(*players, strict=True)
    roster = {slot: slots.count(slot) for slot in slots}
    if (expected := find_best_total(slots, positions, scores)) is None:
        with pytest.raises(InputError, match="Reduce `roster`"):
            draft_batters(roster, positions, points="hr=1", hr=scores)
        return
    draft = draft_batters(roster, positions, points="hr=1", hr=scores)
    assert np.dot(scores, draft.is_drafted) == expected
    for slot, level in zip(roster, draft.levels, strict=True):
        remaining = list(slots)
        remaining.remove(slot)
        assert level == expected - find_best_total(remaining, positions, scores)


def test_sign_of_the_points_chooses_the_role():
    league = define_league(1, 100, None, None, None, "so=-1,k=1,hr=4,h=-1,pitching_bb=1,ip=3")
    roles = [category.role for category in league.categories]
    assert roles == ["batting", "pitching", "batting", "pitching", "pitching", "pitching"]
