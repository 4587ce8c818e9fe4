"""What fedq must read under the load of known_load.py. It follows from the settings and the jobs."""

import json
from collections.abc import Iterator
from typing import Any

from first_state import NONE, RESOURCES, Vector, plus, times
from live_case import ClusterCase, start_cluster
from testcluster import known_load
from testcluster.known_load import Job
from testcluster.options import Options

NODE = (40960, 40, 8, 400)
# A queue's guarantee and max in east.
SHARES = {
    "root.prod": ("50%", None),
    "root.prod.etl": ("60%", None),
    "root.prod.train": ("40%", None),
    "root.adhoc": ("30%", "40%"),
    "root.masters": ("10%", "10%"),
    "root.few": ("5%", None),
    "root.closed": ("5%", None),
}

Cells = dict[str, Any]


def vector(amounts: dict[str, int]) -> Vector:
    return tuple(amounts.get(name, 0) for name in RESOURCES)


def having(key: str, cells: Cells, value: object = True) -> set[str]:
    return {path for path, cell in cells.items() if cell.get(key) == value}


def load_in(cells: Cells) -> dict[str, tuple[Vector, Vector]]:
    """What each busy queue uses, and what it has pending."""
    load = {
        path: (vector(one.get("used", {})), vector(one.get("pending", {}))) for path, one in cells.items()
    }
    return {path: amounts for path, amounts in load.items() if amounts != (NONE, NONE)}


def load_of(jobs: list[Job], name: str, label: str = "") -> dict[str, tuple[Vector, Vector]]:
    load: dict[str, tuple[Vector, Vector]] = {}
    for job in jobs:
        asked = job.application
        if (job.sub_cluster, asked.label) == (name, label):
            used, pending = load.get(asked.queue, (NONE, NONE))
            load[asked.queue] = (
                plus(used, times(job.granted, vector(asked.size))),
                plus(pending, times(asked.containers - job.granted, vector(asked.size))),
            )
    return load


def _cells(queues: list[Any], parent: str) -> Iterator[tuple[str, Any]]:
    for queue in queues:
        path = f"{parent}.{queue['name']}"
        yield path, queue
        yield from _cells(queue.get("children", []), path)


class KnownLoadCase(ClusterCase):
    def start(self, options: Options) -> None:
        self.cluster = start_cluster(options)
        self.addCleanup(self.cluster.stop)
        self.jobs = known_load.jobs(options.release)
        known_load.submit(self.cluster)

    def snapshot(self, name: str, *options: str) -> tuple[Vector, Cells]:
        """The sub-cluster's size, and its queues by path."""
        (found,) = json.loads(self.output_of("snapshot", self.rm_option(name), *options))["subClusters"]
        return vector(found["capacity"]), dict(_cells(found["queues"], "root"))

    def check_capacity_scheduler(self) -> None:
        whole = times(5, NODE)
        size, cells = self.snapshot("east")
        self.assertEqual(size, whole)
        self.assertEqual(load_in(cells), load_of(self.jobs, "east"))
        self.assertEqual(
            {path: (cells[path]["guaranteed"], cells[path].get("max")) for path in SHARES}, SHARES
        )
        self.assertEqual(cells["root.prod.etl"]["userLimit"], 1)
        priorities = {path: cell["priority"] for path, cell in cells.items() if cell.get("priority")}
        # 3.1 tells priorities to nobody: its tree has none, and its scheduler-conf cannot be read.
        is_told = self.cluster.options.release.series != "3.1"
        self.assertEqual(priorities, {"root.prod.etl": 2, "root.prod.train": 1} if is_told else {})
        self.assertEqual(having("preemptable", cells, False), {"root.adhoc"})
        self.assertEqual(having("atAmLimit", cells), {"root.masters"})
        self.assertEqual(having("closed", cells), {"root.few", "root.closed"})

    def check_label(self) -> None:
        size, cells = self.snapshot("east", "--partition=fast")
        self.assertEqual(size, NODE)
        self.assertEqual(load_in(cells), load_of(self.jobs, "east", "fast"))
        self.assertEqual(cells["root.prod"]["guaranteed"], "100%")
        self.assertEqual(cells["root.prod.etl"]["guaranteed"], "75%")
        self.assertEqual(cells["root.prod.train"]["guaranteed"], "25%")

    def check_fair_scheduler(self, has_beans: bool = True) -> None:
        size, cells = self.snapshot("south")
        self.assertEqual(size, times(5, (20480, 20, 4, 200)))
        found, expected = load_in(cells), load_of(self.jobs, "south")
        if not has_beans:
            # The tree cuts a queue's demand to its max, so it hides what adhoc has pending.
            self.assertEqual(found.pop("root.adhoc")[0], expected.pop("root.adhoc")[0])
        self.assertEqual(found, expected)
        self.assertEqual(vector(cells["root.prod.etl"]["min"])[:2], (30720, 30))
        # It is more than its parent has, so only a solve scales it down.
        self.assertEqual(vector(cells["root.prod.etl"]["guaranteed"])[:2], (30720, 30))
        self.assertEqual(vector(cells["root.adhoc"]["max"])[:2], (30720, 30))
        for path, weight in (("root.prod", 5), ("root.adhoc", 2), ("root.masters", 2), ("root.idle", 10)):
            self.assertAlmostEqual(cells[path]["weight"] / cells["root.few"]["weight"], weight, delta=0.01)
        self.assertEqual(having("atAmLimit", cells), {"root.masters"})
        self.assertEqual(having("atApplicationLimit", cells), {"root.few"})
