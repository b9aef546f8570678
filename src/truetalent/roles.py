"""What each role records. The command line's help imports this module, so it imports no NumPy."""

from collections.abc import Mapping

ROLES = ("batting", "pitching")
PLAYER_NOUNS = {"batting": "batters", "pitching": "pitchers"}
# Only downloaded play-by-play records these. Batted balls exclude bunts.
PLAY_COUNTS = ("ground_balls", "batted_balls", "swinging_strikes", "pitch_count")
COUNTS: Mapping[str, tuple[str, ...]] = {
    "batting": tuple("g pa ab r h doubles triples hr rbi sb cs bb so ibb hbp sh sf gidp".split()),
    "pitching": tuple("g gs w l sv outs bf h r er hr bb so ibb hbp sh sf gidp".split()),
}  # fmt: skip
COUNTS = {role: (*names, *PLAY_COUNTS) for role, names in COUNTS.items()}
# Stat definitions omit these where they are unrecorded.
OPTIONAL_COUNTS = ("hbp", "sf", "sh", "ibb")
# FIP varies with this power of a park's run factor; benchmarks/war_constants.py measures it.
FIP_PARK_ELASTICITY = 0.39
PLAYING_TIME = {"batting": "pa", "pitching": "outs"}
TRIAL_COUNT = {"batting": "pa", "pitching": "bf"}
# Event -> the counts that it increments, besides `TRIAL_COUNT`. "bb" excludes intentional walks,
# "out" is an out in play, "hit" is a hit in play and "other" is catcher's interference.
EVENTS: Mapping[str, Mapping[str, tuple[str, ...]]] = {
    "batting": {
        "out": ("ab",),
        "so": ("ab", "so"),
        "bb": ("bb",),
        "ibb": ("bb", "ibb"),
        "hbp": ("hbp",),
        "single": ("ab", "h"),
        "double": ("ab", "h", "doubles"),
        "triple": ("ab", "h", "triples"),
        "hr": ("ab", "h", "hr"),
        "sf": ("sf",),
        "sh": ("sh",),
        "other": (),
    },
    "pitching": {
        "out": ("outs",),
        "so": ("outs", "so"),
        "bb": ("bb",),
        "ibb": ("bb", "ibb"),
        "hbp": ("hbp",),
        "hit": ("h",),
        "hr": ("h", "hr"),
    },
}
EVENT_NAMES = {role: tuple(events) for role, events in EVENTS.items()}
EVENT_COUNTS = {
    role: frozenset({TRIAL_COUNT[role]}.union(*events.values())) for role, events in EVENTS.items()
}


def get_other_role(role: str) -> str:
    """Return pitching for batting, and batting for pitching."""
    return ROLES[1 - ROLES.index(role)]


def get_count_label(name: str) -> str:
    """Return a count's usual header, such as "2B" for `doubles`."""
    return {"doubles": "2B", "triples": "3B", "outs": "IP"}.get(name, name.upper())
