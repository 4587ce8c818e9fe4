"""One round of progressive filling, in exact fractions.

Between two events every total rises at a constant rate. The events are: the level reaches a queue that was
above it, a child catches up with a sibling or reaches its guarantee, a leaf closes, and the level reaches 1.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from oracles import ByLeaf, FeasibilityOracle
from queue_tree import ROOT, Tree, ancestors, depth


@dataclass(frozen=True)
class QueueParameters:
    """What the rounds know of a queue."""

    guarantee: Fraction = Fraction(0)
    weight: Fraction = Fraction(1)
    head_start: bool = True  # It is compared by (total − guarantee) ÷ weight, and not by total ÷ weight.
    priority: int = 0
    pooled: bool = False


@dataclass(frozen=True)
class FinishedRound:
    name: str
    targets: Mapping[str, Fraction]
    totals: ByLeaf


class Filling:
    """The leaves' totals as they rise from 0, round after round."""

    def __init__(
        self, tree: Tree, parameters: Mapping[str, QueueParameters], oracle: FeasibilityOracle
    ) -> None:
        self._tree = tree
        self._parameters = parameters
        self.totals = dict.fromkeys(tree.leaves, Fraction(0))
        self.holders = [holder for child in tree.children[ROOT] for holder in self._holders_from(child)]
        self.rounds: list[FinishedRound] = []
        self.enter(oracle)

    def enter(self, oracle: FeasibilityOracle) -> None:
        """Goes on with another oracle, under which a closed leaf may be open again."""
        self._oracle = oracle
        self._open = set(self._tree.leaves)

    def guarantee_targets(self) -> dict[str, Fraction]:
        return {holder: self._parameters[holder].guarantee for holder in self.holders}

    def borrow_targets(self) -> list[dict[str, Fraction]]:
        """One round per depth of the holders' ancestors, the deepest first."""
        lenders = {ancestor for holder in self.holders for ancestor in ancestors(holder)}
        return [
            {queue: self._parameters[queue].guarantee for queue in lenders if depth(queue) == each_depth}
            for each_depth in sorted(set(map(depth, lenders)), reverse=True)
        ]

    def run_round(self, name: str, targets: Mapping[str, Fraction]) -> None:
        if not self._grant_whole(targets):
            self._raise_level(targets)
        self.rounds.append(FinishedRound(name, targets, self.totals))

    def _grant_whole(self, targets: Mapping[str, Fraction]) -> bool:
        """Saves time: leaves that can all have their targets need not rise step by step."""
        if not set(targets) <= set(self.totals):
            return False
        gains = {leaf: Fraction(0) for leaf in self.totals}
        gains |= {
            leaf: max(gains[leaf], targets[leaf] - self.totals[leaf]) for leaf in self._open & set(targets)
        }
        if any(gains.values()) and self._oracle.part_that_fits(self.totals, gains) < 1:
            return False
        self.totals = {leaf: total + gains[leaf] for leaf, total in self.totals.items()}
        return True

    def _raise_level(self, targets: Mapping[str, Fraction]) -> None:
        level = Fraction(0)
        while level < 1:
            rates = dict.fromkeys(self._tree.leaves, Fraction(0))
            step = 1 - level
            for queue, target in targets.items():
                if not self._is_open(queue) or self._total(queue) >= target:
                    continue
                if self._total(queue) > level * target:
                    step = min(step, self._total(queue) / target - level)
                else:
                    step = min([step, *self._hand_down(queue, target, rates)])

            gains = {leaf: rate * step for leaf, rate in rates.items()}
            part = self._oracle.part_that_fits(self.totals, gains) if any(gains.values()) else 1
            self.totals = {leaf: total + part * gains[leaf] for leaf, total in self.totals.items()}
            level += part * step
            if part < 1:
                closed = self._oracle.closed(self.totals, self._open)
                assert closed, "the feasible totals are convex, so a blocked step closes a leaf"
                self._open -= closed

    def _hand_down(self, queue: str, rate: Fraction, rates: dict[str, Fraction]) -> list[Fraction]:
        """Sets the rates of the leaves under `queue`. Gives the steps at which the takers may change."""
        if queue in rates:
            rates[queue] = rate
            return []
        weights = self._candidates(queue)
        heights = {child: self._counted_total(child) / weight for child, weight in weights.items()}
        lowest = min(heights.values())
        takers = [child for child, height in heights.items() if height == lowest]
        rate_per_weight = rate / sum(weights[child] for child in takers)
        # At a height of 0 the takers have their guarantees, and priority begins to count.
        marks = [Fraction(0), *heights.values()]
        steps = [(mark - lowest) / rate_per_weight for mark in marks if mark > lowest]
        for child in takers:
            steps += self._hand_down(child, rate_per_weight * weights[child], rates)
        return steps

    def _candidates(self, queue: str) -> dict[str, Fraction]:
        """The children that may receive now, with the weights that count."""
        children = [child for child in self._tree.children[queue] if self._is_open(child)]
        weights = {child: weight for child in children if (weight := self._parameters[child].weight) > 0}
        candidates = weights or dict.fromkeys(children, Fraction(1))
        if any(self._counted_total(child) < 0 for child in candidates):
            return candidates
        priorities = {child: self._parameters[child].priority for child in candidates}
        highest = max(priorities.values())
        return {child: weight for child, weight in candidates.items() if priorities[child] == highest}

    def _counted_total(self, queue: str) -> Fraction:
        parameters = self._parameters[queue]
        return self._total(queue) - (parameters.guarantee if parameters.head_start else 0)

    def _holders_from(self, queue: str) -> list[str]:
        children = self._tree.children[queue]
        if self._parameters[queue].pooled or not any(self._parameters[c].guarantee for c in children):
            return [queue]
        return [holder for child in children for holder in self._holders_from(child)]

    def _is_open(self, queue: str) -> bool:
        return not self._open.isdisjoint(self._tree.leaves_under[queue])

    def _total(self, queue: str) -> Fraction:
        return self._tree.total(queue, self.totals)
