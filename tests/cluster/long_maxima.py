"""Seeded global maxima on real schedulers: in each mode, on a label, and on the stricter Hadoop 3.3."""

import json
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

from live_case import start_cluster
from test_apply_modes import CONTAINER, ETL, RMS, TRAIN, Queues, ThreeSchedulersCase, vector
from testcluster.cluster import Cluster
from testcluster.layout import SUB_CLUSTERS, Amounts, Application
from testcluster.options import Options

SEEDS = 2
MOST_RUNS = 8
LABEL = "ssd"
LEAVES = {"analytics": ("etl", "adhoc"), "ml": ("train", "serve"), "users": ()}

Maxima = dict[tuple[str, str], Amounts]


def drawn_global_section(dice: Random) -> dict[str, Any]:
    def entry(name: str, chance: float) -> dict[str, Any]:
        most = f"{dice.randint(20, 70)}%"
        stated = {"max": dice.choice([most, most, {"memory-mb": most}])} if dice.random() < chance else {}
        return {"name": name, **stated}

    return {
        "queues": [
            entry(name, 0.9) | {"children": [entry(leaf, 0.3) for leaf in leaves]}
            for name, leaves in LEAVES.items()
        ]
    }


def by_path(parent: Any, above: str) -> Queues:
    found: Queues = {}
    for child in parent.get("queues", {}).get("queue", []):
        path = f"{above}.{child['queueName']}"
        found |= {path: child} | by_path(child, path)
    return found


class MaximaCase(ThreeSchedulersCase):
    def queues(self, name: str) -> Queues:
        """Hadoop 3.3 does not state a queue's path."""
        return by_path(self.get(name, "scheduler")["scheduler"]["schedulerInfo"], "root")

    def maxima(self, label: str) -> Maxima:
        return {
            (name, path): vector(each["effectiveMaxResource"])
            for name, queues in self.fleet().items()
            for path, queue in queues.items()
            for each in queue["capacities"]["queueCapacitiesByPartition"]
            if each["partitionName"] == label
        }

    def settle(self, label: str, baseline: Maxima, **config: object) -> None:
        """Each plan must foretell the schedulers' maxima, and the runs must come to an end."""
        path = self.scratch_folder() / "fedq.json"
        path.write_text(json.dumps({"version": 1, **config}))
        for _ in range(MOST_RUNS):
            plan = self.apply(f"--config={path}", "--max-step=40%", "--max-preemptable=1")
            if plan["outcome"] == "unchanged":
                return
            found = self.maxima(label)
            own = next(each for each in plan["partitions"] if each["partition"] == label) if label else plan
            for part in own["subClusters"]:
                for move in part["maxMoves"]:
                    self.assertEqual(found[part["id"], move["queue"]][move["resource"]], move["then"], move)
            for cell, amounts in found.items():
                for resource, amount in amounts.items():
                    self.assertLessEqual(amount, baseline[cell][resource], cell)
        self.fail(f"it still writes: {plan}")

    def there_and_back(self, mode: str) -> None:
        original, baseline = self.settings(), self.maxima("")
        for seed in range(SEEDS):
            dice = Random(f"{mode} {seed}")
            queue = dice.choice([ETL, "root.analytics.adhoc", "root.ml.serve"])
            self.cluster.add_load(dice.choice(list(RMS)), "load", Application(queue, 100, CONTAINER))
            self.await_wants(1)
            self.settle("", baseline, **{"global": drawn_global_section(dice)})
            self.assertNotEqual(self.maxima(""), baseline)
            self.remove_load()
            self.settle("", baseline)
            self.assertEqual(self.settings(), original)


class LatestTest(MaximaCase):
    def has_label(self, name: str) -> bool:
        return any(LABEL in node.get("nodeLabels", []) for node in self.get(name, "nodes")["nodes"]["node"])

    def test_a_label(self) -> None:
        self.enter("percentage")
        shares = {"root": "100", "root.analytics": "30", ETL: "100", "root.ml": "70", TRAIN: "100"}
        queues = {path: {f"accessible-node-labels.{LABEL}.capacity": share} for path, share in shares.items()}
        for name in ("east", "south"):
            self.cluster.add_node(name, replace(SUB_CLUSTERS[name].nodes[0], label=LABEL))
            self.eventually(partial(self.has_label, name), True)
            self.edit(name, queues)
        size = 40960 + 20480

        def most() -> int:
            return sum(
                amounts["memory-mb"] for (_, path), amounts in self.maxima(LABEL).items() if path == ETL
            )

        self.eventually(most, size)
        original, plain = self.settings(), self.maxima("")
        section = {"queues": [{"name": "analytics", "max": "50%"}]}
        self.settle(LABEL, self.maxima(LABEL), partitions=[{"partition": LABEL, "global": section}])
        self.assertAlmostEqual(most(), size / 2, delta=8)
        self.assertEqual(self.maxima(""), plain)
        self.apply("--restore")
        self.assertEqual(self.settings(), original)
        # The other tests need a cluster without the label.
        self.cluster.stop()
        self.cluster.start(self.cluster.options)

    def test_each_mode(self) -> None:
        for mode in ("non-legacy", "absolute", "weight"):
            self.enter(mode)
            self.there_and_back(mode)


class OlderTest(MaximaCase):
    def schedulers(self) -> Cluster:
        cluster = start_cluster(
            Options(
                hadoop="3.3.6",
                resource_managers=list(RMS.values()),
                router=False,
                idle=True,
                queues={"east": "percentage", "west": "absolute", "south": "percentage"},
            )
        )
        self.addCleanup(cluster.stop)
        return cluster

    def test_percentages_and_amounts(self) -> None:
        self.there_and_back("3.3")
