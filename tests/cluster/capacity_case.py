"""Holds `--queues` to a real Capacity Scheduler that has loaded the same file."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, ClassVar

from capacity_files import DOMINANT, MODES, Draw, Settings, paths_in, to_xml
from queue_files import QueueFileCase, Shares, amounts_of, shares_in
from testcluster.layout import Node, amounts
from testcluster.options import Options

_RULES = ("closed", "priority", "userLimit", "autoCreate", "defaultLabel", "preemptable", "unlabelled")
_PLACEHOLDER = {"root.queues": "none", "root.none.capacity": "100", "root.none.state": "STOPPED"}


def _queues_below(queue: Any, path: str = "root") -> Iterator[tuple[str, Any]]:
    for child in (queue.get("queues") or {}).get("queue", []):
        own = f"{path}.{child['queueName']}"
        yield own, child
        yield from _queues_below(child, own)


def _rules_below(queues: Any, path: str) -> Iterator[tuple[str, dict[str, object]]]:
    for queue in queues:
        own = f"{path}.{queue['name']}"
        yield own, {key: queue[key] for key in _RULES if key in queue}
        yield from _rules_below(queue.get("children", []), own)


def rules_in(scenario: str) -> dict[str, dict[str, object]]:
    """What each partition and cell states beside its numbers."""
    top = json.loads(scenario)
    rules = {}
    for partition in [top, *top.get("partitions", [])]:
        name, own = f"{partition.get('partition', '')}:root", partition["subClusters"][0]
        rules[name] = {key: own.get(key) for key in ("tied", "autoCreate", "closed")}
        rules |= dict(_rules_below(own.get("queues", []), name))
    return rules


def _parent_of(path: str) -> str:
    return path.rpartition(".")[0]


class CapacityCase(QueueFileCase):
    """Its ResourceManager has GPUs, a resource with a unit, and two labels."""

    loaded: ClassVar[list[str]]

    @classmethod
    def start_release(cls, version: str = Options().hadoop) -> None:
        cls.start("east", Options(hadoop=version, queues={"east": {"root": {}, "root.none": {"capacity": "100"}}}))
        # Sizes that few percentages divide evenly.
        cls.cluster.add_node("east", Node(amounts(33333, 37, 3, 777)))
        cls.cluster.add_node("east", Node(amounts(51001, 23, 5, 901), "ssd"))
        cls.loaded = ["root.none"]

    def setUp(self) -> None:
        self.await_nodes()

    def clear(self) -> None:
        """A scheduler removes only stopped queues, and remembers the state of those that stay."""
        stopped = {f"{path}.state": "STOPPED" for path in self.loaded}
        self.assertEqual(self.cluster.load_queues(self.name, to_xml(stopped | _PLACEHOLDER).encode()), "")
        self.loaded.clear()

    def reported(self) -> Shares:
        """A queue that may not use a label can run nothing on it, whatever the reply says."""
        shares = {}
        for path, queue in _queues_below(self.scheduler_info()):
            for entry in queue["capacities"]["queueCapacitiesByPartition"]:
                label = entry["partitionName"]
                if label and not {label, "*"} & set(queue.get("nodeLabels", [])):
                    continue
                for key, field in (("guaranteed", "effectiveMinResource"), ("max", "effectiveMaxResource")):
                    shares |= {(label, path, key, name): size for name, size in amounts_of(entry[field]).items()}
        return shares

    def fitted(self, reported: Shares) -> dict[tuple[str, str, str, str], float]:
        """No max exceeds the parent's, no guarantee its max, and no family its parent's guarantee."""
        fit: dict[tuple[str, str, str, str], float] = {}
        paths = sorted({path for _, path, _, _ in reported})
        for label, capacity in self.capacities().items():
            for resource, whole in capacity.items():
                most, least = {"root": float(whole)}, {"root": float(whole)}
                for parent in ["root", *paths]:
                    family = [path for path in paths if _parent_of(path) == parent]
                    for path in family:
                        most[path] = min(reported.get((label, path, "max", resource), 0), most[parent])
                        least[path] = min(reported.get((label, path, "guaranteed", resource), 0), most[path])
                    if (asked := sum(least[path] for path in family)) > least[parent]:
                        least |= {path: least[path] * least[parent] / asked for path in family}
                for key, sizes in (("guaranteed", least), ("max", most)):
                    fit |= {(label, path, key, resource): size for path, size in sizes.items()}
        return fit

    def compare(self, result: Any, is_legacy: bool = True) -> None:
        reported = self.reported()
        fit = self.fitted(reported)
        families = Counter(map(_parent_of, {path for _, path, _, _ in reported}))

        def rounding(path: str, key: str) -> int:
            """A unit for each level. A weight also gets what its siblings lose to rounding."""
            own = families[_parent_of(path)] if key == "guaranteed" and not is_legacy else 1
            return own + rounding(_parent_of(path), key) if path != "root" else 0

        def explain(entry: tuple[str, str, str, str], planned: Shares, _: Shares) -> str:
            _, path, key, _ = entry
            if abs(planned.get(entry, 0) - reported.get(entry, 0)) <= rounding(path, key):
                return f"{key}: rounding at each level adds up"
            if abs(planned.get(entry, 0) - fit.get(entry, 0)) <= rounding(path, key):
                return f"{key}: the RM reports more than the queue's max or its parent has"
            return ""

        self.check_shares(result, reported, explain)

    def load(self, settings: Settings, scenario: str = "") -> Any:
        self.loaded.extend(paths_in(settings))
        return self.load_in_both(to_xml(DOMINANT | settings), scenario)

    def snapshot(self) -> str:
        return self.output_of("snapshot", self.rm_option(self.name))

    def check_own_file_changes_no_rule(self) -> None:
        snapshot = self.snapshot()
        before, after = (
            rules_in(self.output_of("rebalance", "-", *options, given=snapshot))
            for options in ([], [self.queues_option()])
        )
        self.assertEqual(after, before, self.cluster.queue_file(self.name).read_text())

    def check_seeds(self, seeds: Iterable[int], modes: tuple[str, ...] = MODES) -> None:
        for seed in seeds:
            draw = Draw(seed, self.capacities(), modes)
            with self.subTest(seed=seed, mode=draw.mode):
                self.clear()
                if result := self.load(draw.settings):
                    self.compare(result, draw.mode != "mixed")
                    self.check_own_file_changes_no_rule()
