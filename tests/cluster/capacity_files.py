"""Seeded configurations of the Capacity Scheduler, in every mode. Some break one of its rules."""

import random
import re
from collections.abc import Callable, Mapping
from xml.sax.saxutils import escape

from testcluster.layout import UNITS, Amounts

MODES = ("percentage", "weight", "absolute", "mixed")
PREFIX = "yarn.scheduler.capacity."
DOMINANT = {"resource-calculator": "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"}

FLEXIBLE = "auto-queue-creation-v2"
CREATING = {
    # The older kind of queue is created only through a mapping.
    "queue-mappings": ",".join(f"u:{user}:root.old.{user}" for user in ("ada", "bob", "cy")),
    "queue-mappings-override.enable": "true",
    "root.queues": "old,new",
    "root.old.capacity": "40",
    "root.old.auto-create-child-queue.enabled": "true",
    "root.old.leaf-queue-template.capacity": "40",
    "root.old.leaf-queue-template.maximum-capacity": "70",
    "root.old.leaf-queue-template.user-limit-factor": "3",
    "root.new.capacity": "60",
    "root.new.queues": "named",
    "root.new.named.capacity": "2w",
    f"root.new.{FLEXIBLE}.enabled": "true",
    f"root.new.{FLEXIBLE}.template.capacity": "3w",
    f"root.new.{FLEXIBLE}.parent-template.capacity": "5w",
    f"root.new.{FLEXIBLE}.leaf-template.user-limit-factor": "2",
    f"root.new.*.{FLEXIBLE}.template.maximum-capacity": "80",
}
CHANGED_TEMPLATES = {
    "root.old.leaf-queue-template.maximum-capacity": "55",
    f"root.new.{FLEXIBLE}.leaf-template.capacity": "7w",
    f"root.*.{FLEXIBLE}.template.maximum-capacity": "90",
    "root.new.team.two.capacity": "4w",
}

# By name, without the prefix.
Settings = dict[str, str]


def to_xml(settings: Mapping[str, str]) -> str:
    entries = (
        f"  <property><name>{PREFIX}{name}</name><value>{escape(value)}</value></property>\n"
        for name, value in settings.items()
    )
    return f"<configuration>\n{''.join(entries)}</configuration>\n"


def paths_in(settings: Mapping[str, str]) -> list[str]:
    return [
        f"{name.removesuffix('.queues')}.{child.strip()}"
        for name, children in settings.items()
        if name.endswith(".queues")
        for child in children.split(",")
    ]


def _key(path: str, label: str, key: str) -> str:
    return f"{path}.accessible-node-labels.{label}.{key}" if label else f"{path}.{key}"


class Draw:
    """One configuration, for partitions of these capacities."""

    def __init__(self, seed: int, capacities: Mapping[str, Amounts], modes: tuple[str, ...] = MODES) -> None:
        self.random = random.Random(seed)
        self.mode = modes[seed % len(modes)]
        self.settings: Settings = {"legacy-queue-mode.enabled": "false"} if self.mode == "mixed" else {}
        # Amounts may have been written for a larger or a smaller cluster.
        scale = self.random.choice([0.6, 1, 1, 1.5])
        sizes = {
            label: {resource: amount * scale for resource, amount in size.items()}
            for label, size in capacities.items()
            if not label or self._chance(0.7)
        }
        self.settings |= {_key("root", label, "capacity"): "100" for label in sizes if label}
        self._add_family("root", sizes, sizes)
        if self._chance(0.25):
            self._break_a_rule()

    def is_overbooked(self, family: list[str], capacities: Mapping[str, Amounts]) -> bool:
        """Whether the siblings' percentages of some resource add up to more than 100."""

        def percent(path: str, label: str, resource: str) -> float:
            text = self.settings.get(_key(path, label, "capacity"), "")
            found = re.search(rf"^([0-9.]+)$|{resource.removesuffix('-mb')}=([0-9.]+)%", text)
            return float(found[1] or found[2]) if found else 0

        return any(
            sum(percent(path, label, resource) for path in family) > 100.001
            for label, size in capacities.items()
            for resource in size
        )

    def _chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def _split(self, count: int) -> list[float]:
        """Percentages above 0 that add up to 100."""
        step = self.random.choice([500, 100, 25, 1])
        cuts = [0, *sorted(self.random.sample(range(step, 10000, step), count - 1)), 10000]
        return [(high - low) / 100 for low, high in zip(cuts, cuts[1:], strict=False)]

    def _add_family(
        self, parent: str, sizes: Mapping[str, Mapping[str, float]], maxima: Mapping[str, Mapping[str, float]]
    ) -> None:
        paths = [
            f"{parent}.{parent[4:].rpartition('.')[2]}{name}" for name in "abcd"[: self.random.randint(1, 4)]
        ]
        self.settings[f"{parent}.queues"] = self.random.choice([",", ", ", ",\n  "]).join(
            path.rpartition(".")[2] for path in paths
        )
        if self._chance(0.3):
            self.settings[f"{parent}.ordering-policy"] = self.random.choice(
                ["utilization", "priority-utilization"]
            )
        has_weights = self.mode == "weight" and self._chance(0.7)
        own_sizes: dict[str, dict[str, dict[str, float]]] = {path: {} for path in paths}
        own_maxima: dict[str, dict[str, dict[str, float]]] = {path: {} for path in paths}
        for label, size in sizes.items():
            members = [path for path in paths if not label or path == paths[0] or self._chance(0.7)]
            for path, percent in zip(members, self._split(len(members)), strict=True):
                own = own_sizes[path][label] = {name: amount * percent / 100 for name, amount in size.items()}
                most = self.random.uniform(percent, 100)
                own_maxima[path][label] = dict(maxima[label])
                self.settings[_key(path, label, "capacity")] = self._capacity(percent, own, has_weights)
                if self._chance(0.6):
                    own_maxima[path][label] = {
                        name: amount * most / 100 for name, amount in maxima[label].items()
                    }
                    self.settings[_key(path, label, "maximum-capacity")] = self._max(
                        most, own_maxima[path][label], label
                    )
        for path in paths:
            self._add_rules(path, [label for label in own_sizes[path] if label], len(sizes) > 1)
            if path.count(".") < 3 and self._chance(0.4):
                self._add_family(path, own_sizes[path], own_maxima[path])

    def _capacity(self, percent: float, size: Mapping[str, float], has_weights: bool) -> str:
        weight = f"{self.random.choice([1, 2, 3, 0.5, 10, 7.25])}w"
        if self.mode == "absolute":
            return self._vector({name: self._amount(name, amount) for name, amount in size.items()})
        if self.mode != "mixed":
            return (
                weight
                if has_weights
                else self.random.choice(["{:g}", "{:.2f}", " {:g} ", "{:g}f", "{:e}"]).format(percent)
            )
        parts = {
            name: self.random.choice([self._amount(name, amount), f"{percent:g}%", weight])
            for name, amount in size.items()
        }
        amounts = {name: self._amount(name, amount) for name, amount in size.items()}
        return self.random.choice([f"{percent:g}", "40", weight, self._vector(parts), self._vector(amounts)])

    def _max(self, percent: float, size: Mapping[str, float], label: str) -> str:
        amounts = self._vector({name: self._amount(name, amount) for name, amount in size.items()})
        if self.mode == "absolute":
            return amounts
        choices = [f"{percent:.1f}", f"{int(percent) + 1}", "100" if label else "-1"]
        vectors = [amounts, self._vector(dict.fromkeys(size, f"{percent:.0f}%"))]
        return self.random.choice(choices + vectors if self.mode == "mixed" else choices)

    def _amount(self, resource: str, amount: float) -> str:
        if resource == "memory-mb":
            whole = max(int(amount), 1)
            return f"{whole // 1024}Gi" if whole % 1024 == 0 else str(whole)
        return f"{int(amount)}{UNITS.get(resource, '')}"

    def _vector(self, values: Mapping[str, str]) -> str:
        entries = (f"{name.removesuffix('-mb')}={value}" for name, value in values.items())
        return f"[{self.random.choice([',', ', ']).join(entries)}]"

    def _add_rules(self, path: str, labels: list[str], has_labels: bool) -> None:
        # A queue that lists no labels has its parent's.
        if has_labels and self._chance(0.7):
            self.settings[f"{path}.accessible-node-labels"] = ",".join(labels) or " "
        if labels and self._chance(0.3):
            self.settings[f"{path}.default-node-label-expression"] = labels[0]
        choices = {
            "user-limit-factor": ["-1", "0.5", "2", "10"],
            "priority": ["1", "-3", "0x10"],
            "state": ["STOPPED"],
            "maximum-applications": ["0", "50", "-1"],
            "disable_preemption": ["true", "false"],
        }
        for key, values in choices.items():
            if self._chance(0.15):
                self.settings[f"{path}.{key}"] = self.random.choice(values)

    def _break_a_rule(self) -> None:
        """Not every one of these is a fault in every mode."""
        path = self.random.choice(paths_in(self.settings))
        parent = path.rpartition(".")[0]
        numbers = ["user-limit-factor", "priority", "maximum-applications"]
        faults: list[Callable[[], Settings]] = [
            lambda: {
                f"{path}.capacity": self.random.choice(
                    ["3", "0", "101", "-5", "40%", "ten", "2w", "10001w", "2w "]
                )
            },
            lambda: {
                f"{path}.capacity": self.random.choice(
                    ["[memory=1.5Gi]", "[memory=1024 ,vcores=1]", "[memory=900Ti]"]
                )
            },
            lambda: {
                f"{path}.maximum-capacity": self.random.choice(
                    ["80%", "1w", "[memory=1,vcores=0]", "[memory=900Ti]", "150"]
                )
            },
            lambda: {_key(path, "fast", "maximum-capacity"): self.random.choice(["-1", "101"])},
            lambda: {_key(path, "fast", "capacity"): "7"},
            lambda: {f"{path}.state": self.random.choice(["DRAINING", " RUNNING", "stopped"])},
            lambda: {f"{path}.ordering-policy": self.random.choice(["fair", "utilization"])},
            lambda: {f"{path}.accessible-node-labels": self.random.choice(["*", "other"])},
            lambda: {f"{path}.default-node-label-expression": "other"},
            lambda: {f"{path}.{self.random.choice(numbers)}": "1,5"},
            lambda: {f"{parent}.queues": self.settings[f"{parent}.queues"] + ",extra"},
            lambda: {"queue-mappings": self.random.choice(["u:ada:nowhere", "ada:a", "u:%user:%user"])},
        ]
        self.settings |= self.random.choice(faults)()
