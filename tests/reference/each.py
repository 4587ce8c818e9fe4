"""Fairness `each`: one resource is divided on its own, and a total is an amount of it."""

from fractions import Fraction

from ideal import Problem
from isolated import solve_isolated
from oracles import Pool
from parameters import global_parameters
from quotas import AllQuotas
from scenario import Scenario
from work import Bundle, Work, cell_amounts


def each_problem(scenario: Scenario, quotas: AllQuotas, resource: str) -> Problem:
    tree = scenario.tree
    bundles = []
    reach, today, safe = (dict.fromkeys(tree.leaves, Fraction(0)) for _ in range(3))
    for sub_cluster in scenario.sub_clusters:
        local = quotas.locally[sub_cluster, resource]
        alone = solve_isolated(scenario, sub_cluster, resource, in_force=False)
        for leaf in tree.leaves:
            reach[leaf] += Fraction(min(scenario.want(leaf, sub_cluster, resource), local.max[leaf]))
            today[leaf] += alone[leaf]
            safe[leaf] += min(alone[leaf], Fraction(scenario.used(leaf, sub_cluster, resource)))
            for running in (True, False):
                if amount := cell_amounts(scenario, leaf, sub_cluster, running).get(resource):
                    bundles.append(Bundle(leaf, sub_cluster, running, {resource: amount}, Fraction(amount)))

    parameters = global_parameters(scenario, quotas, resource)
    pool = Pool(tree, quotas.limits[resource], reach)
    return Problem(Work(tree, scenario, quotas, bundles), parameters, pool, today, safe)
