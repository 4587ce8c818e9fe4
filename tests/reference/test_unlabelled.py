"""The checks of unlabelled work find the faults that they are for."""

import json
import unittest

from judge import Mode
from result import Result
from scenario import MEMORY, Json, Scenario
from unlabelled import UnlabelledJudge, all_work_alike

# Of 60, the labelled work takes 25. That leaves 35 of the 50 that `logs` holds.
DOCUMENT = {
    "subClusters": [
        {
            "id": "east",
            "capacity": {MEMORY: 60},
            "queues": [
                {"name": "logs", "unlabelled": True, "used": {MEMORY: 50}},
                {"name": "vision", "guaranteed": "100%", "pending": {MEMORY: 25}},
            ],
        }
    ]
}


def result(logs: int, vision: int) -> Result:
    def row(path: str, guaranteed: int, used: int, pending: int, ideal: int) -> Json:
        cell = {"ideal": {MEMORY: ideal}, "preempt": {MEMORY: max(0, used - ideal)}}
        amounts = {"guaranteed": guaranteed, "max": 60, "used": used, "pending": pending}
        return {
            "path": path,
            "subClusters": {"east": cell},
            **cell,
            **{key: {MEMORY: n} for key, n in amounts.items()},
        }

    rows = [
        row("root", 60, 50, 25, logs + vision),
        row("root.logs", 0, 50, 0, logs),
        row("root.vision", 60, 0, 25, vision),
    ]
    return Result({"resources": [MEMORY], "queues": rows})


def faults(logs: int, vision: int) -> str:
    judge = UnlabelledJudge(DOCUMENT, Scenario(json.dumps(all_work_alike(DOCUMENT))))
    return "\n".join(judge.faults(Mode("each"), result(logs, vision), result(0, 25)))


class UnlabelledRules(unittest.TestCase):
    def test_the_right_result_passes(self) -> None:
        self.assertEqual(faults(35, 25), "")

    def test_needless_preemption_is_found(self) -> None:
        self.assertIn("and there is room", faults(34, 25))

    def test_labelled_work_that_gives_way_is_found(self) -> None:
        self.assertIn("root.vision in east keeps -1", faults(36, 24))

    def test_a_sum_above_the_capacity_is_found(self) -> None:
        self.assertIn("limit: root in east has 61", faults(36, 25))
