"""The rounds of the ideal allocation of one resource, in their order."""

from collections.abc import Mapping
from dataclasses import dataclass

from oracles import ByLeaf, Placements, Pool
from rounds import Filling, FinishedRound, QueueParameters
from work import Work


@dataclass(frozen=True)
class Problem:
    work: Work
    parameters: Mapping[str, QueueParameters]
    pool: Pool  # The oracle with which claims are worked out.
    today: ByLeaf
    safe: ByLeaf


@dataclass(frozen=True)
class Ideal:
    problem: Problem
    holders: list[str]
    claim: ByLeaf
    rounds: list[FinishedRound]
    kept: ByLeaf  # The running work that Keep gave.
    guaranteed: ByLeaf  # The totals after Guarantee.
    totals: ByLeaf


def solve_ideal(problem: Problem, keep_running: bool) -> Ideal:
    tree = problem.work.tree
    placeless = Filling(tree, problem.parameters, problem.pool)
    placeless.run_round("guarantee", placeless.guarantee_targets())
    claim = placeless.totals

    filling = Filling(tree, problem.parameters, Placements(problem.work, kept={}, running_only=True))
    if keep_running:
        filling.run_round("keep", {leaf: min(claim[leaf], problem.safe[leaf]) for leaf in tree.leaves})
    kept = filling.totals
    filling.enter(Placements(problem.work, kept))
    filling.run_round("baseline", {leaf: min(claim[leaf], problem.today[leaf]) for leaf in tree.leaves})
    filling.run_round("guarantee", filling.guarantee_targets())
    guaranteed = filling.totals
    for targets in filling.borrow_targets():
        filling.run_round("borrow", targets)
    return Ideal(problem, filling.holders, claim, filling.rounds, kept, guaranteed, filling.totals)
