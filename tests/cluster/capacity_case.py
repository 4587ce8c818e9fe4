"""Holds `--queues` to a real Capacity Scheduler that has loaded the same file."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

from capacity_files import DOMINANT, MODES, PREFIX, Draw, Settings, paths_in, to_xml
from queue_files import QueueFileCase, Shares, amounts_of, shares_in
from testcluster.layout import Application, Node, QueueSettings, amounts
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
        # A scheduler that starts in legacy queue mode and leaves it gives some queues no applications.
        properties = {f"{PREFIX}legacy-queue-mode.enabled": "false"}
        queues: QueueSettings = {"root": {}, "root.none": {"capacity": "100"}}
        cls.start("east", Options(hadoop=version, queues={"east": queues}, properties=properties))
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
        shares: Shares = {}
        for path, queue in _queues_below(self.scheduler_info()):
            for entry in queue["capacities"]["queueCapacitiesByPartition"]:
                label = entry["partitionName"]
                if label and not {label, "*"} & set(queue.get("nodeLabels", [])):
                    continue
                for key, field in (("guaranteed", "effectiveMinResource"), ("max", "effectiveMaxResource")):
                    shares |= {
                        (label, path, key, name): size for name, size in amounts_of(entry[field]).items()
                    }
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

    def misplaced_maxima(self) -> set[tuple[str, str, str]]:
        """`AbstractCSQueue.setMaxCapacity` drops its label, which shows on a created leaf that waits."""
        return {
            ("", path, "max")
            for path, queue in _queues_below(self.scheduler_info())
            if queue.get("creationMethod") == "dynamicLegacy"
            and not queue["capacity"]
            and len(queue["capacities"]["queueCapacitiesByPartition"]) > 1
        }

    def compare(self, result: Any, is_legacy: bool = True) -> bool:
        """Returns whether rounding alone has given some queue its only memory."""
        reported, planned = self.reported(), shares_in(result)
        fit = self.fitted(reported)
        families = Counter(map(_parent_of, {path for _, path, _, _ in reported}))

        def rounding(path: str, key: str) -> int:
            """A unit for each level. A weight also gets what its siblings lose to rounding."""
            own = families[_parent_of(path)] if key == "guaranteed" and not is_legacy else 1
            return own + rounding(_parent_of(path), key) if path != "root" else 0

        # Outside legacy queue mode, a queue without memory gets nothing else.
        with_remainders = [
            (label, _parent_of(path))
            for (label, path, key, resource), size in reported.items()
            if not is_legacy
            and (key, resource) == ("guaranteed", "memory-mb")
            and 0 < size <= rounding(path, key)
            and not planned.get((label, path, key, resource))
        ]

        misplaced = self.misplaced_maxima()

        def explain(entry: tuple[str, str, str, str], *_: Shares) -> str:
            label, path, key, resource = entry
            if abs(planned.get(entry, 0) - reported.get(entry, 0)) <= rounding(path, key):
                return f"{key}: rounding at each level adds up"
            if abs(planned.get(entry, 0) - fit.get(entry, 0)) <= rounding(path, key):
                return f"{key}: the RM reports more than the queue's max or its parent has"
            if entry[:3] in misplaced:
                return f"{key}: a refresh gives a created leaf without capacity its max on a label"
            is_near = any(label == own and path.startswith(f"{parent}.") for own, parent in with_remainders)
            if is_near and key == "guaranteed" and resource != "memory-mb":
                return f"{key}: a weight gets a remainder of memory, and so shares the other resources"
            return ""

        self.check_shares(result, reported, explain)
        return bool(with_remainders)

    def load(self, settings: Settings, scenario: str = "") -> Any:
        self.loaded.extend(paths_in(settings))
        return self.load_in_both(to_xml(DOMINANT | settings), scenario)

    def snapshot(self) -> str:
        return self.output_of("snapshot", self.rm_option(self.name))

    def check_own_file_changes_nothing(self) -> None:
        snapshot, text = self.snapshot(), self.cluster.queue_file(self.name).read_text()
        before, after = (
            self.output_of("rebalance", "-", *options, given=snapshot)
            for options in ([], [self.queues_option()])
        )
        self.assertEqual(rules_in(after), rules_in(before), text)
        old, new = shares_in(self.solved(before)), shares_in(self.solved(after))
        reported, misplaced = self.reported(), self.misplaced_maxima()
        changes = {}
        for key in old.keys() | new.keys():
            was, now, real = (shares.get(key, 0) for shares in (old, new, reported))
            if abs(now - was) > 1 and abs(now - real) <= 1:
                self.tally.causes["the file is within a unit of the RM, and not of the snapshot"] += 1
            elif abs(now - was) > 1 and key[:3] not in misplaced:
                changes[key] = {"snapshot": was, "file": now, "RM": real}
        self.assertEqual(changes, {}, text)

    def is_order_in_doubt(self, draw: Draw) -> bool:
        """A scheduler starts with the root's children in the file's order. A refresh sorts them by hash."""
        listed = [path for path in paths_in(draw.settings) if _parent_of(path) == "root"]
        served = [path for path, _ in _queues_below(self.scheduler_info()) if _parent_of(path) == "root"]
        return draw.mode == "mixed" and served != listed and draw.is_overbooked(listed, self.capacities())

    def check_seeds(self, seeds: Iterable[int], modes: tuple[str, ...] = MODES) -> None:
        for seed in seeds:
            draw = Draw(seed, self.capacities(), modes)
            with self.subTest(seed=seed, mode=draw.mode):
                self.clear()
                result = self.load(draw.settings)
                if result and self.is_order_in_doubt(draw):
                    self.tally.causes["a refresh reorders the root's children, which ask for over 100%"] += 1
                elif result and not self.compare(result, draw.mode != "mixed"):
                    self.check_own_file_changes_nothing()

    def check_templates(self, settings: Settings, changed: Settings) -> None:
        """Both are of the queues of `CREATING`. Six users each make the scheduler create one."""
        is_legacy = "legacy-queue-mode.enabled" not in settings
        self.clear()
        self.assertIsNotNone(self.load(settings))
        queues = dict.fromkeys(("ada", "bob", "cy"), "root.old.any")
        queues |= {"di": "root.new.solo", "ed": "root.new.team.one", "flo": "root.new.team.two"}
        for user, queue in queues.items():
            self.cluster.add_load(self.name, user, Application(queue, 1, amounts(1024, 1), user=user))
            self.addCleanup(self.cluster.remove_load, self.name, user)
        leaves = {"root.old.ada", "root.old.bob", "root.old.cy", *queues.values()} - {"root.old.any"}

        def busy() -> object:
            rows = self.solved(self.snapshot())["queues"]
            return leaves & {row["path"] for row in rows if row["used"] or row["pending"]}

        self.eventually(busy, leaves)
        self.compare(self.solved(self.snapshot(), self.queues_option()), is_legacy)
        self.check_own_file_changes_nothing()
        before = self.snapshot()
        self.compare(self.load(settings | changed, before), is_legacy)
        self.check_own_file_changes_nothing()
