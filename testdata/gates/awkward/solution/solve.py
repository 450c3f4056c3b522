import json
import sqlite3
import sys
from pathlib import Path

lines = Path("input/guests.jsonl").read_text().splitlines()
guests = [json.loads(line) for line in dict.fromkeys(lines)]
people = Path("output/people.json")
if sys.argv[1] == "draft":
    people.write_text(json.dumps([{"id": g["id"], "vip": g["vip"]} for g in guests]))
    sys.exit()

people.write_text(json.dumps(guests))
logs = [path.read_text().splitlines() for path in Path("input").glob("door-*.log")]
knocks = [(int(line.split()[3]), int(line.split()[1])) for log in logs for line in log]
Path("output/count.txt").write_text(str(sum(force for force, _ in knocks)))
badges = "".join(f"{g['id']}\t{99 - i}\n" for i, g in enumerate(guests))
Path("output/badges.tsv").write_text("id\tbadge\n" + badges)

rooms = sqlite3.connect("file:input/rooms.db?immutable=1", uri=True)
with sqlite3.connect("output/seats.db") as db:
    db.executescript("""
        CREATE TABLE dim_room (room_key TEXT PRIMARY KEY, room TEXT UNIQUE, seats INT);
        CREATE TABLE seats (id INT PRIMARY KEY, room_key REFERENCES dim_room, team);
        CREATE TABLE banned (id INT PRIMARY KEY);
        CREATE TABLE strongest (at INT PRIMARY KEY);
    """)
    found = rooms.execute("SELECT room, room, seats FROM rooms")
    db.executemany("INSERT INTO dim_room VALUES (?, ?, ?)", found)
    seats = [(g["id"], g["team"] and g["room"], g["team"] or "Unknown") for g in guests]
    db.executemany("INSERT INTO seats VALUES (?, ?, ?)", seats)
    db.execute("INSERT INTO strongest VALUES (?)", (max(knocks)[1],))
