"""Every partition of a ResourceManager that has an exclusive and a non-exclusive label."""

import json
from typing import Any

from live_case import ClusterCase, fedq, start_cluster
from relay import Relay
from testcluster import labelled_load
from testcluster.releases import DEFAULT

GIB = 1024
# Capacity, used and pending, in GiB. Two containers of logs and two of train wait.
BORROWED = {
    "": (200, 200, 8),
    "cold": (40, 0, 0),
    "fast": (40, 40, 8),
    "spare": (40, 40, 0),
}


def by_label(document: Any) -> dict[str, Any]:
    return {part.get("partition", ""): part for part in (document, *document.get("partitions", []))}


def memory(result: Any, quantity: str) -> dict[str, int]:
    return {row["path"]: row.get(quantity, {}).get("memory-mb", 0) // GIB for row in result["queues"]}


class LabelsTest(ClusterCase):
    def snapshot(self, *options: object) -> str:
        return self.output_of("snapshot", self.rm_option("east"), *options)

    def totals(self) -> dict[str, tuple[int, ...]]:
        return {
            label: tuple(memory(result, quantity)["root"] for quantity in ("max", "used", "pending"))
            for label, result in by_label(self.solved(self.snapshot())).items()
        }

    def preempted(self, *options: str) -> dict[tuple[str, str], int]:
        return {
            (label, path): amount
            for label, result in by_label(self.solved(self.snapshot(*options))).items()
            for path, amount in memory(result, "preempt").items()
            if amount and path != "root"
        }

    def check_lending(self) -> None:
        self.assertEqual((self.preempted(), self.preempted("--partition=spare")), ({}, {}))
        labelled_load.reclaim(self.cluster)
        self.eventually(self.totals, BORROWED | {"spare": (40, 40, 16)})
        self.assertEqual(self.preempted("--partition=spare"), self.preempted())
        # Of the two borrowers, only logs is known to hold nothing but unlabelled work. etl is above its max.
        self.assertEqual(self.preempted(), {("spare", "root.logs"): 16})

    def own_totals(self) -> tuple[int, ...]:
        """It sums capacity and used over all partitions, and pending over the queues of each."""
        metrics = json.loads(self.cluster.request("east", "/ws/v1/cluster/metrics"))["clusterMetrics"]
        target = "/jmx?qry=Hadoop:service=ResourceManager,name=PartitionQueueMetrics,partition=*"
        beans = json.loads(self.cluster.request("east", target))["beans"]
        return (
            metrics["totalClusterResourcesAcrossPartition"]["memory"] // GIB,
            metrics["totalUsedResourcesAcrossPartition"]["memory"] // GIB,
            sum(bean["PendingMB"] for bean in beans) // GIB,
        )

    def check_totals(self) -> None:
        self.eventually(self.own_totals, tuple(map(sum, zip(*self.totals().values(), strict=True))))

    def check_labels(self) -> None:
        whole = by_label(json.loads(self.snapshot()))
        sites = {label: part["subClusters"][0] for label, part in whole.items()}
        self.assertEqual([label for label, site in sites.items() if site.get("shareable")], ["spare"])

        def stating(label: str, key: str) -> dict[str, object]:
            return {cell["name"]: cell[key] for cell in sites[label]["queues"] if key in cell}

        self.assertEqual(stating("spare", "unlabelled"), {"logs": True, "train": True})
        self.assertEqual(stating("", "defaultLabel"), {"train": "fast"})
        for label, site in sites.items():
            self.assertEqual(json.loads(self.snapshot("--partition", label))["subClusters"], [site])

    def check_requests(self) -> None:
        relay = Relay(self.cluster.url("east-1"))
        self.addCleanup(relay.close)
        replies: list[tuple[str, bytes]] = []

        def note(target: str, body: bytes) -> bytes:
            replies.append((target, body))
            return body

        relay.on_reply = note
        self.output_of("snapshot", f"--rm=east={relay.url}")
        paths = [target.partition("?")[0].rpartition("/")[2] for target, _ in replies]
        self.assertEqual(
            [paths.count(path) for path in ("scheduler", "get-node-labels", "nodes")],
            [1, 1, 0],
        )
        names = [
            bean["name"]
            for target, body in replies
            if "QueueMetrics" in target
            for bean in json.loads(body)["beans"]
        ]
        self.assertEqual(len(names), len(set(names)))
        self.assertEqual([name for name in names if name.endswith("partition=,q0=root")], [])

    def check_recording(self) -> None:
        folder = self.scratch_folder() / "recording"
        live = self.snapshot("--record", folder)
        self.assertEqual(self.output_of("snapshot", "--from", folder), live)
        spare = json.loads(self.output_of("snapshot", "--from", folder, "--partition=spare"))
        self.assertEqual(spare["subClusters"], by_label(json.loads(live))["spare"]["subClusters"])

    def check_audit(self) -> None:
        done = fedq("audit", self.rm_option("east"), "--format=json")
        self.assertEqual((done.returncode, json.loads(done.stdout)["findings"]), (0, []))

    def test_an_exclusive_and_a_shareable_label(self) -> None:
        self.cluster = start_cluster(labelled_load.options(DEFAULT))
        self.addCleanup(self.cluster.stop)
        labelled_load.borrow(self.cluster)
        self.eventually(self.totals, BORROWED)
        checks = (
            self.check_totals,
            self.check_labels,
            self.check_requests,
            self.check_recording,
        )
        for check in (*checks, self.check_audit, self.check_lending, self.check_totals):
            with self.subTest(check.__name__):
                check()
