"""Names, positions and the labels of total rows, as sites write them."""

import re
import unicodedata

import polars as pl

from truetalent.data.schema import FIELD_POSITIONS

# The team of a row that sums one player's stints.
MULTIPLE_TEAMS = r"(?i)^(tot|totals?|[0-9] ?(tms?|teams)|[-–—]( ?[-–—])+|multiple|multi)$"
_TOTAL = (
    r"((team|league|lg|mlb|al|nl|grand|season|overall|career|conference|opponents?'?"
    r"|(non-)?pitchers?)[ -]?)*(sub)?total(s|es)?"
    r"|(team|league|lg|mlb|al|nl)[ -]?(average|avg)"
)
# Safe in a table on any subject: "Total Sports" does not match.
TOTAL_LABEL = rf"(?i)^({_TOTAL}|sum|summe|gesamt|합계|계|合計|計|総計|チーム計|通算|통산)\W*$"
SUMMARY_LABEL = (
    rf"{TOTAL_LABEL}|^({_TOTAL})\b"
    r"|^(averages?|avg|mean|team|league|opponents?|career|promedio|平均|평균)\W*$"
    r"|^-9999$|^rank in |^[0-9]+ game avg|\b[0-9]+ (yrs?|seasons?)\)?$"
)
_SUFFIX = r"(?i:jr|sr|ii|iii|iv)\.?"
_SLOTS = r"(?:(?:[123]B|SS|[LCRIO]F|DH|[SR]?P|[MC]I|C|U[Tt](?:il|IL)?)(?:[,/] ?)?)+"
_STATUS = r"(?: \(?(?:DTD|NA|SUSP|O|[ID]L-?[0-9]*|Batter|Pitcher)\)?)*"
# Fantasy sites write "Name NYY - OF", "Name (NYY - OF)", "Name, NYY OF" or "Name OF | NYY".
FANTASY_NAME = (
    rf"^(?<name>.+?){_STATUS},? \(?(?:(?<team>[A-Z]{{2,3}} |[A-Z][A-Za-z]{{1,2}} - )"
    rf"(?<position>{_SLOTS})|(?<slots>{_SLOTS}) [|•] (?<club>[A-Z]{{2,3}}))\)?{_STATUS}$"
)
_POSITION_NAMES = {
    "P": "sp rp cl cp rhp lhp pitcher starter reliever 投手 投 투수 lanzador",
    "C": "catcher 捕手 捕 포수 receptor",
    "1B": "first 一塁手 一 1루수",
    "2B": "second 二塁手 二 2루수",
    "3B": "third 三塁手 三 3루수",
    "SS": "shortstop 遊撃手 遊 유격수 campocorto",
    "LF": "left 左翼手 左 좌익수",
    "CF": "center 中堅手 中 중견수",
    "RF": "right 右翼手 右 우익수",
    "DH": "dp eh twp designated 指名打者 指 지명타자 bd",
    "OF": "outfield outfielder 外野手 外 외야수 jardinero",
    "IF": "inf mi ci mif infield infielder 内野手 内 내야수",
}
_POSITIONS = {
    name: position
    for position, names in _POSITION_NAMES.items()
    for name in (position.lower(), *names.split())
}
_SCOREKEEPING_CODES = dict(zip("123456789DO", ("P", *FIELD_POSITIONS, "OF"), strict=True))


def strip_accents(text: str) -> str:
    """Remove Latin accents and full-width forms; Japanese and Korean stay intact."""
    decomposed = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", decomposed)


def clean_names(names: pl.Series) -> pl.Series:
    """Remove footnote and handedness marks, and turn "Last, First" into "First Last"."""
    return (
        names.str.replace(r"\\.*", "")
        .str.replace_all(r"\s+", " ")
        .str.replace(r"^'([-=+@])|^[*?] ?", "$1")
        .str.replace(r"(?: ?(?:[*#?+†‡]|\([0-9]+-(?:man|day)[^)]*\)|\bHOF\b))+$", "")
        .str.replace(f", ?({_SUFFIX})(,|$)", " $1$2")
        .str.replace(r"^([\w .'-]+), ?([\w .'-]+)$", "$2 $1")
        .str.strip_chars()
        .replace("", None)
    )


def parse_position(text: str, role: str | None = None) -> str | None:
    """Return the primary position in "SS/2B", "RHP" or Baseball-Reference's "*8D/97".

    A two-way player's "P/SS" is SS in batting and P in pitching, so that both priors include him.
    """
    if re.fullmatch(r"[*/1-9DHO]+", text):
        return next((_SCOREKEEPING_CODES[c] for c in text if c in _SCOREKEEPING_CODES), None)
    words = re.findall(r"\w+", text.lower())
    positions = [_POSITIONS[word] for word in words if word in _POSITIONS]
    return min(positions, key=lambda p: (p == "P") != (role == "pitching"), default=None)
