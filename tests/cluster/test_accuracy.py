"""`solve --isolated` beside where real ResourceManagers settle. docs/accuracy.md has the method."""

import sys
import tempfile
import unittest
from pathlib import Path
from typing import ClassVar

from accuracy.causes import Cause
from accuracy.configurations import Configuration, draw
from accuracy.figures import judge_run, percent_within, report
from accuracy.judging import judge, solve_isolated
from accuracy.recording import Recorder, recorder
from accuracy.saved import PENDING, SETTLED, read_leaves
from live_case import free_ports
from running_service import FEDQ
from testcluster.layout import Amounts, Application, Node, QueueSettings, amounts

SMALL = amounts(1024, 1)


def two_hungry_queues(kind: str, queues: QueueSettings, container: Amounts = SMALL) -> Configuration:
    """On 100 GiB and 100 vcores. root.b comes first and takes all that it can."""
    applications = {path: Application(path, 100, container, user="ada") for path in ("root.b", "root.a")}
    nodes = [Node(amounts(50 * 1024, 50))] * 2
    containers = {"root.a": container, "root.b": container}
    return Configuration(kind, nodes, {"root": {}} | queues, containers, applications)


class AccuracyTest(unittest.TestCase):
    resource_managers: ClassVar[Recorder]

    @classmethod
    def setUpClass(cls) -> None:
        cls.resource_managers = cls.enterClassContext(recorder(free_ports()))

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_ten_drawn_configurations(self) -> None:
        for seed in range(10):
            saved = self.folder / str(seed)
            with self.resource_managers.settled(draw(seed), saved) as url:
                live = solve_isolated(FEDQ, f"--rm=rm={url}")
            self.assertEqual(live, solve_isolated(FEDQ, f"--from=rm={saved / SETTLED}"), f"seed {seed}")
            pending = solve_isolated(FEDQ, f"--from=rm={saved / PENDING}")
            self.assertFalse(any(pending["root"]["used"].values()), f"seed {seed}")
            for leaf in read_leaves(saved):
                used = {name: live[leaf.path]["used"].get(name, 0) for name in leaf.container}
                self.assertEqual(used, {name: leaf.held * size for name, size in leaf.container.items()})

        for moment in (SETTLED, PENDING):
            with self.subTest(moment):
                rows = judge_run(FEDQ, self.folder, moment)
                print(f"\n{moment}:\n{report(rows)}", file=sys.stderr)
                self.assertGreater(sum(row.verdict.contended for row in rows), len(rows) / 2)
                self.assertGreaterEqual(percent_within(rows), 95)
                self.assertNotIn(Cause.UNKNOWN, [row.cause for row in rows])

    def assert_shares(self, configuration: Configuration, real: list[int], from_nothing: list[int]) -> None:
        """In containers of root.a and root.b. `from_nothing` is fedq's answer while nothing runs."""
        saved = self.folder / "saved"
        self.resource_managers.record(configuration, saved)
        settled = judge(FEDQ, saved, SETTLED)
        self.assertEqual([one.leaf.held for one in settled], real)
        self.assertEqual([one.containers for one in settled], real)
        self.assertEqual([one.containers for one in judge(FEDQ, saved, PENDING)], from_nothing)

    def test_one_user_is_held_to_the_guarantee_and_one_container(self) -> None:
        queues = {
            "root.a": {"capacity": "20"},
            "root.b": {"capacity": "20", "user-limit-factor": "5"},
            "root.idle": {"capacity": "60"},
        }
        self.assert_shares(two_hungry_queues("capacity, default", queues), [21, 79], [20, 80])

    def test_the_higher_priority_gets_all_that_is_lent(self) -> None:
        queues = {
            "root": {"ordering-policy": "priority-utilization"},
            "root.a": {"capacity": "20", "user-limit-factor": "5", "priority": "1"},
            "root.b": {"capacity": "20", "user-limit-factor": "5"},
            "root.idle": {"capacity": "60"},
        }
        self.assert_shares(two_hungry_queues("capacity, dominant", queues), [80, 20], [80, 20])

    def test_a_fair_minimum_is_a_floor(self) -> None:
        queues = {"root.a": {"minResources": "61440 mb, 60 vcores"}, "root.b": {}, "root.idle": {}}
        self.assert_shares(two_hungry_queues("fair, fair", queues), [60, 40], [60, 40])

    def test_the_fair_policy_stops_when_vcores_run_out(self) -> None:
        configuration = two_hungry_queues("fair, fair", {"root.a": {}, "root.b": {}}, amounts(1024, 2))
        self.assert_shares(configuration, [25, 25], [25, 25])
