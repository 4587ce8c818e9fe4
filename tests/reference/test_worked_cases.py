"""The reference solver itself, on cases whose arithmetic is in the comments."""

import json
import unittest
from fractions import Fraction

from awkward import GPU, awkward_scenario
from bundles import fit, layers
from ideal import Ideal
from isolated import solve_isolated
from judge import Judge
from memory import following_memory
from oracles import ByLeaf
from scenario import MEMORY, Json
from small_cases import judge_of, queue, sub_cluster, task
from work import Bundle


def positive(by_queue: ByLeaf) -> dict[str, Fraction]:
    return {path.removeprefix("root."): amount for path, amount in by_queue.items() if amount > 0}


def ideal_of(judge: Judge, keep_running: bool = True) -> Ideal:
    return judge.each(MEMORY, keep_running)


def totals(judge: Judge, keep_running: bool = True) -> dict[str, Fraction]:
    return positive(ideal_of(judge, keep_running).totals)


class QuotasTest(unittest.TestCase):
    def test_guarantees_keep_their_fractions(self) -> None:
        judge = judge_of(*(sub_cluster(f"s{n}", 3, queue("a", guaranteed="50%")) for n in range(3)))
        self.assertEqual(judge.quotas.globally[MEMORY].guarantee["root.a"], Fraction(9, 2))

    def test_a_guarantee_is_cut_to_the_max_and_then_scaled(self) -> None:
        # a asks for 70 through x, as y's percentage counts as 0. b is cut to 55. 125 is scaled by 4/5.
        # In a's 56, x asks for 70 and y for 14. 84 is scaled by 2/3.
        a = queue("a", queue("x", guaranteed=70), queue("y", guaranteed="25%"))
        judge = judge_of(sub_cluster("east", 100, a, queue("b", guaranteed="90%", max="55.9%")))
        self.assertEqual(
            positive(judge.quotas.locally["east", MEMORY].guarantee),
            {"root": 100, "a": 56, "a.x": Fraction(140, 3), "a.y": Fraction(28, 3), "b": 44},
        )

    def test_stated_global_guarantees_go_first(self) -> None:
        # a takes 70. b and c are scaled from 40 and 20 into the other 30.
        queues = queue("a", guaranteed=40), queue("b", guaranteed=40), queue("c", guaranteed=20)
        judge = judge_of(sub_cluster("east", 100, *queues), global_queues=[queue("a", guaranteed="70%")])
        self.assertEqual(
            positive(judge.quotas.globally[MEMORY].guarantee), {"root": 100, "a": 70, "b": 20, "c": 10}
        )

    def test_a_leaf_that_is_a_parent_elsewhere_hands_everything_to_self(self) -> None:
        judge = judge_of(
            sub_cluster("east", 100, queue("a", guaranteed=30, max=60, pending=90)),
            sub_cluster("west", 100, queue("a", queue("x", guaranteed=10))),
        )
        self.assertEqual(judge.quotas.globally[MEMORY].guarantee["root.a.(self)"], 30)
        self.assertEqual(totals(judge), {"a.(self)": 60})


class EachTest(unittest.TestCase):
    def science_and_sales(self, *global_queues: Json) -> Judge:
        """The worked example of docs/fairness.md."""

        def queues(pending: int) -> list[Json]:
            genomics = queue("genomics", guaranteed="20%", pending=pending)
            science = queue("science", genomics, queue("climate", guaranteed="80%"), guaranteed="50%")
            return [science, queue("sales", guaranteed="50%", pending=pending)]

        east, west = sub_cluster("east", 100, *queues(100)), sub_cluster("west", 100, *queues(0))
        return judge_of(east, west, global_queues=list(global_queues))

    def test_a_leafs_guarantee_outranks_lending(self) -> None:
        ideal = ideal_of(self.science_and_sales())
        self.assertEqual(positive(ideal.problem.today), {"science.genomics": 50, "sales": 50})
        self.assertEqual(positive(ideal.claim), {"science.genomics": 20, "sales": 100})
        final = {"science.genomics": 20, "sales": 80}
        self.assertEqual(
            [positive(finished.totals) for finished in ideal.rounds],
            [{}, {"science.genomics": 20, "sales": 50}, final, final, final],
        )

    def test_a_pooled_parent_is_the_holder(self) -> None:
        judge = self.science_and_sales(queue("science", pooled=True))
        self.assertEqual(totals(judge), {"science.genomics": 50, "sales": 50})

    def test_a_loan_goes_to_the_nearest_relatives_and_is_split_by_weight(self) -> None:
        # The idle 20 stay in a, and go 1 : 3. Nothing is left for b to borrow.
        children = queue("x", guaranteed=10, pending=99), queue("y", guaranteed=30, pending=99)
        a = queue("a", *children, queue("idle", guaranteed=20))
        judge = judge_of(sub_cluster("east", 100, a, queue("b", guaranteed=40, pending=99)))
        self.assertEqual(totals(judge), {"a.x": 15, "a.y": 45, "b": 40})

    def test_weight_0_gets_what_the_others_cannot_take(self) -> None:
        # a stops at its global max of 31. b and c halve the other 69.
        judge = judge_of(
            sub_cluster("east", 100, *(queue(name, pending=99) for name in "abc")),
            global_queues=[queue("a", max=31), queue("b", weight=0), queue("c", weight=0)],
        )
        self.assertEqual(totals(judge), {"a": 31, "b": Fraction(69, 2), "c": Fraction(69, 2)})

    def test_kept_work_does_not_make_way(self) -> None:
        # a runs its whole guarantee in east, and could run it in west instead. b can only use east.
        judge = judge_of(
            sub_cluster(
                "east", 100, queue("a", guaranteed=60, used=60), queue("b", guaranteed=40, pending=100)
            ),
            sub_cluster("west", 100, queue("a", pending=60), queue("b", guaranteed=100)),
        )
        self.assertEqual(totals(judge), {"a": 120, "b": 40})
        self.assertEqual(totals(judge, keep_running=False), {"a": 60, "b": 100})

    def test_applied_moves_the_isolated_allocation_and_not_the_ideal(self) -> None:
        a = queue("a", guaranteed=50, applied=80, pending=99)
        judge = judge_of(sub_cluster("east", 100, a, queue("b", guaranteed=50, applied=20, pending=99)))
        alone = solve_isolated(judge.scenario, "east", MEMORY, in_force=True)
        self.assertEqual(positive(alone), {"a": 80, "b": 20})
        self.assertEqual(totals(judge), {"a": 50, "b": 50})

    def test_a_percentage_follows_the_max_in_force_and_the_ideal_does_not(self) -> None:
        judge = judge_of(
            sub_cluster("east", 100, queue("p", queue("a", max="50%", pending=99), appliedMax=40))
        )
        alone = solve_isolated(judge.scenario, "east", MEMORY, in_force=True)
        self.assertEqual(positive(alone), {"p.a": 20})
        self.assertEqual(totals(judge), {"p.a": 50})


class SeveralResourcesTest(unittest.TestCase):
    def test_other_resources_follow_memory_running_work_first(self) -> None:
        # 55 is the running 40 and a quarter of the pending 60. So 4 + 30 / 4 vcores, rounded down.
        judge = judge_of(sub_cluster("east", task(8, 55), queue("a", used=task(4, 40), pending=task(30, 60))))
        self.assertEqual(following_memory(judge.scenario, "root.a", "east", 55), task(11, 55))

    def test_a_sub_cluster_that_schedules_by_memory_takes_part_with_memory_alone(self) -> None:
        # Only new's 10 vcores are divided, so b's 50% is 5. Its 30 vcores in old count for nothing.
        a = queue("a", guaranteed="50%", pending=task(10, 10))
        old = sub_cluster("old", task(10, 100), queue("b", guaranteed="100%", used=task(30, 30)))
        new = sub_cluster("new", task(10, 100), a, queue("b", guaranteed="50%", pending=task(10, 10)))
        judge = judge_of(old | {"schedulesBy": "memory"}, new)
        self.assertEqual(positive(judge.each("vcores", True).totals), {"a": 5, "b": 5})
        self.assertEqual(judge.reported_quotas.globally["vcores"].guarantee["root.b"], 15)


class SchedulersRulesTest(unittest.TestCase):
    def assert_alone_and_ideal(self, queues: list[Json], expected: dict[str, int]) -> None:
        judge = judge_of(sub_cluster("east", 100, *queues))
        self.assertEqual(positive(solve_isolated(judge.scenario, "east", MEMORY, in_force=True)), expected)
        self.assertEqual(totals(judge), expected)

    def test_a_user_limit_is_a_multiple_of_the_guarantee_and_takes_nothing_that_runs(self) -> None:
        for keys, limit in (
            ({"guaranteed": 25, "userLimit": 1.1}, 27),
            ({"guaranteed": 25, "userLimit": 1.1, "used": 40}, 40),
            ({"userLimit": 1.1}, 100),
        ):
            self.assert_alone_and_ideal([queue("a", pending=100, **keys)], {"a": limit})

    def test_what_a_user_limit_leaves_goes_to_the_others(self) -> None:
        a = queue("a", guaranteed=20, userLimit=1.5, pending=100)
        self.assert_alone_and_ideal([a, queue("b", guaranteed=20, pending=100)], {"a": 30, "b": 70})

    def test_the_largest_user_limit_of_the_cells_that_want_bounds_the_total(self) -> None:
        def total(**in_west: object) -> Fraction:
            east = sub_cluster("east", 100, queue("a", guaranteed=10, userLimit=1, pending=100))
            return totals(judge_of(east, sub_cluster("west", 100, queue("a", guaranteed=10, **in_west))))["a"]

        self.assertEqual(total(userLimit=3), 1 * 20)
        self.assertEqual(total(userLimit=3, pending=1), 3 * 20)
        self.assertEqual(total(pending=1), 101)

    def test_the_higher_priority_borrows_first(self) -> None:
        hot = queue("hot", guaranteed=20, priority=1, pending=100)
        self.assert_alone_and_ideal([hot, queue("cold", guaranteed=20, pending=100)], {"hot": 80, "cold": 20})

    def test_in_a_pooled_parent_priority_counts_once_no_child_is_short(self) -> None:
        children = queue("x", guaranteed=10, priority=1, pending=99), queue("y", guaranteed=30, pending=99)
        judge = judge_of(
            sub_cluster("east", 100, queue("a", *children)), global_queues=[queue("a", pooled=True)]
        )
        self.assertEqual(totals(judge), {"a.x": 70, "a.y": 30})

    def test_under_fair_weights_a_guarantee_is_a_floor_and_no_head_start(self) -> None:
        for minimum, expected in ((60, {"a": 60, "b": 40}), (30, {"a": 50, "b": 50})):
            a = queue("a", guaranteed=minimum, weight=1, pending=100)
            self.assert_alone_and_ideal([a, queue("b", pending=100)], expected)

    def test_fair_weights_add_up_by_capacity(self) -> None:
        # a has 3/4 of 100 and 1/4 of 300, which is 150 against 250. Only east is wanted.
        east = sub_cluster("east", 100, queue("a", weight=3, pending=100), queue("b", pending=100))
        judge = judge_of(east, sub_cluster("west", 300, queue("a"), queue("b", weight=3)))
        self.assertEqual(totals(judge), {"a": Fraction(75, 2), "b": Fraction(125, 2)})


class DominantTest(unittest.TestCase):
    def shares(self, judge: Judge) -> dict[str, Fraction]:
        return positive({leaf: judge.dominant(True).of(leaf) for leaf in judge.scenario.tree.leaves})

    def test_dominant_shares_even_out(self) -> None:
        # Ghodsi et al. (NSDI 2011): 3 tasks of a take 12 of 18 memory, and 2 tasks of b take 6 of 9 vcores.
        a = queue("a", guaranteed="50%", pending=task(6, 24))
        b = queue("b", guaranteed="50%", pending=task(18, 6))
        judge = judge_of(sub_cluster("east", task(9, 18), a, b))
        self.assertEqual(self.shares(judge), {"a": Fraction(2, 3), "b": Fraction(2, 3)})

    def test_a_rare_resource_is_cut_into_a_layer_of_its_own(self) -> None:
        self.assertEqual(
            list(layers({"vcores": 400, GPU: 1}, containers=400)), [{"vcores": 1, GPU: 1}, {"vcores": 399}]
        )
        self.assertEqual(list(layers({"vcores": 400, GPU: 1}, containers=0)), [{"vcores": 400, GPU: 1}])

    def test_running_work_fits_first_and_each_bundle_stops_on_its_own(self) -> None:
        # The running bundle takes 2 GPUs. The other 2 let the next rise to 1/4, beside which the last has
        # taken 10 vcores. That leaves 30 - 4 - 2 - 10 = 14 for the last.
        amounts = {"vcores": 4, GPU: 2}, {"vcores": 8, GPU: 8}, {"vcores": 40}
        bundles = {n: Bundle("root.a", "east", n == 0, part, Fraction(1)) for n, part in enumerate(amounts)}
        grants = fit(bundles, {"vcores": Fraction(30), GPU: Fraction(4)})
        self.assertEqual(grants, {0: 1, 1: Fraction(1, 4), 2: Fraction(24, 40)})

    def test_borrowed_gpus_cost_no_guarantee_of_vcores(self) -> None:
        # a keeps all 8 GPUs, a share of 1, and gets the other 56 of its 60 vcores.
        a = queue("a", guaranteed={"vcores": 60, GPU: 1}, used={"vcores": 4, GPU: 8}, pending={"vcores": 56})
        b = queue("b", guaranteed={"vcores": 40, GPU: 7}, used={"vcores": 96})
        judge = judge_of(sub_cluster("east", {"vcores": 100, GPU: 8}, a, b))
        self.assertEqual(self.shares(judge), {"a": Fraction(156, 100), "b": Fraction(40, 100)})

    def train_etl_and_web(self, **of_etl: object) -> Judge:
        """The example of docs/fairness.md."""
        train = queue("train", guaranteed={"vcores": 80, GPU: 6}, pending={"vcores": 125, GPU: 25})
        etl = queue("etl", guaranteed={"vcores": 40}, pending={"vcores": 200}, **of_etl)
        web = queue("web", guaranteed={"vcores": 80, GPU: 4}, used={"vcores": 200})
        return judge_of(sub_cluster("east", {"vcores": 200, GPU: 10}, train, etl, web))

    def test_what_would_be_stranded_goes_by_weight(self) -> None:
        # All 10 GPUs run with 50 of train's 80 vcores. The other 30 go 1 : 2.
        shares = self.train_etl_and_web().dominant(True)
        percentages = [
            [
                100 * shares.work.tree.total(f"root.{name}", finished.totals)
                for name in ("train", "etl", "web")
            ]
            for finished in shares.rounds
        ]
        self.assertEqual(percentages, [[0, 0, 40], [60, 20, 40], [60, 20, 40], [100, 20, 40], [100, 25, 50]])

    def test_priority_goes_before_weight(self) -> None:
        expected = {"train": 1, "etl": Fraction(40 + 30, 200), "web": Fraction(80, 200)}
        self.assertEqual(self.shares(self.train_etl_and_web(priority=1)), expected)


class ScenariosTest(unittest.TestCase):
    def test_a_seed_always_gives_the_same_scenario(self) -> None:
        self.assertEqual(awkward_scenario(7), awkward_scenario(7))
        self.assertNotEqual(awkward_scenario(7)["subClusters"], awkward_scenario(8)["subClusters"])

    def test_the_seeds_that_every_test_run_takes_draw_every_rule(self) -> None:
        text = json.dumps([awkward_scenario(seed)["subClusters"] for seed in range(40)])
        for key in ("userLimit", "priority", "weight", "containers", "schedulesBy"):
            self.assertIn(f'"{key}"', text)

    def test_an_unknown_key_is_refused(self) -> None:
        with self.assertRaisesRegex(ValueError, "colour"):
            judge_of(sub_cluster("east", 1, queue("a", colour="red")))
