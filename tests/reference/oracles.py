"""A feasibility oracle tells the rounds how far leaves' totals can rise."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Protocol

from linear_program import LinearProgram
from queue_tree import Tree, ancestors
from work import Work

ByLeaf = Mapping[str, Fraction]


class FeasibilityOracle(Protocol):
    def part_that_fits(self, totals: ByLeaf, gains: ByLeaf) -> Fraction:
        """The largest t from 0 to 1 for which totals + t × gains is feasible."""

    def closed(self, totals: ByLeaf, leaves: Iterable[str]) -> set[str]:
        """Those of the leaves whose total cannot rise while all others keep theirs."""


class Pool:
    """Place does not matter: the only limits are on the totals of queues."""

    def __init__(self, tree: Tree, maxima: Mapping[str, Fraction | int], reach: ByLeaf) -> None:
        self._tree = tree
        self._limits = {**maxima, **{leaf: min(most, maxima.get(leaf, most)) for leaf, most in reach.items()}}

    def part_that_fits(self, totals: ByLeaf, gains: ByLeaf) -> Fraction:
        part = Fraction(1)
        for queue, limit in self._limits.items():
            if gain := self._tree.total(queue, gains):
                part = min(part, (limit - self._tree.total(queue, totals)) / gain)
        return part

    def closed(self, totals: ByLeaf, leaves: Iterable[str]) -> set[str]:
        full = {queue for queue, limit in self._limits.items() if self._tree.total(queue, totals) == limit}
        return {leaf for leaf in leaves if full.intersection([leaf, *ancestors(leaf)])}


class Placements:
    """Totals are feasible if some grant of the bundles gives them, with each leaf's `kept` running work."""

    def __init__(self, work: Work, kept: ByLeaf, running_only: bool = False) -> None:
        self._work = work
        self._kept = kept
        sizes = work.running_sizes if running_only else work.sizes
        self._totals = {leaf: sizes(leaf) for leaf in work.tree.leaves}

    def part_that_fits(self, totals: ByLeaf, gains: ByLeaf) -> Fraction:
        part = len(self._work.bundles)
        program = self._program(further_variables=1)
        for leaf, terms in self._totals.items():
            program.at_least(terms | {part: -gains[leaf]}, totals[leaf])
        return program.maximum({part: 1})

    def closed(self, totals: ByLeaf, leaves: Iterable[str]) -> set[str]:
        program = self._program()
        for leaf, terms in self._totals.items():
            program.at_least(terms, totals[leaf])
        return {
            leaf
            for leaf in leaves
            if totals[leaf] == sum(self._totals[leaf].values())
            or totals[leaf] == program.maximum(self._totals[leaf])
        }

    def _program(self, further_variables: int = 0) -> LinearProgram:
        program = self._work.program(further_variables)
        for leaf, kept in self._kept.items():
            if kept > 0:
                program.at_least(self._work.running_sizes(leaf), kept)
        return program
