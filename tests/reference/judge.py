"""Which rules a result must meet in which mode."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from common_rules import check_global_limits, check_local_limits, check_quotas, check_rows, check_sums
from dominant import Shares, solve_dominant
from dominant_rules import check_grants, check_isolated_shares, check_shares
from each import each_problem
from each_rules import check_each, check_following_memory, check_isolated
from explanation_rules import check_derivation, check_derivation_of_share
from ideal import Ideal, solve_ideal
from queue_tree import ROOT
from quotas import AllQuotas, quotas_in_force
from result import Result
from scenario import MEMORY, Json, Scenario

FAIRNESSES = ("each", "memory", "dominant")


@dataclass(frozen=True)
class Mode:
    fairness: str
    keep_running: bool = True
    isolated: bool = False

    def options(self) -> list[str]:
        flags = {"--no-keep-running": not self.keep_running, "--isolated": self.isolated}
        return [f"--fairness={self.fairness}", *(flag for flag, given in flags.items() if given)]


class Judge:
    """Solves one scenario exactly, and finds the faults in what fedq says about it."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.reported_quotas = AllQuotas(scenario)
        # What is divided. All else follows memory.
        self.enforced = scenario.as_enforced()
        self.quotas = AllQuotas(self.enforced)
        # Fairness `memory` and the explanations ask for the same solves again.
        self.each = cache(self._solve_each)
        self.dominant = cache(self._solve_dominant)

    def modes(self) -> list[Mode]:
        return [
            mode
            for fairness in FAIRNESSES
            if fairness != "memory" or MEMORY in self.scenario.resources
            for mode in (Mode(fairness), Mode(fairness, keep_running=False), Mode(fairness, isolated=True))
        ]

    def alone(self, sub_cluster: str) -> "Judge":
        """The judge of a federation of that one sub-cluster, with its guarantees and maxima in force."""
        guarantees = {
            resource: quotas_in_force(self.enforced, sub_cluster, resource).guarantee
            for resource in self.enforced.resources
        }
        return Judge(self.enforced.with_maxima_in_force().alone(sub_cluster, guarantees))

    def _solve_each(self, resource: str, keep_running: bool) -> Ideal:
        return solve_ideal(each_problem(self.enforced, self.quotas, resource), keep_running)

    def _solve_dominant(self, keep_running: bool) -> Shares:
        each = {resource: self.each(resource, keep_running) for resource in self.enforced.resources}
        return solve_dominant(self.enforced, self.quotas, each, keep_running)

    def faults_of_result(self, mode: Mode, result: Result) -> Iterator[str]:
        scenario = self.scenario
        if wrong_rows := list(check_rows(scenario, result)):
            yield from wrong_rows
            return
        for resource in scenario.resources:
            yield from check_quotas(scenario, self.reported_quotas.globally[resource], result, resource)
            yield from check_sums(scenario, result, resource)
        following = scenario.sub_clusters if mode.fairness == "memory" else scenario.by_memory
        yield from check_following_memory(scenario, result, following)
        check = self._faults_in_isolation if mode.isolated else self._faults_of_ideal
        yield from check(mode, result.within(self.enforced))

    def _faults_of_ideal(self, mode: Mode, result: Result) -> Iterator[str]:
        scenario = self.enforced
        for resource in self._divided(mode):
            yield from check_local_limits(scenario, self.quotas, result, resource)
            yield from check_global_limits(self.quotas, result, resource)
            if mode.fairness != "dominant":
                yield from check_each(scenario, self.each(resource, mode.keep_running), result, resource)
        if mode.fairness == "dominant":
            yield from check_shares(scenario, self.dominant(mode.keep_running), result)
            yield from check_grants(scenario, self.dominant(mode.keep_running), result)

    def _faults_in_isolation(self, mode: Mode, result: Result) -> Iterator[str]:
        in_force = AllQuotas(self.enforced.with_maxima_in_force())
        for resource in self._divided(mode):
            yield from check_local_limits(self.enforced, in_force, result, resource)
            if mode.fairness != "dominant":
                yield from check_isolated(self.enforced, result, resource)
        if mode.fairness != "dominant":
            return
        parts = [self.alone(sub_cluster) for sub_cluster in self.enforced.sub_clusters]
        solved = [(part.enforced, part.dominant(False)) for part in parts]
        yield from check_isolated_shares(self.quotas, solved, result)
        for part in parts:
            own = result.within(part.enforced)
            for resource in part.enforced.resources:
                yield from check_global_limits(part.quotas, own, resource)
            yield from check_grants(part.enforced, part.dominant(False), own)

    def faults_of_explanation(self, mode: Mode, leaf: str, explanation: Json) -> Iterator[str]:
        if mode.fairness == "dominant":
            (derivation,) = explanation["resources"]
            yield from check_derivation_of_share(self.dominant(mode.keep_running), leaf, derivation)
            return
        derivations = {derivation["resource"]: derivation for derivation in explanation["resources"]}
        for resource in self._divided(mode):
            ideal, capacity = self.each(resource, mode.keep_running), self.quotas.globally[resource].max[ROOT]
            yield from check_derivation(ideal, leaf, derivations[resource], capacity)

    def _divided(self, mode: Mode) -> list[str]:
        """The resources that are bound by their limits."""
        return [MEMORY] if mode.fairness == "memory" else self.scenario.resources
