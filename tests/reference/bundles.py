"""The bundles of fairness `dominant`, and how much of them fits into given amounts."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import product

from queue_tree import ROOT
from quotas import AllQuotas
from scenario import Amounts, Scenario
from work import Bundle, cell_amounts

# The granted fraction of each bundle, by its number.
Grants = dict[int, Fraction]


def runnable_bundles(scenario: Scenario, quotas: AllQuotas) -> list[Bundle]:
    """Each belongs to a kind of work, which is named like a child of its leaf."""
    bundles = []
    for leaf, sub_cluster, running in product(scenario.tree.leaves, scenario.sub_clusters, (True, False)):
        if (cell := scenario.cells.get((leaf, sub_cluster))) is None:
            continue
        containers = cell.containers.get("used" if running else "pending", 0)
        for amounts in layers(cell_amounts(scenario, leaf, sub_cluster, running), containers):
            if all(quotas.locally[sub_cluster, name].max[leaf] > 0 for name in amounts):
                kind = f"{leaf}.{[scenario.resources.index(name) for name in amounts]}"
                bundles.append(Bundle(kind, sub_cluster, running, amounts, size_of(amounts, quotas)))
    return bundles


def size_of(amounts: Mapping[str, Fraction | int], quotas: AllQuotas) -> Fraction:
    return max(Fraction(amount) / quotas.globally[name].max[ROOT] for name, amount in amounts.items())


def layers(amounts: Amounts, containers: int) -> Iterator[dict[str, Fraction]]:
    """A unit is in one container. Those that hold the rarest resource hold all the others too."""
    holders = {name: min(amount, max(containers, 1)) for name, amount in amounts.items()}
    below = 0
    for count in sorted(set(holders.values())):
        held = [name for name in amounts if holders[name] >= count]
        yield {name: Fraction(amounts[name] * (count - below), holders[name]) for name in held}
        below = count


def fit(bundles: Mapping[int, Bundle], room: Mapping[str, Fraction], caps: Grants | None = None) -> Grants:
    """The running bundles rise together, then the pending ones. Without `caps`, each can be granted whole."""
    cap = dict.fromkeys(bundles, Fraction(1)) if caps is None else caps
    left = dict(room)
    grants = dict.fromkeys(bundles, Fraction(0))
    for running in (True, False):
        rising = [number for number, bundle in bundles.items() if bundle.running == running]
        while rising := [
            number
            for number in rising
            if grants[number] < cap[number] and all(left[name] > 0 for name in bundles[number].amounts)
        ]:
            rates = {name: sum(bundles[number].amounts.get(name, 0) for number in rising) for name in left}
            step = min(cap[number] - grants[number] for number in rising)
            step = min(step, *(left[name] / rate for name, rate in rates.items() if rate > 0))
            grants |= {number: grants[number] + step for number in rising}
            left = {name: amount - step * rates[name] for name, amount in left.items()}
    return grants
