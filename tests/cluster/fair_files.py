"""Seeded allocation files, and what a Fair Scheduler reports once it has loaded one."""

import json
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

from queue_files import QueueFileCase, Shares, amounts_of
from testcluster.layout import GPU, Amounts, Node, amounts
from testcluster.options import Options

MEMORY = "memory-mb"
NEW_NODE = Node(amounts(30720, 12, 1, 500))


def tree_of(seed: int) -> list[str]:
    """Paths below root, parents first."""
    draw = random.Random(seed)
    paths = ["root.default", "root.q0", "root.q0.q1"]
    for number in range(2, draw.randint(7, 12)):
        parent = draw.choice(["root", *(path for path in paths[1:] if path.count(".") < 3)])
        paths.append(f"{parent}.q{number}")
    return paths


class FileDraw:
    """One allocation file for a tree, in spellings that are drawn too."""

    def __init__(self, seed: int, paths: list[str], capacity: Amounts, percentages: bool = True) -> None:
        self.percentages = percentages
        self.draw, self.paths, self.capacity = random.Random(seed), paths, capacity
        self.default_policy = self.draw.choice(["drf", "drf", "fair"])

    def text(self) -> str:
        draw = self.draw
        defaults = element(
            draw.choice(["defaultQueueSchedulingPolicy", "defaultQueueSchedulingMode"]), self.default_policy
        )
        if draw.random() < 0.15:
            defaults += element("queueMaxResourcesDefault", self._max())
        queues = self._children("root", self.default_policy)
        if draw.random() < 0.5:
            queues = f'<queue name="root">\n{queues}</queue>\n'
        return f'<?xml version="1.0"?>\n<allocations>\n{queues}{defaults}</allocations>\n'

    def _children(self, parent: str, policy: str) -> str:
        return "".join(self._queue(path, policy) for path in self.paths if path.rpartition(".")[0] == parent)

    def _queue(self, path: str, parents_policy: str) -> str:
        draw = self.draw
        policy = "drf" if parents_policy == "drf" and draw.random() < 0.8 else "fair"
        settings = []
        if policy != self.default_policy or draw.random() < 0.3:
            name = draw.choice(["schedulingPolicy", "schedulingMode"])
            settings.append(element(name, draw.choice([policy, policy.upper()])))
        if draw.random() < 0.7:
            settings.append(
                element("weight", draw.choice(["0", "0.5", "1.5", "2", "3.0", "4", "10", "2.5f"]))
            )
        if draw.random() < 0.35:
            settings.append(element("minResources", self._amounts(0, 0.3 / path.count(".") ** 2)))
        if draw.random() < 0.4:
            settings.append(element("maxResources", self._max()))
        draw.shuffle(settings)
        tag = draw.choice(["queue", "queue", "pool"])
        inside = "".join(settings) + self._children(path, policy)
        return f'<{tag} name="{path.rpartition(".")[2]}">\n{inside}</{tag}>\n'

    def _amounts(self, least: float, most: float) -> str:
        drawn = {name: round(size * self.draw.uniform(least, most)) for name, size in self.capacity.items()}
        memory, vcores = drawn[MEMORY], drawn["vcores"]
        old = [
            f"{memory} mb, {vcores} vcores",
            f"{vcores}vcores,{memory}MB",
            f"{memory}.5 mb {vcores} vcores",
        ]
        return self.draw.choice([*old, *(self._named(drawn, "") for _ in range(4))])

    def _named(self, values: Amounts, unit: str) -> str:
        names = self.draw.sample(sorted(values), self.draw.randint(1, len(values)))
        return ", ".join(f"{name}={values[name]}{unit}" for name in names)

    def _max(self) -> str:
        if self.draw.random() < 0.5 or not self.percentages:
            return self._amounts(0.05, 1.1)
        drawn = {name: self.draw.randint(5, 100) for name in self.capacity}
        both = f"{drawn['vcores']}% cpu, {drawn[MEMORY]}.5% memory"
        return self.draw.choice([f"{drawn[GPU]}%", both, self._named(drawn, "%")])


def element(name: str, text: str) -> str:
    return f"<{name}>{text}</{name}>\n"


def children_of(queue: Any) -> list[Any]:
    children = (queue.get("childQueues") or {}).get("queue", [])
    return children if isinstance(children, list) else [children]


@dataclass(frozen=True)
class Reported:
    """One resource of one queue."""

    share: float
    """The steady share, or under the policy `fair` what follows from that of memory."""
    max: int
    """Its own, cut to its parent's."""
    fitted: float
    """The share, cut to that max and scaled into the parent's."""
    rounding: float = 0
    """By how much the scheduler's whole numbers may differ from exact shares."""


def reported_below(parent: Any, above: dict[str, Reported]) -> Iterator[tuple[str, dict[str, Reported]]]:
    children = children_of(parent)
    rows: list[dict[str, Reported]] = [{} for _ in children]
    steady = [amounts_of(child["steadyFairResources"]) for child in children]
    for name, whole in above.items():
        # Each share is rounded down, and the level rises until they add up.
        rounding = whole.rounding + len(children)
        shares: list[float] = [own.get(name, 0) for own in steady]
        maxima = [amounts_of(child["maxResources"]).get(name, 0) for child in children]
        if name != MEMORY and parent["schedulingPolicy"] != "DRF":
            part = whole.share / max(above[MEMORY].share, 1)
            shares = [min(own[MEMORY] * part, most) for own, most in zip(steady, maxima, strict=True)]
            rounding = whole.rounding + (above[MEMORY].rounding + len(children)) * part
        cut = [min(share, most, whole.max) for share, most in zip(shares, maxima, strict=True)]
        scale = whole.fitted / sum(cut) if sum(cut) > whole.fitted else 1
        for row, share, most, kept in zip(rows, shares, maxima, cut, strict=True):
            row[name] = Reported(share, min(most, whole.max), kept * scale, rounding)
    for child, row in zip(children, rows, strict=True):
        yield child["queueName"], row
        yield from reported_below(child, row)


class FairFileCase(QueueFileCase):
    """A queue that a file removes lingers for ten seconds, so many files share one tree."""

    paths: ClassVar[list[str]]

    @classmethod
    def setUpClass(cls) -> None:
        cls.paths = tree_of(0)
        cls.start("south", Options(fair_queues={path: {} for path in ["root", *cls.paths]}))

    def setUp(self) -> None:
        self.await_nodes()

    def drawn_file(self, seed: int, percentages: bool = True) -> str:
        return FileDraw(seed, self.paths, self.capacities()[""], percentages).text()

    def load(self, text: str) -> None:
        self.assertEqual(self.cluster.load_queues(self.name, text.encode()), "", text)

    def change_tree(self, seed: int) -> None:
        # Hadoop would remove a root that is empty and no longer named.
        self.load(element("allocations", '<queue name="root" type="parent"/>'))
        self.eventually(lambda: children_of(self.scheduler_info()["rootQueue"]), [])
        type(self).paths = tree_of(seed)

    def check_against_scheduler(self, result: Any) -> None:
        root = {name: Reported(size, size, size) for name, size in self.capacities()[""].items()}
        rows = dict(reported_below(self.scheduler_info()["rootQueue"], root))
        self.assertCountEqual([row["path"] for row in result["queues"][1:]], rows)
        reported: Shares = {}
        for path, row in rows.items():
            for name, own in row.items():
                reported["", path, "guaranteed", name] = round(own.share)
                reported["", path, "max", name] = own.max

        def explain(key: tuple[str, str, str, str], planned: Shares, _reported: Shares) -> str:
            _, path, kind, name = key
            own, amount = rows[path][name], planned.get(key, 0)
            if kind == "max" or abs(amount - own.fitted) > math.ceil(own.rounding):
                return ""
            if own.share - own.fitted > own.rounding:
                return "minima exceed the parent's share or max, and fedq scales them down"
            return f"the scheduler's whole units add up to a difference of {abs(amount - round(own.share))}"

        self.check_shares(result, reported, explain)

    def check_files(self, seeds: range) -> None:
        for seed in seeds:
            with self.subTest(seed=seed):
                result = self.load_in_both(self.drawn_file(seed))
                self.assertIsNotNone(result)
                self.check_against_scheduler(result)

    def check_new_nodes(self, seeds: range) -> None:
        """Plans each file with one more node, and then adds that node."""
        grown = {name: size + NEW_NODE.size[name] for name, size in self.capacities()[""].items()}
        folder = self.scratch_folder()
        (folder / "overlay.json").write_text(
            json.dumps({"subClusters": [{"id": self.name, "capacity": grown}]})
        )
        overlay, queues = f"--overlay={folder}/overlay.json", f"--queues={self.name}={folder}/fair.xml"
        plans = {}
        for seed in seeds:
            text = self.drawn_file(seed)
            (folder / "fair.xml").write_text(text)
            plans[text] = self.solved(self.bare_scenario(), queues, overlay)
            # Without the file, only what the scenario states can tell the new shares.
            text = self.drawn_file(seed, percentages=False)
            (folder / "fair.xml").write_text(text)
            plans[text] = self.solved(
                self.output_of("rebalance", "-", queues, given=self.bare_scenario()), overlay
            )
        self.load(self.measurable_file())
        snapshot = self.output_of("snapshot", self.rm_option(self.name))

        self.cluster.add_node(self.name, NEW_NODE)
        self.await_nodes()
        self.eventually(lambda: amounts_of(self.scheduler_info()["rootQueue"]["steadyFairResources"]), grown)
        with self.subTest("a snapshot alone"):
            self.check_against_scheduler(self.solved(snapshot, overlay))
        for text, plan in plans.items():
            with self.subTest(text=text):
                self.load(text)
                self.tally.files += 1
                self.check_against_scheduler(plan)

    def measurable_file(self) -> str:
        """A snapshot can tell all its weights. The min holds root.default's memory until a node is added."""
        least = self.capacities()[""][MEMORY] // (
            1 + 2 * sum(path.count(".") == 1 for path in self.paths[1:])
        )

        def children(parent: str) -> str:
            return "".join(
                f'<queue name="{path.rpartition(".")[2]}"><weight>2</weight>{children(path)}</queue>'
                for path in self.paths[1:]
                if path.rpartition(".")[0] == parent
            )

        default = f'<queue name="default"><minResources>memory-mb={least + 500}</minResources></queue>'
        policy = element("defaultQueueSchedulingPolicy", "drf")
        return f"<allocations>{policy}{default}{children('root')}</allocations>"
