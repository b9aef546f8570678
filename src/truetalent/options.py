"""Validation of the option values that several commands share."""

import re
from collections.abc import Collection, Iterable, Sequence, Sized
from numbers import Integral, Real

from truetalent.errors import InputError

type SeasonOption = int | str | Iterable[int] | None
type Names = str | Sequence[str] | None

DEFAULT_INTERVAL = 0.8
_MINIMUM_TAIL = 1e-6
_SEASON_RANGE = re.compile(r"\s*([0-9]{1,4})\s*(?:(?:-|–|—|:|\.\.|to)\s*([0-9]{1,4})\s*)?")


def parse_seasons(season: int | str | Iterable[int]) -> list[int]:
    """Return the sorted seasons of 2019, "1900-2019", "1998,2001" or an iterable of years."""
    parts = season.split(",") if isinstance(season, str) else season
    seasons: set[int] = set()
    for part in parts if isinstance(parts, Iterable) else [parts]:
        match = _SEASON_RANGE.fullmatch(str(part))
        if match is None or int(match[1]) > int(match[2] or match[1]):
            raise InputError(
                f"Invalid season {part!r}. Give a year (2019) or an ascending range (1900-2019)."
            )
        seasons.update(range(int(match[1]), int(match[2] or match[1]) + 1))
    if not seasons:
        raise InputError("The season range is empty. Give a year (2019) or a range (1900-2019).")
    return sorted(seasons)


def describe_seasons(seasons: Collection[int | None]) -> str:
    """Return "2019", "1900-2019", or "" for the null season."""
    years = sorted({season for season in seasons if season is not None})
    return "-".join(map(str, dict.fromkeys(years[:1] + years[-1:])))


def describe_interval(interval: float) -> str:
    """Return "80% intervals"."""
    return f"{100 * interval:.6g}% intervals"


def join_title(*parts: str | None) -> str:
    """Join the non-empty parts with commas."""
    return ", ".join(filter(None, parts))


def list_names(names: Names) -> list[str]:
    """Return a single name or several as a list."""
    return [] if names is None else [names] if isinstance(names, str) else list(names)


def split_names(names: Names) -> list[str]:
    """Return names that may also be separated by commas, such as "AL,NL"."""
    return [part.strip() for name in list_names(names) for part in str(name).split(",")]


def check_choice(parameter: str, value: str, choices: Collection[str]) -> str:
    """Return the choice that `value` spells, in any letter case."""
    normalized = str(value).strip().lower().replace("_", "-")
    for choice in choices:
        if choice.replace("_", "-") == normalized:
            return choice
    name = f"`{parameter}`" if "_" in parameter else parameter
    raise InputError(f"Unknown {name} {value!r}. Choose from: {', '.join(choices)}.")


def check_interval(interval: float) -> None:
    """Require a probability mass whose quantiles are distinct and finite."""
    if not (isinstance(interval, Real) and _MINIMUM_TAIL <= interval <= 1 - _MINIMUM_TAIL):
        raise InputError(
            f"`interval` must be between 0 and 1, such as 0.8, and at least {_MINIMUM_TAIL:f} "
            f"from both; got {interval!r}."
        )


def check_integer(parameter: str, value: int | None, minimum: int, maximum: int = 10**9) -> None:
    """Require `value`, unless None, to be an integer in the inclusive range."""
    if value is not None and not (isinstance(value, Integral) and minimum <= value <= maximum):
        raise InputError(
            f"`{parameter}` must be an integer from {minimum:,} to {maximum:,}; got {value}."
        )


def refuse_options(reason: str, **values: object) -> None:
    """Raise if any of `values` is given. `reason` completes "`name` does not apply"."""
    for name, value in values.items():
        if (
            value is not None
            and value is not False
            and not (isinstance(value, Sized) and not len(value))
        ):
            raise InputError(f"`{name}` does not apply {reason}. Omit it.")


def check_playing_time(role: str, pa: int | None, innings: float | None) -> None:
    """Require at most one of `pa` and `innings`, in range, and `innings` for pitchers only."""
    check_integer("pa", pa, 1, 100_000)
    if innings is None:
        return
    if not 0 < innings <= 10_000:
        raise InputError(f"`innings` must be above 0, up to 10,000; got {innings}.")
    refuse_options("together with `innings`", pa=pa)
    if role == "batting":
        raise InputError("`innings` applies to pitchers and `pa` to batters. Check `role`.")


def pluralize(noun: str, count: int) -> str:
    """Return `noun`, with an "s" unless `count` is 1."""
    return noun if count == 1 else f"{noun}s"


def check_one_season(seasons: Collection[int | None]) -> None:
    """Require a single season."""
    if len(seasons) > 1:
        raise InputError(f"This command takes one season; got {describe_seasons(seasons)}.")
