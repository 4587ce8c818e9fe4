"""Seeded scenarios that are small enough for exact arithmetic, and have every awkward feature."""

from collections.abc import Iterator
from random import Random

from scenario import MEMORY, Json

GPU = "yarn.io/gpu"
PERCENTAGES = ("0%", "10%", "12.5%", "25%", "33.3%", "50%", "50%", "57%", "70%", "100%")
WEIGHTS = (0, 0, 0.5, 1, 2, 7)
PRIORITIES = (-1, 0, 1, 1, 5)
MOST_LEAVES = 6


def awkward_scenario(seed: int) -> Json:
    return _Generator(seed).scenario()


def _entries(queues: list[Json]) -> Iterator[Json]:
    for entry in queues:
        yield entry
        yield from _entries(entry.get("children", []))


class _Generator:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.dice = Random(seed)
        # Small capacities make rounding matter, and large ones leave a wrong total no rounding to hide in.
        scales = {
            MEMORY: self.dice.choice([4, 20, 100, 4096, 10**6, 10**10]),
            "vcores": self.dice.choice([3, 16, 1000]),
            GPU: self.dice.choice([1, 4, 50]),
        }
        self.scales = dict(list(scales.items())[: self.dice.choice([1, 2, 2, 3])])
        self.children: dict[str, list[str]] = {"root": []}
        self.existing: set[str] = set()

    def scenario(self) -> Json:
        self.grow_tree()
        count = self.dice.choice([1, 2, 2, 3, 3])
        sub_clusters = [self.sub_cluster(f"s{number}") for number in range(count)]
        scenario: Json = {"name": f"seed {self.seed}", "subClusters": sub_clusters}
        if self.chance(0.65):
            scenario["global"] = {"queues": self.global_queues("root")}
        if self.chance(0.6):
            self.add_rules(scenario)
        if self.chance(0.4):
            self.add_maxima_in_force(scenario)
        return scenario

    def chance(self, probability: float) -> bool:
        return self.dice.random() < probability

    def grow_tree(self) -> None:
        leaves = self.dice.randint(2, MOST_LEAVES)
        while sum(not children for children in self.children.values()) < leaves:
            above = self.dice.choice([queue for queue in self.children if queue.count(".") < 3])
            for _ in range(1 if self.children[above] else self.dice.choice([1, 2, 2, 2])):
                queue = f"{above}.{'abcdefgh'[len(self.children[above])]}"
                self.children[above].append(queue)
                self.children[queue] = []

    def sub_cluster(self, name: str) -> Json:
        capacity = {
            resource: self.dice.randint(scale, 3 * scale)
            * (not self.chance(0.3 if resource == GPU else 0.02))
            for resource, scale in self.scales.items()
        }
        return {"id": name, "capacity": capacity, "queues": self.cells("root", self.chance(0.3))}

    def cells(self, above: str, rebalanced: bool) -> list[Json]:
        cells = []
        for queue in self.children[above]:
            if self.chance(0.1):
                continue
            self.existing.add(queue)
            cell: Json = {"name": queue.rpartition(".")[2]}
            if self.chance(0.85):
                cell["guaranteed"] = self.quota(1.2)
            if self.chance(0.25):
                cell["max"] = self.quota(3)
            if rebalanced and self.chance(0.6):
                cell["applied"] = self.amounts(1.5)
            # A parent that has no children here gets a (self) leaf.
            if not self.chance(0.12) and (children := self.cells(queue, rebalanced)):
                cell["children"] = children
            elif self.chance(0.85):
                if self.chance(0.7):
                    cell["used"] = self.amounts(self.dice.choice([0.5, 1, 2.5]))
                if self.chance(0.7):
                    cell["pending"] = self.amounts(self.dice.choice([0.5, 2, 5]))
            cells.append(cell)
        return cells

    def global_queues(self, above: str) -> list[Json]:
        entries = []
        weighted = self.chance(0.35)
        for queue in self.children[above]:
            if queue not in self.existing:
                continue
            entry: Json = {"name": queue.rpartition(".")[2]}
            if self.chance(0.25):
                entry["guaranteed"] = self.quota(3)
            if self.chance(0.2):
                entry["max"] = self.quota(4)
            if weighted and self.chance(0.75):
                entry["weight"] = self.dice.choice(WEIGHTS)
            if self.children[queue]:
                entry["pooled"] = self.chance(0.3)
                entry["children"] = self.global_queues(queue)
            entries.append(entry)
        return entries

    def add_rules(self, scenario: Json) -> None:
        """The schedulers' own rules. Fair weights count in the ideal only if every sub-cluster has them."""
        all_fair = self.chance(0.3)
        for sub_cluster in scenario["subClusters"]:
            if self.chance(0.2):
                sub_cluster["schedulesBy"] = "memory"
            fair = all_fair or self.chance(0.2)
            for cell in _entries(sub_cluster["queues"]):
                if fair and self.chance(0.85):
                    cell["weight"] = self.dice.choice(WEIGHTS)
                if self.chance(0.25):
                    cell["priority"] = self.dice.choice(PRIORITIES)
                if self.chance(0.1):
                    cell["preemptable"] = False
                if "children" not in cell and self.chance(0.15 if fair else 0.6):
                    cell["userLimit"] = self.dice.choice([0.3, 0.5, 1, 1, 1.1, 2, 3])
                if self.chance(0.5) and (loads := [key for key in ("used", "pending") if key in cell]):
                    cell["containers"] = {key: self.dice.choice([1, 2, 3, 10, 400]) for key in loads}
        for entry in _entries(scenario.get("global", {}).get("queues", [])):
            if self.chance(0.15):
                entry["priority"] = self.dice.choice(PRIORITIES)

    def add_maxima_in_force(self, scenario: Json) -> None:
        for sub_cluster in scenario["subClusters"]:
            for cell in _entries(sub_cluster["queues"]):
                if self.chance(0.3):
                    cell["appliedMax"] = self.amounts(2)

    def amounts(self, most: float) -> Json:
        """Each is up to `most` times its resource's scale. A capacity is 1 to 3 times that scale."""
        return {
            resource: self.dice.randint(0, max(1, round(most * scale)))
            for resource, scale in self.scales.items()
            if self.chance(0.5 if resource == GPU else 0.9)
        }

    def quota(self, most: float) -> str | Json:
        if self.chance(0.55):
            return self.dice.choice(PERCENTAGES)
        return {
            resource: self.dice.choice(PERCENTAGES) if self.chance(0.2) else amount
            for resource, amount in self.amounts(most).items()
        }
