"""Draws a sub-cluster from a seed: nodes, queues in round numbers as operators write them, and a load."""

from dataclasses import dataclass
from random import Random

from testcluster.layout import Amounts, Application, Node, QueueSettings, amounts

KINDS = ("capacity, default", "capacity, dominant", "fair, fair", "fair, drf")

_GIB = 1024
# In GiB and vcores. Stock YARN grants no container above 8 GiB or 4 vcores.
_NODE_SHAPES = ((64, 16), (64, 32), (96, 32), (128, 32), (128, 64), (192, 48))
_CONTAINER_SHAPES = ((1, 1), (2, 1), (2, 2), (4, 1), (4, 2), (6, 2), (8, 2), (8, 4))
# How often a queue is a parent, by its level.
_PARENT_ODDS = {1: 0.5, 2: 0.25, 3: 0.0}
_USERS = ("ada", "bob", "eve")


@dataclass(frozen=True)
class Configuration:
    kind: str
    """One of KINDS: the scheduler, and its calculator or policy."""
    nodes: list[Node]
    queues: QueueSettings
    containers: dict[str, Amounts]
    """The size of each leaf's containers, as they are granted."""
    applications: dict[str, Application]
    """In the order of their arrival."""


def draw(seed: int) -> Configuration:
    """Consecutive seeds take the kinds in turn, first with one size of container and then with many."""
    return _Draw(seed).configuration()


class _Draw:
    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.kind = KINDS[seed % len(KINDS)]
        self.mixed_sizes = seed // len(KINDS) % 2 == 1
        gib, vcores = self.random.choice(_NODE_SHAPES)
        self.nodes = [Node(amounts(gib * _GIB, vcores))] * self.random.randint(3, 8)
        self.total = {name: amount * len(self.nodes) for name, amount in self.nodes[0].size.items()}
        self.mode = self.random.choices(("percentage", "weight", "absolute"), (70, 15, 15))[0]
        self.queues: QueueSettings = {"root": {}}
        # Each queue's part of the cluster when all are busy, and the most that it may have.
        self.share = {"root": 1.0}
        self.ceiling = {"root": 1.0}
        self.leaves: list[str] = []

    def configuration(self) -> Configuration:
        self._add_children("root", 1)
        usual = self.random.choice(_CONTAINER_SHAPES)
        hungry = self.random.sample(self.leaves, 2)
        containers: dict[str, Amounts] = {}
        applications: dict[str, Application] = {}
        for leaf in self.leaves:
            gib, vcores = self.random.choice(_CONTAINER_SHAPES) if self.mixed_sizes else usual
            # The default calculator turns every request into one for a single vcore.
            containers[leaf] = amounts(gib * _GIB, 1 if self.kind == "capacity, default" else vcores)
            applications |= self._load(leaf, amounts(gib * _GIB, vcores), leaf in hungry)
        arrivals = dict(self.random.sample(list(applications.items()), len(applications)))
        return Configuration(self.kind, self.nodes, self.queues, containers, arrivals)

    def _chance(self, odds: float) -> bool:
        return self.random.random() < odds

    def _add_children(self, parent: str, level: int) -> None:
        count = self.random.randint(2, 4 if level == 1 else 3)
        # The short names differ throughout the tree, as older releases of Hadoop demand.
        stem = "" if level == 1 else parent.rpartition(".")[2]
        children = [f"{parent}.{stem}{letter}" for letter in "abcd"[:count]]
        fair = self.kind.startswith("fair")
        settings = (self._fair_children if fair else self._capacity_children)(parent, children)
        for child in children:
            self.queues[child] = settings[child]
            if self._chance(_PARENT_ODDS[level]):
                self._add_children(child, level + 1)
            else:
                self.leaves.append(child)
                self.queues[child] |= {} if fair else self._user_limits()

    def _split(self, whole: int, count: int) -> list[int]:
        """Positive parts that add up to `whole`."""
        cuts = [0, *sorted(self.random.sample(range(1, whole), count - 1)), whole]
        return [high - low for low, high in zip(cuts, cuts[1:], strict=False)]

    def _part_of_cluster(self, fraction: float) -> tuple[int, int]:
        """In MB and vcores, rounded down to whole GiB."""
        gib = max(1, int(self.total["memory-mb"] / _GIB * fraction))
        return gib * _GIB, max(1, int(self.total["vcores"] * fraction))

    def _capacity_children(self, parent: str, children: list[str]) -> QueueSettings:
        # Steps of 5%, and at least 10% each.
        percents = [5 * (part + 1) for part in self._split(20 - len(children), len(children))]
        # Priorities count only under this policy, which some operators forget to set.
        prioritised = self._chance(0.3)
        if prioritised and self._chance(0.8):
            self.queues[parent]["ordering-policy"] = "priority-utilization"
        settings: QueueSettings = {}
        for child, percent in zip(children, percents, strict=True):
            most = self.random.randrange(percent, 100, 5) if self._chance(0.4) else 100
            self.share[child] = self.share[parent] * percent / 100
            self.ceiling[child] = self.ceiling[parent] * most / 100
            own = {"capacity": f"{percent // 5}w" if self.mode == "weight" else str(percent)}
            own |= {"maximum-capacity": str(most)} if most < 100 else {}
            if self.mode == "absolute":
                fractions = {"capacity": self.share[child], "maximum-capacity": self.ceiling[child]}
                own = {
                    key: "[memory={},vcores={}]".format(*self._part_of_cluster(fractions[key])) for key in own
                }
            settings[child] = own | ({"priority": str(self.random.randint(0, 2))} if prioritised else {})
        return settings

    def _user_limits(self) -> dict[str, str]:
        own = {}
        if self._chance(0.6):
            own["user-limit-factor"] = self.random.choice(("1.5", "2", "2", "3", "4", "10", "-1"))
        if self._chance(0.25):
            own["minimum-user-limit-percent"] = self.random.choice(("25", "50"))
        if self._chance(0.25):
            own["ordering-policy"] = "fair"
        return own

    def _fair_children(self, parent: str, children: list[str]) -> QueueSettings:
        weights = [self.random.choice((0.5, 1, 1, 1, 2, 2, 3, 4, 5)) for _ in children]
        settings: QueueSettings = {}
        for child, weight in zip(children, weights, strict=True):
            self.share[child] = self.share[parent] * weight / sum(weights)
            own = {} if weight == 1 else {"weight": str(weight)}
            least = 0.0
            if self._chance(0.35):
                # Together the minima fit in the parent's share.
                least = self.share[parent] * self.random.randrange(20, 101, 10) / 100 / len(children)
                own["minResources"] = "{} mb, {} vcores".format(*self._part_of_cluster(least))
            if self._chance(0.35):
                most = max(least, self.share[child]) * self.random.choice((1, 1.25, 1.5, 2))
                absolute = "{} mb, {} vcores".format(*self._part_of_cluster(min(most, 1)))
                own["maxResources"] = absolute if self._chance(0.7) else f"{min(100, int(most * 100) + 1)}%"
            settings[child] = own
        return settings

    def _load(self, leaf: str, size: Amounts, hungry: bool) -> dict[str, Application]:
        appetite = self.random.choices(("idle", "modest", "hungry"), (15, 25, 60))[0]
        if hungry or appetite == "hungry":
            fraction = self.random.choice((2 * self.share[leaf], 4 * self.share[leaf], 1, 2))
        elif appetite == "modest":
            fraction = self.share[leaf] * self.random.uniform(0.2, 0.9)
        else:
            return {}
        filling = min(self.total[name] / amount for name, amount in size.items())
        wanted = max(1, round(filling * fraction))
        users = min(wanted, self.random.choice((1, 1, 2, 3)))
        return {
            f"{leaf}-{user}": Application(leaf, count, size, user=user)
            for user, count in zip(_USERS, self._split(wanted, users), strict=False)
        }
