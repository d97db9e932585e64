"""Ids and filters."""

import unittest

from butai_core import Filter, Ids


class Aids(unittest.TestCase):
    def test_ids_are_lasting_distinct_and_short(self):
        ids = Ids()
        given = [ids.of(1, "Cube"), ids.of(2, "Cube#2"), ids.of(3, "Cube"), ids.of(1, "Renamed")]
        self.assertEqual(given, ["Cube", "Cube#2", "Cube#3", "Cube"])
        for key, seed in ((4, ""), (5, "舞" * 500), (6, "\udc80")):
            self.assertEqual(len(ids.of(key, seed).encode()), 40)
        ids.rekey(1, 3)
        self.assertEqual((ids.get(1), ids.get(3), ids.key("Cube"), ids.key("Cube#3")), (None, "Cube", 3, None))

    def test_a_filter_matches_whole_names(self):
        chosen = Filter("*_high, Ref? ,", 10)
        names = ["Rock_HIGH", "Ref1", "Ref12", "Rock_highest", ""]
        self.assertEqual([name for name in names if chosen.excludes(name)], ["Rock_HIGH", "Ref1"])
        self.assertEqual([chosen.is_too_heavy(10), chosen.is_too_heavy(11), Filter().is_too_heavy(11)], [0, 1, 0])
