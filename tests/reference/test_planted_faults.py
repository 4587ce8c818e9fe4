"""The checks accept a right result, and name the rule that a wrong one breaks."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from awkward import GPU
from judge import Judge, Mode
from result import Result
from scenario import MEMORY, Amounts, Json
from small_cases import judge_of, queue, scenario_text, sub_cluster, task

EACH = Mode("each")
DOMINANT = Mode("dominant")


def result_with(judge: Judge, **leaves: dict[str, int | Amounts]) -> Json:
    """A result with these cells, by leaf and sub-cluster, in which all sums and quotas are right."""
    scenario = judge.scenario

    def ideal(path: str, name: str, resource: str) -> int:
        cells = [leaves[leaf.removeprefix("root.")].get(name, 0) for leaf in scenario.tree.leaves_under[path]]
        return sum(({MEMORY: c} if isinstance(c, int) else c).get(resource, 0) for c in cells)

    def preempt(path: str, name: str, resource: str) -> int:
        return max(0, scenario.used(path, name, resource) - ideal(path, name, resource))

    def row(path: str) -> Json:
        resources, names, quotas = scenario.resources, scenario.sub_clusters, judge.reported_quotas.globally
        in_cells = {"ideal": ideal, "preempt": preempt}
        summed = {"used": scenario.used, "pending": scenario.pending, **in_cells}
        return {
            "path": path,
            "guaranteed": {r: int(quotas[r].guarantee[path]) for r in resources},
            "max": {r: quotas[r].max[path] for r in resources},
            **{key: {r: sum(of(path, n, r) for n in names) for r in resources} for key, of in summed.items()},
            "subClusters": {
                n: {key: {r: of(path, n, r) for r in resources} for key, of in in_cells.items()}
                for n in names
            },
        }

    return {"resources": scenario.resources, "queues": [row(path) for path in scenario.tree.queues]}


def with_shares(result: Json, *shares: float) -> Json:
    """The leaves' shares, where all leaves are children of the root."""
    for row, share in zip(result["queues"], (sum(shares), *shares), strict=True):
        row["share"] = share
    return result


def broken_rules(judge: Judge, mode: Mode, result: Json) -> set[str]:
    return {fault.partition(":")[0] for fault in judge.faults_of_result(mode, Result(result))}


class OneResourceTest(unittest.TestCase):
    """a and b are guaranteed 300 and 100, and a lends nothing. b runs 100 in east, of which 50 is safe."""

    def setUp(self) -> None:
        b_east = queue("b", guaranteed="25%", used=100)
        b_west = queue("b", guaranteed="25%", max=80, pending=100)
        a = queue("a", guaranteed="75%", pending=200)
        self.judge = judge_of(sub_cluster("east", 200, a, b_east), sub_cluster("west", 200, a, b_west))
        self.right = self.result(a=(100, 200), b=(100, 0))

    def result(self, a: tuple[int, int], b: tuple[int, int]) -> Json:
        return result_with(self.judge, a={"east": a[0], "west": a[1]}, b={"east": b[0], "west": b[1]})

    def assert_breaks(self, result: Json, *rules: str, mode: Mode = EACH) -> None:
        self.assertEqual(broken_rules(self.judge, mode, result), set(rules))

    def test_the_right_result(self) -> None:
        self.assert_breaks(self.right)

    def test_a_unit_moved_between_queues(self) -> None:
        self.assert_breaks(self.result(a=(100, 199), b=(100, 1)), "total")

    def test_idle_room(self) -> None:
        self.assert_breaks(self.result(a=(100, 199), b=(100, 0)), "total")

    def test_needless_preemption(self) -> None:
        self.assert_breaks(self.result(a=(101, 199), b=(99, 1)), "preemption")

    def test_kept_work_is_preempted(self) -> None:
        wrong = self.result(a=(151, 149), b=(49, 51))
        self.assert_breaks(wrong, "keep", "preemption")
        self.assert_breaks(wrong, "preemption", mode=Mode("each", keep_running=False))

    def test_a_local_max_is_exceeded(self) -> None:
        wrong = self.result(a=(181, 119), b=(19, 81))
        self.assert_breaks(wrong, "limit", "keep", "preemption")

    def test_a_global_max_is_exceeded(self) -> None:
        judge = judge_of(sub_cluster("east", 9, queue("a", pending=9)), global_queues=[queue("a", max=5)])
        self.assertEqual(broken_rules(judge, EACH, result_with(judge, a={"east": 6})), {"limit", "total"})

    def test_a_user_limit_is_exceeded(self) -> None:
        judge = judge_of(sub_cluster("east", 9, queue("a", guaranteed=2, userLimit=2, pending=9)))
        wrong = result_with(judge, a={"east": 5})
        self.assertEqual(broken_rules(judge, EACH, wrong), {"limit", "total"})
        self.assertEqual(broken_rules(judge, Mode("each", isolated=True), wrong), {"isolated"})
        # The cell is within a unit of the exact grant, and the limit holds exactly all the same.
        self.assertEqual(broken_rules(judge, DOMINANT, with_shares(wrong, 4 / 9)), {"limit"})

    def test_a_wrong_guarantee(self) -> None:
        self.right["queues"][1]["guaranteed"][MEMORY] += 1
        self.right["queues"][2]["guaranteed"][MEMORY] -= 1
        self.assert_breaks(self.right, "guarantee")

    def test_guarantees_that_do_not_add_up(self) -> None:
        # 1.5 may be shown as 1, but not for both.
        judge = judge_of(sub_cluster("east", 3, queue("a", guaranteed="50%"), queue("b", guaranteed="50%")))
        self.assertEqual(broken_rules(judge, EACH, result_with(judge, a={}, b={})), {"guarantee"})

    def test_a_wrong_max(self) -> None:
        self.right["queues"][2]["max"][MEMORY] += 1
        self.assert_breaks(self.right, "max")

    def test_a_wrong_sum(self) -> None:
        self.right["queues"][0]["subClusters"]["east"]["ideal"][MEMORY] -= 1
        self.assert_breaks(self.right, "sum")

    def test_a_missing_row(self) -> None:
        del self.right["queues"][2]
        self.assert_breaks(self.right, "rows")

    def test_the_ideal_in_place_of_the_isolated_allocation(self) -> None:
        isolated = Mode("each", isolated=True)
        self.assert_breaks(self.result(a=(150, 150), b=(50, 50)), mode=isolated)
        self.assert_breaks(self.right, "isolated", mode=isolated)

    def test_preemption_is_least_by_size_too(self) -> None:
        self.assert_breaks(with_shares(self.right, 0.75, 0.25), mode=DOMINANT)
        moved = with_shares(self.result(a=(103, 197), b=(97, 3)), 0.75, 0.25)
        self.assert_breaks(moved, "preemption", mode=DOMINANT)
        below_keep = with_shares(self.result(a=(153, 147), b=(47, 53)), 0.75, 0.25)
        self.assert_breaks(below_keep, "keep", "preemption", mode=DOMINANT)

    def test_a_wrong_figure_in_an_explanation(self) -> None:
        def faults(**changes: object) -> list[str]:
            rounds = [
                {"round": "keep", "through": "root.b", "total": 50},
                {"round": "baseline", "through": "root.b", "total": 100},
            ]
            figures = {"guarantee": 100, "weight": 100, "claim": 100, "today": 100, "safe": 50, "total": 100}
            derivation = {"resource": MEMORY, "holder": "root.b", "rounds": rounds, **figures, **changes}
            return list(self.judge.faults_of_explanation(EACH, "root.b", {"resources": [derivation]}))

        self.assertEqual(faults(), [])
        self.assertEqual(faults(safe=51), ["explanation: safe of root.b (memory-mb) is 51, not 50"])
        self.assertEqual(len(faults(holder="root")), 1)
        self.assertEqual(len(faults(rounds=[{"round": "baseline", "through": "root.b", "total": 100}])), 1)


class SeveralResourcesTest(unittest.TestCase):
    """The example of Ghodsi et al., a hundred times as large."""

    def setUp(self) -> None:
        a = queue("a", guaranteed="50%", pending=task(600, 2400))
        b = queue("b", guaranteed="50%", pending=task(1800, 600))
        self.east = sub_cluster("east", task(900, 1800), a, b)
        self.judge = judge_of(self.east)

    def rules(
        self, mode: Mode, a: Amounts, b: Amounts, shares: tuple[float, float] = (2 / 3, 2 / 3)
    ) -> set[str]:
        result = with_shares(result_with(self.judge, a={"east": a}, b={"east": b}), *shares)
        return broken_rules(self.judge, mode, result)

    def test_the_right_results(self) -> None:
        self.assertEqual(self.rules(Mode("memory"), task(300, 1200), task(1800, 600)), set())
        self.assertEqual(self.rules(DOMINANT, task(300, 1200), task(600, 200)), set())

    def test_vcores_that_do_not_follow_memory(self) -> None:
        self.assertEqual(self.rules(Mode("memory"), task(301, 1200), task(1800, 600)), {"following memory"})

    def test_a_wrong_share(self) -> None:
        self.assertEqual(self.rules(DOMINANT, task(300, 1200), task(600, 200), (0.667, 2 / 3)), {"share"})

    def test_stranded_memory(self) -> None:
        self.assertEqual(self.rules(DOMINANT, task(300, 1200), task(600, 203)), {"grants"})

    def test_idle_room_behind_the_right_shares(self) -> None:
        self.assertEqual(self.rules(DOMINANT, task(300, 1200), task(597, 199)), {"grants"})

    def test_a_whole_grant_that_lacks_a_unit(self) -> None:
        judge = judge_of(sub_cluster("east", task(10, 10), queue("a", pending=task(5, 2))))
        result = with_shares(result_with(judge, a={"east": task(5, 1)}), 0.5)
        self.assertEqual(broken_rules(judge, DOMINANT, result), {"whole grant"})

    def test_idle_room_within_the_tolerance_of_the_shares(self) -> None:
        judge = judge_of(sub_cluster("east", 10**6, queue("a", pending=2 * 10**6)))
        for idle, rules in ((0, set()), (20, {"idle room"})):
            result = with_shares(result_with(judge, a={"east": 10**6 - idle}), 1 - idle / 10**6)
            self.assertEqual(broken_rules(judge, DOMINANT, result), rules)

    def test_a_guarantee_that_is_lost_by_borrowing(self) -> None:
        a = queue("a", guaranteed={"vcores": 60, GPU: 1}, used={"vcores": 4, GPU: 8}, pending={"vcores": 56})
        b = queue("b", guaranteed={"vcores": 40, GPU: 7}, used={"vcores": 96})
        judge = judge_of(sub_cluster("east", {"vcores": 100, GPU: 8}, a, b))

        def rules(vcores: int, *shares: float) -> set[str]:
            result = result_with(
                judge, a={"east": {"vcores": vcores, GPU: 8}}, b={"east": {"vcores": 100 - vcores}}
            )
            return broken_rules(judge, DOMINANT, with_shares(result, *shares))

        self.assertEqual(rules(60, 1.56, 0.4), set())
        self.assertEqual(rules(4, 1, 0.96), {"share", "whole grant", "grants"})
        self.assertEqual(rules(4, 1.56, 0.4), {"whole grant", "grants"})

    def test_an_isolated_allocation_that_cannot_run_or_is_sized_by_its_own_sub_cluster(self) -> None:
        # West doubles the capacity, and so halves the shares.
        self.judge = judge_of(self.east, sub_cluster("west", task(900, 1800)))
        isolated, halved = Mode("dominant", isolated=True), (1 / 3, 1 / 3)
        self.assertEqual(self.rules(isolated, task(300, 1200), task(600, 200), halved), set())
        self.assertEqual(self.rules(isolated, task(450, 1200), task(450, 600), halved), {"grants"})
        self.assertEqual(self.rules(isolated, task(300, 1200), task(600, 200)), {"share"})
        self.assertEqual(self.rules(isolated, task(300, 1200), task(600, 200), (0.3336, 1 / 3)), {"share"})

    def test_vcores_that_limit_a_sub_cluster_that_schedules_by_memory(self) -> None:
        self.judge = judge_of(self.east | {"schedulesBy": "memory"})
        for mode in self.judge.modes():
            self.assertEqual(self.rules(mode, task(300, 1200), task(1800, 600), (2 / 3, 1 / 3)), set())
            limited = self.rules(mode, task(300, 1200), task(600, 600), (2 / 3, 1 / 3))
            self.assertEqual(limited, {"following memory"})

    def test_a_wrong_figure_in_the_explanation_of_a_share(self) -> None:
        # Under each, b has 450 vcores, which run. Spare gives it the 150 that a strands.
        def faults(**changes: object) -> list[str]:
            rounds = [
                {"round": "baseline", "through": "root.b", "total": 1 / 2},
                {"round": "spare", "through": "root", "total": 2 / 3},
            ]
            figures = {"guarantee": 0.5, "weight": 0.5, "claim": 0.5, "today": 0.5, "safe": 0, "total": 2 / 3}
            derivation = {"resource": "vcores", "rounds": rounds, **figures, **changes}
            return list(self.judge.faults_of_explanation(DOMINANT, "root.b", {"resources": [derivation]}))

        self.assertEqual(faults(), [])
        self.assertEqual(faults(guarantee=0.6), ["explanation: guarantee of root.b (vcores) is 0.6, not 0.5"])
        self.assertEqual(len(faults(rounds=[{"round": "baseline", "through": "root.b", "total": 0.5}])), 1)


class RunnerTest(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def compare(self, script: str) -> subprocess.CompletedProcess[str]:
        """Runs compare.py on the scratch folder, with a shell script for the program."""
        program = self.folder / "fedq"
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o700)
        command = [sys.executable, "-B", Path(__file__).with_name("compare.py"), program, self.folder]
        return subprocess.run([str(word) for word in command], capture_output=True, text=True)

    def test_a_wrong_result_fails_and_the_scenario_is_printed(self) -> None:
        east = sub_cluster("east", 10, queue("a", pending=7))
        (self.folder / "case.json").write_text(scenario_text(east))
        wrong = with_shares(result_with(judge_of(east), a={"east": 6}), 0.6)
        finished = self.compare(f"""[ "$1" = solve ] || exit 9\necho '{json.dumps(wrong)}'""")
        self.assertEqual(finished.returncode, 1)
        self.assertIn("--fairness=each: total: root.a has 6 memory-mb, not 7", finished.stdout)
        self.assertIn("explain ended with status 9", finished.stdout)
        self.assertIn(scenario_text(east), finished.stdout)

    def test_a_folder_without_scenarios_fails(self) -> None:
        finished = self.compare("exit 0")
        self.assertEqual(finished.returncode, 1)
        self.assertIn("holds no scenario", finished.stderr)
