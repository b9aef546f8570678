"""The columns of each site and league, on invented counts."""

import pytest

from truetalent.errors import InputError
from truetalent.providers.sources import load_dataset

BATTING = {
    "espn": "RK,Name,POS,GP,AB,R,H,AVG,2B,3B,HR,RBI,TB,BB,K,SB\n"
    "1,Batter 1,SS,30,100,9,30,.300,6,1,4,20,50,11,22,3",
    "mlb": "PLAYERPLAYER,TEAMTEAM,GG,ABAB,RR,HH,2B2B,3B3B,caret-upcaret-downHRcaret-upcaret-downHR,"
    "BBBB,SOSO\nBatter 1,NYY,30,100,9,30,6,1,4,11,22",
    "fangraphs": "Name,Team,G,AB,PA,H,1B,2B,3B,HR,BB,SO,AVG,NameASCII,PlayerId,MLBAMID\n"
    "Batter 1,- - -,30,100,111,30,19,6,1,4,11,22,.3,Batter 1,sa1,5",
    "bref": "Rk,Name,Age,Tm,PA,AB,H,2B,3B,HR▼,BB,SO,Pos Summary\n"
    "1,Batter\xa01*\\batte01,25,TOT,111,100,30,6,1,4,11,22,*6/4",
    "savant": '"last_name, first_name",player_id,year,ab,pa,hit,single,double,triple,home_run,'
    'strikeout,walk,b_game\n"1, Batter",5,2025,100,111,30,19,6,1,4,22,11,30',
    "sidearm": "#,Player,AVG,OPS,GP-GS,AB,R,H,2B,3B,HR,RBI,TB,SLG%,BB,HBP,SO,OB%,SB-ATT,PO,A,E\n"
    '7,"1, Batter",.300,.9,30-28,100,9,30,6,1,4,20,50,.5,11,0,22,.4,3-4,9,9,1\n'
    ",Totals,.300,.9,30-30,900,9,270,6,1,4,20,50,.5,11,0,22,.4,3-4,9,9,1\n"
    ",Opponents,.300,.9,30-30,800,9,240,6,1,4,20,50,.5,11,0,22,.4,3-4,9,9,1",
    "hit_types": "First,Last,At Bats,Singles,Doubles,Triples,Home Runs,Walks,Strikeouts\n"
    "Batter,1,100,19,6,1,4,11,22",
    "japanese": "選手,打数,安打,二塁打,三塁打,本塁打,四球,三振\nBatter 1,100,30,6,1,4,11,22",
    "korean": "선수명,타수,안타,2루타,3루타,홈런,볼넷,삼진\nBatter 1,100,30,6,1,4,11,22",
    "spanish": "Jugador,JJ,VB,C,H,2B,3B,HR,CI,TB,BB,P\nBatter 1,30,100,9,30,6,1,4,20,50,11,22",
}
PITCHING = {
    "espn": "Name,POS,GP,GS,ERA,W,L,IP,H,ER,HR,BB,K,K/9\n"
    "Pitcher 1,SP,9,9,3.58,4,2,50.1,45,20,5,15,48,8.6",
    "bref": "Player,Age,Team,W,L,W-L%,ERA,G,IP,H,R,ER,HR,BB,SO,BF,H9,HR9,SO9,SO/BB\n"
    "Pitcher 1,25,NYY,4,2,.667,3.58,9,50.1,45,22,20,5,15,48,210,8,.9,8.6,3.2",
    "savant": "player_name,id,p_game,p_formatted_ip,pa,ab,hit,home_run,strikeout,walk,p_era\n"
    "Pitcher 1,5,9,50.1,210,190,45,5,48,15,3.58",
    "sidearm": "#,Player,ERA,W-L,APP-GS,SV,IP,H,R,ER,BB,SO,2B,3B,HR,AB,B/AVG,HBP,SFA,SHA\n"
    "7,Pitcher 1,3.58,4-2,9-9,0,50.1,45,22,20,15,48,9,1,5,190,.237,2,1,1",
    "rates": "Name,IP,H,K/9,BB/9,HR/9,ERA\nPitcher 1,50.1,45,8.58,2.68,0.89,3.58",
    "npb": "投手,登板,打者,投球回,,安打,本塁打,四球,三振\nPitcher 1,9,210,50,.1,45,5,15,48",
    "kbo": "선수명,팀명,IP,H,HR,BB,SO\nPitcher 1,두산,50 1/3,45,5,15,48",
    "spanish": "Lanzador;JG;JP;IL;H;HR;BB;SO;PCL\nPitcher 1;4;2;50,1;45;5;15;48;3,58",
    "one_row_for_both": "Name,AB,H,HR,BB,SO,IP,H,HR,BB,SO\nPitcher 1,9,1,0,2,3,50.1,45,5,15,48",
    "affixes": "name,ip,ha,pit_hr,pit_bb,k,rbi,so,bb,hr,h,ab\n"
    "Pitcher 1,50.1,45,5,15,48,1,3,2,0,1,9",
    "sections": ",Batting,,,,Pitching,,,,,Fielding\nName,AB,H,HR,BB,IP,H,HR,BB,SO,H\n"
    "Pitcher 1,9,1,0,2,50.1,45,5,15,48,7",
    "stacked_tables": "Name,AB,H,HR,BB,SO\nBatter 1,9,1,0,2,3\n\nPitching\n"
    "Name,IP,H,HR,BB,SO\nPitcher 1,50⅓,45,5,15,48",
}


@pytest.mark.parametrize("name", BATTING)
def test_batting_layout(read_lines, name):
    lines = read_lines(BATTING[name])
    counts = lines.select("name", "pa", "ab", "h", "doubles", "triples", "hr", "bb", "so")
    assert counts.rows() == [("Batter 1", 111, 100, 30, 6, 1, 4, 11, 22)]


@pytest.mark.parametrize("name", PITCHING)
def test_pitching_layout(read_lines, name):
    lines = read_lines(PITCHING[name], "pitching")
    counts = lines.select("name", "outs", "h", "hr", "bb", "so")
    assert counts.rows() == [("Pitcher 1", 151, 45, 5, 15, 48)]


@pytest.mark.parametrize("name", ["espn", "bref", "savant", "sidearm"])
def test_pitching_file_provides_nothing_else(write_file, name):
    assert list(load_dataset(write_file(PITCHING[name]), role="batting").loaders) == ["pitching"]


def test_ncaa_starts_are_the_pitching_ones(read_lines):
    content = "Player\tGP\tGS\tApp\tGS\tIP\tHR\tSO\n"
    content += "A\t55\t53\t9\t5\t20\t\xa0\t9\nB\t4\t0\t4\t\xa0\t9\t1\t3"
    assert read_lines(content, "pitching").select("g", "gs", "hr").rows() == [(9, 5, 0), (4, 0, 1)]


def test_role_settles_a_table_of_either_role(read_lines):
    content = "Name,PA,SO,BB\nPlayer 1,200,50,20"
    assert read_lines(content)["pa"][0] == 200
    assert read_lines(content, "pitching", role="pitching")["bf"][0] == 200


def test_role_does_not_override_at_bats(write_file):
    path = write_file("Name,G,PA,AB,H,HR,BB,SO\nBatter 1,30,120,100,25,5,15,30")
    dataset = load_dataset(path, role="pitching")
    assert dataset.get_table("batting")["ab"].to_list() == [100]
    assert not dataset.has_table("pitching")


def test_batting_count_is_not_given_to_a_pitcher(read_lines):
    content = "name,ab,h,hr,rbi,bb,so,ip,ha,k,pit_bb\nPlayer 1,90,30,9,20,8,7,20,15,25,6"
    assert read_lines(content, "pitching").select("hr", "bb", "so").rows() == [(None, 6, 25)]


@pytest.mark.parametrize("column", [{"ab": "Tries", "2b": "Two"}, ["ab=tries", "doubles=Two"]])
def test_column_option_maps_headers(read_lines, column):
    lines = read_lines("Name,Tries,AB,H,Two\nBatter 1,10,99,3,1", column=column)
    assert lines.select("ab", "doubles").rows() == [(10, 1)]


@pytest.mark.parametrize(
    ("content", "column", "message"),
    [
        ("Name,Tries,H\nBatter 1,10,3", None, "playing time.*`column="),
        ("Name,W,L,ERA\nPitcher 1,5,3,3.00", None, "IP for pitching"),
        ("Name,PA,WAR\nBatter 1,10,0.3", None, "outcomes"),
        ("Name,AB,H\nBatter 1,10,3", "bb=Free", "has no column 'Free'"),
        ("Name,AB,H\nBatter 1,10,3", "speed=H", "FIELD=HEADER"),
        ("Name,AB,H,H\nBatter 1,10,3,4", None, "row 2, column 'H': '4' differs"),
    ],
)
def test_unrecognized_layout_names_the_cause(read_lines, content, column, message):
    with pytest.raises(InputError, match=message):
        read_lines(content, column=column)


def test_team_tables_give_lines_and_standings(write_file):
    batting = write_file("Tm,R,AB,H\nTeam A,700,5500,1400\nTeam B,650,5400,1300\n", "batting.csv")
    pitching = write_file("Tm,W,L,IP,H,R\nTeam A,90,72,1450,1300,650\nTeam B,72,90,1440,1400,700\n")
    dataset = load_dataset([batting, pitching])
    assert dataset.get_table("batting").select("name", "team").row(0) == ("Team A", "Team A")
    teams = dataset.get_table("teams").select("team", "wins", "runs", "runs_allowed")
    assert teams.row(0) == ("Team A", 90, None, 650)


def test_standings_have_records_and_season_runs(write_file):
    path = write_file("""\
        East,W,L,R,RA,Home,Road
        x-Team A,12,8,5.5,4.0,3-Jul,5-5
        West,W,L,R,RA,Home,Road
        Team B,8,12,4.0,5.5,5-5(1),3-7
    """)
    teams = load_dataset(path).get_table("teams")
    assert teams.select("team", "runs", "home_wins", "home_losses", "road_wins").rows() == [
        ("Team A", 110, 7, 3, 5),
        ("Team B", 80, 5, 5, 3),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Team,Overall\nTeam A,3-May\nTeam B,2-6", "turned into a date"),
        ("Team,W,L,Home\nTeam A,5,3,6-1\nTeam B,3,5,1-1", "less than the home and road wins"),
        ("Team,W,L\nTeam A,5,3\nTeam A,3,5", "appears twice"),
    ],
)
def test_ambiguous_standings_are_rejected(write_file, content, message):
    with pytest.raises(InputError, match=message):
        load_dataset(write_file(content))
