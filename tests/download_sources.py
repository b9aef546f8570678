"""A loopback server, and one invented game in the formats of the sources."""

import io
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from zipfile import ZIP_DEFLATED, ZipFile

HEADER = """id,ANA202604030
info,visteam,SEA
info,hometeam,ANA
info,site,ANA01
info,date,2026/04/03
info,wp,pitct001
info,lp,pitct002
info,save,
start,battt001,"Batter 1, Jr.",0,1,8
start,pitct001,"Pitcher 1",0,0,1
start,battt002,"Batter 2",1,1,10
start,pitct002,"Pitcher 2",1,0,1
"""
PLAYS = """play,1,0,battt001,11,BSX,HR/F7LD+
play,1,0,battt001,10,B,SB2
play,1,0,battt001,30,B.BBB,W.2-3
play,1,0,battt001,00,X,64(1)3/GDP/G6
play,1,0,battt001,00,,NP
sub,pitct003,"Pitcher 3",1,0,1
play,1,0,battt001,02,CFS,K+WP
play,1,1,battt002,00,X,S5/BG5S
play,1,1,battt002,00,X,8!/L8D
"""
BOX_SCORE = """stat,bline,battt001,0,1,1,3,1,1,0,0,1,1,0,0,0,1,0,1,1,0,1,0
stat,bline,battt002,1,1,1,2,0,1,0,0,0,0,0,0,0,0,0,0,0,0,0,0
stat,pline,pitct001,0,1,1,0,2,1,0,0,0,0,0,0,0,0,0,0,0,0,0
stat,pline,pitct002,1,1,2,0,3,1,0,0,1,1,1,1,0,0,0,0,0,0,0
stat,pline,pitct003,1,2,1,0,1,0,0,0,0,0,0,0,0,1,0,0,0,0,0
stat,dline,battt001,0,1,8,1,1,0,0,0,0,0
stat,dline,pitct001,0,1,1,1,0,0,0,0,0,0
stat,dline,pitct002,1,1,1,2,0,0,0,0,0,0
stat,dline,pitct003,1,1,1,1,0,0,0,0,0,0
"""
LISTS = {
    "TEAM2026": "ANA,A,Anaheim,Angels\nSEA,A,Seattle,Mariners\n",
    "SEA2026.ROS": "battt001,1,Batter,R,R,SEA,OF\npitct001,1,Pitcher,L,L,SEA,P\n",
    "ANA2026.ROS": "battt002,2,Batter,B,R,ANA,DH\n",
}
REGISTER_HEADER = (
    "key_mlbam,key_retro,key_bbref,key_fangraphs,name_last,name_first,name_given,birth_year,"
    "birth_month\n"
)
# The second row's Baseball-Reference identifier is another person's in Lahman.
REGISTER_ROWS = (
    "900001,battt001,battete01,90001,1,Batter,,2001,8\n"
    "900002,battt002,sabatcc01,,2,Batter,,2000,1\n"
)
PLAYS_PATH, BOX_PATH = "/events/2020seve.zip", "/events/2020sbox.zip"


def build_archive(members):
    with ZipFile(buffer := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text.replace("\n", "\r\n"))
    return buffer.getvalue()


def build_files():
    files = {f"/data/people-{digit:x}.csv": REGISTER_HEADER.encode() for digit in range(16)}
    files["/data/people-0.csv"] += REGISTER_ROWS.encode()
    return files | {
        PLAYS_PATH: build_archive({"2026ANA.EVA": HEADER + PLAYS, **LISTS}),
        BOX_PATH: build_archive({"box/2026.eba": HEADER + BOX_SCORE, **LISTS}),
    }


class SourceHandler(BaseHTTPRequestHandler):
    """Serves `files`, whose values are bodies, statuses, or functions of the handler."""

    def do_GET(self):
        body = self.server.files.get(self.path.partition("?")[0], 404)
        if callable(body) and (body := body(self)) is None:
            return
        status, body = (body, b"") if isinstance(body, int) else (200, body)
        tag = f'"{zlib.crc32(body)}"'
        if self.headers["If-None-Match"] == tag:
            status, body = 304, b""
        self.server.statuses.append(status)
        self.send_response(status)
        self.send_header("ETag", tag)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@contextmanager
def serve_files(files):
    with ThreadingHTTPServer(("127.0.0.1", 0), SourceHandler) as server:
        server.files, server.statuses = files, []
        Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()
