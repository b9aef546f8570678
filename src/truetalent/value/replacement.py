"""The registry of replacement-level methods.

A method takes a `value.population.LevelRequest` and returns a frame with one row for each of the
request's seasons: `season`, `level`, `lower` and `upper`, in runs created per out for batters and
FIP for pitchers, and any columns of its own. It omits a season that it cannot serve, and raises
`InsufficientDataError` if it can serve none. Methods are named, not imported, because the command
line's help reads this module.
"""

REPLACEMENT_METHODS = {
    "mixture": "truetalent.value.mixture_levels:estimate_mixture_level",
    "pooled": "truetalent.value.mixture_levels:estimate_pooled_level",
    "heuristic": "truetalent.value.heuristic:estimate_heuristic_level",
    "roster": "truetalent.value.roster:estimate_roster_level",
    "standard": "truetalent.value.standard:estimate_standard_level",
}
