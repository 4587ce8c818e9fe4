"""Holds a fedq program to a saved configuration. No ResourceManager is needed."""

import json
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from testcluster.layout import Amounts
from testcluster.processes import run

from .saved import Leaf, read_leaves


@dataclass(frozen=True)
class Verdict:
    leaf: Leaf
    solved: Amounts
    """The leaf's `ideal` under --isolated."""
    largest_container: Amounts
    """Per resource, among the configuration's leaves with a load."""

    @property
    def level(self) -> int:
        return self.leaf.path.count(".")

    @property
    def contended(self) -> bool:
        return self.leaf.held < self.leaf.wanted

    @property
    def containers(self) -> float:
        """What fedq gives, in the resource in which it is furthest from what the leaf holds."""
        counts = (self.solved.get(name, 0) / size for name, size in self.leaf.container.items())
        return max(counts, key=lambda count: abs(count - self.leaf.held))

    @property
    def within_own(self) -> bool:
        """Within one of the leaf's own containers per level."""
        return self._is_within(self.leaf.container)

    @property
    def within_largest(self) -> bool:
        """Within one of the configuration's largest containers per level."""
        return self._is_within(self.largest_container)

    def afresh(self) -> "Verdict":
        """With the ResourceManager's own second outcome in the place of fedq's."""
        amounts = {name: self.leaf.held_afresh * size for name, size in self.leaf.container.items()}
        return replace(self, solved=amounts)

    def _is_within(self, unit: Amounts) -> bool:
        return all(
            abs(self.solved.get(name, 0) - self.leaf.held * size) <= self.level * unit[name]
            for name, size in self.leaf.container.items()
        )


def solve_isolated(program: object, source: str) -> dict[str, Any]:
    """The result's rows by path. `source` is an option of `fedq snapshot`."""
    with tempfile.TemporaryDirectory(prefix="fedq-judged-") as scratch:
        scenario = Path(scratch, "snapshot.json")
        run(program, "snapshot", source, "--output", scenario)
        result = json.loads(run(program, "solve", scenario, "--isolated", "--format=json", "--threads=1"))
    return {row["path"]: row for row in result["queues"]}


def judge(program: object, folder: Path, moment: str) -> list[Verdict]:
    """`moment` says which replies fedq is shown. It is always held to where the scheduler settled."""
    leaves = read_leaves(folder)
    solved = solve_isolated(program, f"--from=rm={folder / moment}")
    largest = {name: max(one.container[name] for one in leaves if one.wanted) for name in leaves[0].container}
    return [Verdict(leaf, solved[leaf.path]["ideal"], largest) for leaf in leaves]
