"""A pitcher's share of work as a starter, and the leverage of his relief appearances."""

import polars as pl

# A start lasts this many relief appearances.
_START_LENGTH = 4
# Without GS: the outs per game of a pure reliever, and the excess that halves his relief share.
_RELIEF_OUTS, _HALVING_OUTS = 4.5, 2.5
# The leverage index on entering a game, rounded from Tom Tango's table. A close game is a save
# opportunity or a decision; any other game that a reliever finishes is mostly a rout.
_CLOSE_LEVERAGE, _ROUT_LEVERAGE, _OTHER_LEVERAGE = 2.0, 0.4, 1.1
# Saves per save opportunity, and the share of relief decisions that finish the game.
_SAVE_RATE, _FINISHED_DECISION_SHARE = 0.85, 0.5
# Without GF, this share of the games that are not close is taken as routs.
_ROUT_SHARE = 0.25
# Another reliever would inherit his role, so he is credited half of its leverage (chaining).
_CREDITED_SHARE = 0.5


def _estimate_leverage_index(
    relief_games: pl.Expr, relief_share: pl.Expr, finished: pl.Expr
) -> pl.Expr:
    saves, decisions = pl.col("sv"), relief_share * pl.sum_horizontal("w", "l")
    close = pl.min_horizontal(saves / _SAVE_RATE + decisions, relief_games)
    others = relief_games - close
    routs = (finished - saves - _FINISHED_DECISION_SHARE * decisions).clip(0, others)
    routs = routs.fill_null(_ROUT_SHARE * others)
    total = _CLOSE_LEVERAGE * close + _ROUT_LEVERAGE * routs + _OTHER_LEVERAGE * (others - routs)
    return pl.when(saves.is_not_null() & (relief_games > 0)).then(total / relief_games)


def add_pitcher_roles(lines: pl.DataFrame) -> pl.DataFrame:
    """Add `starter_share` of outs, and `leverage`, the multiplier of wins (1 without saves)."""
    games, starts, share = pl.col("g"), pl.col("gs"), pl.col("starter_share")
    start_time = _START_LENGTH * starts
    recorded = start_time / (start_time + (games - starts).clip(0))
    excess_outs = (pl.col("outs") / games - _RELIEF_OUTS).clip(0)
    estimated = 1 - 0.5 ** (excess_outs / _HALVING_OUTS)
    start_share = share / (_START_LENGTH - (_START_LENGTH - 1) * share)
    finished = pl.col("gf") if "gf" in lines else pl.lit(None, pl.Float64)
    index = _estimate_leverage_index(games * (1 - start_share), 1 - share, finished)
    return lines.with_columns(
        starter_share=pl.coalesce(recorded, estimated).fill_nan(None)
    ).with_columns(leverage=1 + (_CREDITED_SHARE * (1 - share) * (index - 1)).fill_null(0))
