"""Recordings as arrays, and their Parquet as DuckDB reads it."""

import json
import re
import shutil
import subprocess
import tempfile
import unittest
from contextlib import chdir
from pathlib import Path

import butai
import duckdb
from sample import COMMAND, REPOSITORY

# Made by release 0.1, with every kind of event.
OLD = sorted((REPOSITORY / "crates/butai/tests/frozen/0.1").rglob("*.replay"))


class Recordings(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        (self.folder / "playtest").mkdir()

    def butai(self, *words):
        return subprocess.run([COMMAND, "replay", *words], cwd=self.folder, check=True, capture_output=True).stdout

    def imported(self, name, frames, height, *options):
        def pose(frame, id):
            position = {"x": frame / 8, "y": height + id, "z": 0}
            return {"position": position, "rotation": {"x": 0, "y": 0, "z": 0, "w": 1}, "id": id}

        rows = [{"time": frame / 50, "objectPoses": [pose(frame, 0), pose(frame, 1)]} for frame in range(frames)]
        (self.folder / "in.json").write_text(json.dumps({"frames": rows}))
        self.butai("import", "in.json", "-o", name, "--role", "0=head", "--name", '1=剣, "sharp"', *options)
        return self.folder / name

    def test_a_recording_is_read_as_arrays(self):
        path = self.imported("a.replay", 10, 1.5, "--scene", "Arena", "--note", "build=7")
        recording = butai.read_recording(path)
        self.assertEqual((recording.scene, recording.notes), ("Arena", {"build": "7"}))
        head, sword = recording.objects.values()
        self.assertEqual((head.role, head.name, sword.name), ("head", None, '剣, "sharp"'))
        self.assertEqual((head.times[4], head.positions.tolist()[4]), (0.08, [0.5, 1.5, 0]))
        self.assertEqual((sword.rotations.shape, sword.scales[9, 2]), ((10, 4), 1))

        path.write_bytes(path.read_bytes()[:-20])
        with self.assertWarnsRegex(butai.ProjectWarning, "unfinished"):
            self.assertEqual(len(butai.read_recording(path).objects), 2)
        with self.assertRaisesRegex(butai.InvalidError, "not a recording"):
            butai.read_recording(self.folder / "in.json")

    def test_parquet_and_csv_hold_the_same_rows_with_every_event(self):
        # This one takes more than one group of rows.
        files = [*OLD, self.imported("long.replay", 70_000, 0, "--note", "player=Kit")]
        for name in ("all.parquet", "all.csv"):
            self.butai("export", *files, "-o", name)
        database = duckdb.connect()
        with chdir(self.folder):
            database.sql(
                "CREATE TABLE a AS FROM 'all.parquet'; CREATE TABLE b AS FROM a LIMIT 0; COPY b FROM 'all.csv'"
            )
        self.assertEqual(database.sql("(FROM a EXCEPT ALL FROM b) UNION ALL (FROM b EXCEPT ALL FROM a)").fetchall(), [])
        kinds = {kind for (kind,) in database.sql("SELECT DISTINCT kind FROM a").fetchall()}
        self.assertLessEqual({"pose", "input", "marker", "spawn", "patch", "note"}, kinds)
        for file in files:
            info, recording = json.loads(self.butai("info", file, "--json")), butai.read_recording(file)
            query = "SELECT count(frame), count(time) - count(frame) FROM a WHERE recording = ?"
            self.assertEqual(database.execute(query, [str(file)]).fetchone(), (info["poses"], info["events"]))
            inputs = sum(len(it.values) for it in recording.inputs.values())
            self.assertEqual(inputs + len(recording.events), info["events"])

    def test_the_manuals_query_runs(self):
        names = [f"playtest/{build}.replay" for build in (1, 2)]
        for build, name in enumerate(names, 1):
            self.imported(name, 50, build, "--note", f"build={build}")
        self.butai("export", *names, "-o", "playtest.parquet")
        query = re.search(r"```sql\n(.*?)```", (REPOSITORY / "docs/replay-debugging.md").read_text(), re.S)[1]
        with chdir(self.folder):
            self.assertEqual(duckdb.sql(query).fetchall(), [("1", 1, 1.0), ("2", 1, 2.0)])
