"""Fairness `dominant`: kinds of work rise to what runs in the amounts of `each`, and then share the rest."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from bundles import Grants, fit, runnable_bundles
from ideal import Ideal
from isolated import solve_isolated
from oracles import ByLeaf, Placements
from parameters import global_priority, global_weights
from queue_tree import ROOT, Tree
from quotas import AllQuotas
from rounds import Filling, FinishedRound, QueueParameters
from scenario import Scenario
from work import Work


@dataclass(frozen=True)
class Targets:
    """Shares, by kind."""

    fair: ByLeaf
    owed: ByLeaf
    kept_running: ByLeaf
    today: ByLeaf
    safe: ByLeaf


@dataclass(frozen=True)
class Shares:
    """The leaves of `work.tree` are the kinds, and the leaf queues that have no work."""

    work: Work
    parameters: Mapping[str, QueueParameters]
    targets: Targets
    rounds: list[FinishedRound]
    kept: ByLeaf  # The running work that Keep gave.
    totals: ByLeaf

    def of(self, queue: str) -> Fraction:
        return self.work.tree.total(queue, self.totals)


def solve_dominant(
    scenario: Scenario, quotas: AllQuotas, each: Mapping[str, Ideal], keep_running: bool
) -> Shares:
    """`each` has the ideal of every resource."""
    bundles = runnable_bundles(scenario, quotas)
    tree = Tree([*scenario.tree.queues, *(bundle.leaf for bundle in bundles)])
    work = Work(tree, scenario, quotas, bundles)
    targets = _targets(scenario, work, each)
    parameters = _spare_parameters(scenario, quotas, work)

    def lesser(one: ByLeaf, other: ByLeaf) -> ByLeaf:
        return {kind: min(one[kind], other[kind]) for kind in tree.leaves}

    filling = Filling(tree, parameters, Placements(work, kept={}, running_only=True))
    if keep_running:
        filling.run_round("keep", lesser(targets.safe, targets.kept_running))
    kept = filling.totals
    filling.enter(Placements(work, kept))
    filling.run_round("baseline", lesser(targets.owed, targets.today))
    filling.run_round("guarantee", targets.owed)
    filling.run_round("borrow", targets.fair)
    filling.run_round("spare", {ROOT: sum((bundle.size for bundle in bundles), Fraction(0))})
    return Shares(work, parameters, targets, filling.rounds, kept, filling.totals)


def _targets(scenario: Scenario, work: Work, each: Mapping[str, Ideal]) -> Targets:
    fair: Grants = {}
    owed: Grants = {}
    kept: Grants = {}
    today: Grants = {}
    for leaf in scenario.tree.leaves:
        bundles = work.under(leaf)
        fair |= fit(bundles, {name: ideal.totals[leaf] for name, ideal in each.items()})
        owed |= fit(bundles, {name: ideal.guaranteed[leaf] for name, ideal in each.items()}, caps=fair)
        kept |= fit(bundles, {name: ideal.kept[leaf] for name, ideal in each.items()}, caps=owed)
        for sub_cluster in scenario.sub_clusters:
            there = {
                number: bundle for number, bundle in bundles.items() if bundle.sub_cluster == sub_cluster
            }
            alone = {name: solve_isolated(scenario, sub_cluster, name, in_force=False)[leaf] for name in each}
            today |= fit(there, alone)

    def by_kind(grants: Grants, running_only: bool = False) -> ByLeaf:
        shares = dict.fromkeys(work.tree.leaves, Fraction(0))
        for number, bundle in enumerate(work.bundles):
            if bundle.running or not running_only:
                shares[bundle.leaf] += grants[number] * bundle.size
        return shares

    return Targets(
        fair=by_kind(fair),
        owed=by_kind(owed),
        kept_running=by_kind(kept, running_only=True),
        today=by_kind(today),
        safe=by_kind(today, running_only=True),
    )


def _spare_parameters(scenario: Scenario, quotas: AllQuotas, work: Work) -> dict[str, QueueParameters]:
    """Without guarantees, a parent evens out share ÷ weight. A kind's weight is its whole size."""
    present = [part for part in quotas.globally.values() if part.max[ROOT] > 0]
    parameters = {ROOT: QueueParameters()}
    for siblings in scenario.tree.children.values():
        stated = global_weights(scenario, siblings)
        for queue in siblings:
            largest = max((part.guarantee[queue] / part.max[ROOT] for part in present), default=Fraction(0))
            priority = global_priority(scenario, queue)
            parameters[queue] = QueueParameters(weight=stated.get(queue, largest), priority=priority)
    for kind in {bundle.leaf for bundle in work.bundles}:
        parameters[kind] = QueueParameters(weight=sum(work.sizes(kind).values(), Fraction(0)))
    return parameters
