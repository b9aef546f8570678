import json
from urllib.parse import parse_qsl

import pytest

import truetalent as tt

PATH = "/api/v1/stats"


def send_page(handler):
    """Return two of five players, whatever the requested limit."""
    query = dict(parse_qsl(handler.path))
    splits = [
        {
            "season": query["season"],
            "stat": {"atBats": 10 + index, "outs": 7, "hits": 3, "avg": ".---"},
            "player": {"id": 900001 + index, "fullName": f"Player {index}"},
            "team": {"id": 147},
            "position": {"abbreviation": "X"},
        }
        for index in range(5)
    ]
    page = splits[int(query["offset"]) :][:2]
    return json.dumps({"stats": [{"totalSplits": 5, "splits": page}]}).encode()


@pytest.mark.parametrize("source", ["2026=mlb", ("2026=MLB",), {2026: "mlb"}])
def test_every_page_of_both_roles_is_read(server, source):
    server.files[PATH] = send_page
    dataset = tt.load_dataset(source)
    assert dataset.get_table("batting")["ab"].to_list() == [10, 11, 12, 13, 14]
    pitching = dataset.get_table("pitching").select("season", "team", "outs", "position", "sv")
    assert pitching.rows() == 5 * [(2026, "NYA", 7, None, None)]
    assert dataset.get_table("people")["mlbam_id"][0] == "900001"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b'{"stats": []}', "no games"),
        (b'{"stats": [{"totalSplits": 0, "splits": []}]}', "no games"),
        (b'{"stats": [{"totalSplits": 9, "splits": []}]}', "0 of 9"),
        (b'{"message": "Internal error"}', "not a table"),
        (403, "VPN"),
    ],
)
def test_unusable_response_is_one_error(server, body, message):
    server.files[PATH] = body
    with pytest.raises(tt.TrueTalentError, match=message):
        tt.load_dataset("mlb")
