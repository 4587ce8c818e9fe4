"""`fedq apply` in each of the Capacity Scheduler's modes, and on labels. Figures come from the schedulers.

east and south have GPUs, and west has none. root.ml.train is promised the most GPUs, and is idle. etl has
work only in east, where its rivals leave it no more than its local guarantee.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise
from typing import Any

from live_case import ClusterCase, fedq, start_cluster
from relay import Relay
from testcluster.cluster import Cluster
from testcluster.layout import GPU, SUB_CLUSTERS, Amounts, Application, QueueSettings, amounts
from testcluster.options import Options
from testcluster.queue_modes import queues_in

PREFIX = "yarn.scheduler.capacity."
RMS = {"east": "east-1", "west": "west", "south": "south"}
ETL = "root.analytics.etl"
TRAIN = "root.ml.train"
SSD = "ssd"
SPARE = "spare"
LABELLED = ("east", "south")
RIVALS = ("root.analytics.adhoc", "root.ml.serve", "root.users.notebooks")
CONTAINER = amounts(4096, 2)
MINIMUM_ALLOCATION = 1024
# A percentage has four decimals, and the scheduler rounds down at each level.
ROUNDED_MEBIBYTES = 4

Queues = dict[str, Any]


@cache
def three_schedulers() -> Cluster:
    queues: dict[str, Any] = dict.fromkeys(RMS, "percentage")
    labels = {"yarn.node-labels.enabled": "true"}
    return start_cluster(
        Options(
            resource_managers=list(RMS.values()), router=False, idle=True, queues=queues, properties=labels
        )
    )


def tearDownModule() -> None:
    three_schedulers().stop()


def vector(resource: Any) -> Amounts:
    return {each["name"]: each["value"] for each in resource["resourceInformations"]["resourceInformation"]}


def below(queue: Any) -> Iterator[Any]:
    for child in queue.get("queues", {}).get("queue", []):
        yield child
        yield from below(child)


def sums(fleet: Mapping[str, Queues]) -> dict[str, Counter[str]]:
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for queues in fleet.values():
        for path, queue in queues.items():
            found[path].update(vector(queue["minEffectiveCapacity"]))
    return found


def user_limit(guarantee: int) -> int:
    return -(-guarantee // MINIMUM_ALLOCATION) * MINIMUM_ALLOCATION


def held_by_one_user(guarantee: int) -> int:
    """The scheduler grants containers until the user has passed the limit."""
    size = CONTAINER["memory-mb"]
    return (user_limit(guarantee) // size + 1) * size


class ThreeSchedulersCase(ClusterCase):
    def schedulers(self) -> Cluster:
        return three_schedulers()

    def setUp(self) -> None:
        self.cluster = self.schedulers()
        self.command = [
            "apply",
            *self.cluster.fedq_arguments(),
            "--user=fedq",
            f"--state-dir={self.scratch_folder()}",
            *("--min-uptime=0", "--cool-down=0", "--jmx-cache=2s", "--format=json"),
        ]
        self.addCleanup(self.apply, "--restore", "--overwrite-edits")
        self.addCleanup(self.remove_load)

    def apply(self, *options: str) -> Any:
        return json.loads(self.output_of(*self.command, "--yes", *options))

    def get(self, name: str, page: str) -> Any:
        return json.loads(self.cluster.request(name, f"/ws/v1/cluster/{page}", "-HAccept: application/json"))

    def queues(self, name: str) -> Queues:
        return {
            queue["queuePath"]: queue
            for queue in below(self.get(name, "scheduler")["scheduler"]["schedulerInfo"])
        }

    def fleet(self) -> dict[str, Queues]:
        return {name: self.queues(name) for name in RMS}

    def settings(self) -> dict[str, dict[str, str]]:
        """Without the record of the last run, which the cool-down needs."""
        return {
            name: {
                each["name"].removeprefix(PREFIX): each["value"]
                for each in self.get(name, "scheduler-conf")["property"]
                if each["name"] != PREFIX + "root.fedq-run"
            }
            for name in RMS
        }

    def edit(self, name: str, queues: QueueSettings) -> None:
        """In one request."""
        updates = [
            {"queue-name": path, "params": {"entry": [{"key": key, "value": own[key]} for key in own]}}
            for path, own in queues.items()
        ]
        body = json.dumps({"update-queue": updates})
        put = ["--request", "PUT", "--header", "Content-Type: application/json", "--data-raw", body]
        self.cluster.request(name, "/ws/v1/cluster/scheduler-conf?user.name=fedq", *put)

    def enter(self, mode: str) -> None:
        options = self.cluster.options
        if (mode == "non-legacy") != (options.queues["east"] == "non-legacy"):
            # A part of the scheduler reads this mode only from its files, when it starts.
            self.cluster.stop()
            self.cluster.start(replace(options, queues=dict.fromkeys(RMS, mode)))
        for name in RMS:
            self.state_queues(name, mode)

    def state_queues(self, name: str, mode: str) -> None:
        tree = queues_in(mode, SUB_CLUSTERS[name].nodes)
        self.edit(name, {path: {"maximum-capacity": ""} | own for path, own in tree.items() if own})
        self.await_nodes(name)

    def await_nodes(self, name: str) -> None:
        memory = sum(
            node["size"]["memory-mb"]
            for node in self.cluster.fleet(name)["nodes"].values()
            if not node["label"]
        )

        def size() -> Any:
            root = self.get(name, "scheduler")["scheduler"]["schedulerInfo"]
            return root["capacities"]["queueCapacitiesByPartition"][0]["effectiveMaxResource"]["memory"]

        self.eventually(size, memory)

    def add_load(self, others: int = 0) -> None:
        """`others` is the number of applications of the same size that are there already."""

        def submit(name: str) -> None:
            for queue in (*RIVALS, ETL) if name == "east" else RIVALS:
                self.cluster.add_load(name, queue, Application(queue, 100, CONTAINER))

        with ThreadPoolExecutor() as pool:
            list(pool.map(submit, RMS))
        self.await_wants(3 * len(RIVALS) + 1 + others)

    def remove_load(self) -> None:
        def remove(name: str) -> None:
            for application in self.cluster.fleet(name)["applications"]:
                self.cluster.remove_load(name, application)

        with ThreadPoolExecutor() as pool:
            list(pool.map(remove, RMS))
        self.await_wants(0)

    def await_wants(self, applications: int) -> None:
        def wanted() -> int:
            result = self.solved(self.output_of("snapshot", *self.cluster.fedq_arguments()))
            return sum(
                partition["queues"][0].get(quantity, {}).get("memory-mb", 0)
                for partition in (result, *result.get("partitions", []))
                for quantity in ("used", "pending")
            )

        self.eventually(wanted, applications * 100 * CONTAINER["memory-mb"])


class ApplyLabelsTest(ThreeSchedulersCase):
    """east and south get the exclusive label ssd, and the non-exclusive spare. etl and train share both."""

    def setUp(self) -> None:
        super().setUp()
        self.enter("percentage")
        shares = {"root": "100", "root.analytics": "50", ETL: "100", "root.ml": "50", TRAIN: "100"}
        queues = {
            path: {f"accessible-node-labels.{label}.capacity": share for label in (SSD, SPARE)}
            for path, share in shares.items()
        }
        # What these hold on spare is unlabelled work.
        queues |= {path: {"accessible-node-labels": SSD} for path in RIVALS}
        for name, count in zip(LABELLED, (1, 2), strict=True):
            self.addCleanup(self.edit, name, {path: dict.fromkeys(own, "") for path, own in queues.items()})
            # A scheduler goes on reporting the last guarantees on a label whose settings are all gone.
            self.addCleanup(self.await_guarantees_of_etl, name, 0)
            for label in (SSD, SPARE) * count:
                node = replace(SUB_CLUSTERS[name].nodes[0], label=label, lends=label == SPARE)
                self.addCleanup(self.cluster.remove_node, name, self.cluster.add_node(name, node))
            self.eventually(partial(self.has_both_labels, name), True)
            self.edit(name, queues)
            self.await_guarantees_of_etl(name, 20480)
        # The labels can go only once nothing is moved or runs on them.
        self.addCleanup(self.apply, "--restore")
        self.addCleanup(self.remove_load)

    def has_both_labels(self, name: str) -> bool:
        nodes = self.get(name, "nodes")["nodes"]["node"]
        return {SSD, SPARE} <= {label for node in nodes for label in node.get("nodeLabels", [])}

    def await_guarantees_of_etl(self, name: str, memory: int) -> None:
        self.eventually(
            lambda: [self.guarantees(label, ETL).get(name) for label in (SSD, SPARE)], [memory] * 2
        )

    def guarantees(self, label: str, path: str) -> dict[str, int]:
        """Of memory, by sub-cluster."""
        return {
            name: each["effectiveMinResource"]["memory"]
            for name in (LABELLED if label else RMS)
            for each in self.queues(name)[path]["capacities"]["queueCapacitiesByPartition"]
            if each["partitionName"] == label
        }

    def is_spare_lent(self) -> bool:
        return any(
            each["partitionName"] == SPARE and each["used"]["memory"] > 0
            for path in RIVALS
            for each in self.queues("east")[path]["resources"]["resourceUsagesByPartition"]
        )

    def relay_all(self) -> Counter[str]:
        """Counts the requests that change a setting. The empty ones for a zk store do not."""
        writes: Counter[str] = Counter()

        def count(name: str, body: bytes) -> bytes:
            writes[name] += b"queue-name" in body
            return body

        self.command = [word for word in self.command if not word.startswith("--rm=")]
        direct = self.command + self.cluster.fedq_arguments()
        self.addCleanup(setattr, self, "command", direct)
        for name, rm in RMS.items():
            relay = Relay(self.cluster.url(rm))
            self.addCleanup(relay.close)
            relay.on_put = partial(count, name)
            self.command.append(f"--rm={name}={relay.url}")
        return writes

    def test_one_run_moves_every_partition_and_one_restores_them(self) -> None:
        short = {"": ("east", ETL), SSD: ("east", ETL), SPARE: ("south", TRAIN)}
        for label in (SSD, SPARE):
            name, queue = short[label]
            self.cluster.add_load(name, label, Application(queue, 100, CONTAINER, label))
        # It comes before etl, which may use spare, and could otherwise borrow all of it.
        self.cluster.add_load("east", "borrower", Application(RIVALS[0], 100, CONTAINER))
        self.eventually(self.is_spare_lent, True)
        self.add_load(others=3)
        original = self.configurations(RMS)
        before = {label: self.guarantees(label, queue) for label, (_, queue) in short.items()}
        writes = self.relay_all()

        text = self.output_of(*(word for word in self.command if word != "--format=json"))
        self.assertRegex(text, r'(?s)== The default partition ==.*"spare" ==.*"ssd" ==.*ssd\.capacity +50 ')
        self.assertNotIn("partitions", json.loads(self.output_of(*self.command, "--partition", "")))
        plan = self.apply()
        # west lacks the labels, and the default partition's step may do without it.
        changed = {*LABELLED, *(part["id"] for part in plan["subClusters"] if part["changes"])}
        self.assertEqual(writes, dict.fromkeys(changed, 1))
        parts = {"": plan} | {each["partition"]: each for each in plan["partitions"]}
        for label, (name, queue) in short.items():
            with self.subTest(partition=label):
                now = self.guarantees(label, queue)
                size = 40960 if label else 204800
                self.assertGreater(now[name], before[label][name] + 0.01 * size)
                self.assertLessEqual(now[name], before[label][name] + 0.05 * size + ROUNDED_MEBIBYTES)
                self.assertAlmostEqual(
                    sum(now.values()), sum(before[label].values()), delta=len(now) * ROUNDED_MEBIBYTES
                )
                (part,) = (each for each in parts[label]["subClusters"] if each["id"] == name)
                move = {"queue": queue, "resource": "memory-mb", "then": now[name]}
                self.assertIn(move | dict.fromkeys(("baseline", "now"), before[label][name]), part["moves"])
                keys = {change["key"] for change in part["changes"] if change["key"].endswith("capacity")}
                self.assertEqual(keys, {f"accessible-node-labels.{label}.capacity" if label else "capacity"})
        for name, settings in self.settings().items():
            for path in RIVALS:
                self.assertNotIn(f"{path}.accessible-node-labels.{SPARE}.capacity", settings, name)

        self.apply("--restore")
        self.assertEqual(writes, dict.fromkeys(changed, 2))
        self.assertEqual(self.configurations(RMS), original)
        self.assertEqual(
            {label: self.guarantees(label, queue) for label, (_, queue) in short.items()}, before
        )


# Its name comes last, since a scheduler keeps the weights that it once had until it restarts.
class GlobalMaxTest(ThreeSchedulersCase):
    """east has percentages, west amounts and south weights. analytics is guaranteed 40%, and may have 80%."""

    FLEET = 204800 + 163840 + 102400

    def setUp(self) -> None:
        super().setUp()
        self.enter("percentage")
        self.state_queues("west", "absolute")
        self.state_queues("south", "weight")
        for name in RMS:
            # One user could otherwise hold only the guarantee, and no max would be needed.
            self.edit(name, {ETL: {"user-limit-factor": "-1"}})
            self.addCleanup(self.edit, name, {ETL: {"user-limit-factor": ""}})

    def limit_to(self, most: object) -> str:
        config = self.scratch_folder() / "fedq.json"
        config.write_text(
            json.dumps({"version": 1, "global": {"queues": [{"name": "analytics", "max": most}]}})
        )
        return f"--config={config}"

    def memory(self, path: str, quantity: str) -> dict[str, int]:
        return {name: queues[path][quantity]["memory"] for name, queues in self.fleet().items()}

    def promised_maxima(self) -> object:
        result = self.solved(self.output_of("snapshot", *self.cluster.fedq_arguments()))
        return {queue["path"]: queue["max"] for queue in result["queues"]}

    def test_a_queue_that_asks_for_everything_holds_no_more_than_its_global_max(self) -> None:
        original, promised, baseline = self.configurations(RMS), self.promised_maxima(), self.fleet()
        config = self.limit_to({"memory-mb": "50%"})
        most, rounding = self.FLEET // 2, len(RMS) * ROUNDED_MEBIBYTES

        (unmet,) = self.apply(config, "--max-step=20%")["unmetMaxima"]
        self.assertEqual((unmet["queue"], unmet["global"]), ("root.analytics", most))
        self.assertAlmostEqual(unmet["then"], 0.6 * self.FLEET, delta=rounding)
        plan = self.apply(config, "--max-step=20%")
        self.assertEqual(plan["unmetMaxima"], [])
        fleet = self.fleet()
        for part in plan["subClusters"]:
            self.assertTrue(part["maxMoves"])
            for move in part["maxMoves"]:
                found = vector(fleet[part["id"]][move["queue"]]["maxEffectiveCapacity"])
                self.assertEqual(found[move["resource"]], move["then"], move)
        maxima = self.memory("root.analytics", "maxEffectiveCapacity")
        self.assertAlmostEqual(sum(maxima.values()), most, delta=rounding)
        self.assertEqual(self.apply(config)["outcome"], "unchanged")
        self.assertEqual(self.promised_maxima(), promised)
        self.assertEqual(sums(fleet), sums(baseline))

        for name in RMS:
            self.cluster.add_load(name, ETL, Application(ETL, 100, CONTAINER))
        self.await_wants(len(RMS))
        size = CONTAINER["memory-mb"]
        full = {name: amount // size * size for name, amount in maxima.items()}
        self.eventually(lambda: self.memory(ETL, "resourcesUsed"), full)
        # The schedulers have gone on to serve another queue, and still given etl nothing more.
        for name in RMS:
            self.cluster.add_load(name, TRAIN, Application(TRAIN, 2, CONTAINER))
        self.eventually(lambda: self.memory(TRAIN, "resourcesUsed"), dict.fromkeys(RMS, 2 * size))
        self.assertEqual(self.memory(ETL, "resourcesUsed"), full)

        self.apply("--restore")
        self.assertEqual(self.configurations(RMS), original)
        self.eventually(
            lambda: sum(self.memory(ETL, "resourcesUsed").values()) > most + len(RMS) * size, True
        )


class ApplyModesTest(ThreeSchedulersCase):
    def assert_writes_nothing(self) -> None:
        versions = [self.get(name, "scheduler-conf/version") for name in RMS]
        self.assertEqual(self.apply()["outcome"], "unchanged")
        self.assertEqual([self.get(name, "scheduler-conf/version") for name in RMS], versions)

    def assert_promises_hold(self, promised: Mapping[str, Counter[str]], rounding: int) -> None:
        """To a unit for each sub-cluster that rounds, and has the resource."""
        for path, found in sums(self.fleet()).items():
            for resource, amount in promised[path].items():
                units = {"memory-mb": rounding * ROUNDED_MEBIBYTES, GPU: min(rounding, 2)}.get(
                    resource, rounding
                )
                self.assertAlmostEqual(found[resource], amount, delta=units, msg=f"{resource} of {path}")

    def assert_is_no_looser(self, before: Any, now: Any) -> None:
        """`before` is from an idle cluster, where the limit on masters is highest."""
        was, has = vector(before["minEffectiveCapacity"]), vector(now["minEffectiveCapacity"])
        for resource in was:
            self.assertLessEqual(
                vector(now["AMResourceLimit"])[resource], vector(before["AMResourceLimit"])[resource]
            )
            self.assertLessEqual(
                int(has[resource] * now["userLimitFactor"]), max(was[resource], has[resource])
            )
            # Where the guarantee has grown, the operator's 10% of it, rounded up.
            step = MINIMUM_ALLOCATION if resource == "memory-mb" else 1
            implied = has[resource] / 10 + step if has[resource] > was[resource] else 0
            most = max(vector(before["userAMResourceLimit"])[resource], implied)
            self.assertLessEqual(vector(now["userAMResourceLimit"])[resource], most)
        for limit in ("maxApplications", "maxApplicationsPerUser"):
            self.assertGreaterEqual(now[limit], before[limit])
            self.assertLessEqual(now[limit], max(before[limit], 100 * now["absoluteCapacity"] + 1))

    def assert_one_user_holds_as_much_as_before(self, before: Any) -> None:
        """That is the guarantee, and the container that passes it."""
        promised, size = before["minEffectiveCapacity"]["memory"], CONTAINER["memory-mb"]
        self.assertLess(self.queues("south")[ETL]["minEffectiveCapacity"]["memory"], promised - size)
        self.cluster.add_load("south", "alone", Application(ETL, 100, CONTAINER))

        def user() -> Any:
            return self.queues("south")[ETL]["users"]["user"][0]

        self.eventually(lambda: user()["resourcesUsed"]["memory"], held_by_one_user(promised))
        self.assertLessEqual(user()["userResourceLimit"]["memory"], user_limit(promised))

    def assert_both_user_limits_are_stated(self, mode: str, before: Any) -> None:
        fleet = json.loads(self.output_of("snapshot", *self.cluster.fedq_arguments()))
        south = next(each for each in fleet["subClusters"] if each["id"] == "south")
        analytics = next(each for each in south["queues"] if each["name"] == "analytics")
        etl = next(each for each in analytics["children"] if each["name"] == "etl")
        self.assertEqual(etl["userLimit"], before["userLimitFactor"])
        in_force = etl.get("appliedUserLimit", etl["userLimit"])
        self.assertAlmostEqual(in_force, self.queues("south")[ETL]["userLimitFactor"], places=4)
        # The factor follows the resource that fell least, and with amounts its GPUs stay.
        self.assertEqual(in_force > etl["userLimit"], mode != "absolute")

    def await_etl_at_its_user_limit(self) -> tuple[int, int]:
        """Its guarantee in east, and what it then holds."""
        guarantee = self.queues("east")[ETL]["minEffectiveCapacity"]["memory"]
        held = held_by_one_user(guarantee)
        self.eventually(lambda: self.queues("east")[ETL]["resourcesUsed"]["memory"], held)
        return guarantee, held

    def run_ten_times(self, mode: str) -> None:
        self.enter(mode)
        original, baseline = self.settings(), self.fleet()
        self.assert_writes_nothing()

        self.add_load()
        honoured_by_held: dict[int, float] = {}
        for _ in range(10):
            guarantee, held = self.await_etl_at_its_user_limit()
            plan = self.apply("--max-step=1.5%")
            self.assertEqual(plan["outcome"], "applied", plan)
            self.assertGreater(self.queues("east")[ETL]["minEffectiveCapacity"]["memory"], guarantee)
            honoured = plan["honoured"][0]
            self.assertGreaterEqual(honoured["then"], honoured["now"])
            honoured_by_held.setdefault(held, honoured["now"])
            self.assert_promises_hold(sums(baseline), 0 if mode == "absolute" else 3)
        # Nine steps of at least 1.5 GiB are three more containers, and each of those is a gain.
        self.assertGreaterEqual(len(honoured_by_held), 4, honoured_by_held)
        for earlier, later in pairwise(honoured_by_held.values()):
            self.assertGreater(later, earlier, honoured_by_held)
        fleet = self.fleet()
        for part in plan["subClusters"]:
            for move in part["moves"]:
                found = vector(fleet[part["id"]][move["queue"]]["minEffectiveCapacity"])
                self.assertEqual(found[move["resource"]], move["then"], move)
        for name, queues in fleet.items():
            for path, queue in queues.items():
                if "maxApplications" in queue:
                    with self.subTest(sub_cluster=name, queue=path):
                        self.assert_is_no_looser(baseline[name][path], queue)
        self.remove_load()
        self.assert_both_user_limits_are_stated(mode, baseline["south"][ETL])
        self.assert_one_user_holds_as_much_as_before(baseline["south"][ETL])

        self.remove_load()
        for _ in range(2):
            self.apply("--max-step=10%")
            self.assert_promises_hold(sums(baseline), 0 if mode == "absolute" else 3)
        self.assertEqual(self.settings(), original)
        self.assert_writes_nothing()

    def test_ten_runs_in_absolute_mode(self) -> None:
        self.run_ten_times("absolute")

    def test_ten_runs_in_percentage_mode(self) -> None:
        self.run_ten_times("percentage")

    def test_ten_runs_in_weight_mode(self) -> None:
        self.run_ten_times("weight")

    # Its name comes last, so that the ResourceManagers restart only once for these tests.
    def test_ten_runs_without_legacy_mode(self) -> None:
        self.run_ten_times("non-legacy")

    def test_nodes_that_are_away_leave_no_mark(self) -> None:
        self.enter("absolute")
        original = self.settings()
        nodes = list(self.cluster.fleet("west")["nodes"])[:2]
        for node in nodes:
            self.cluster.remove_node("west", int(node))
        self.addCleanup(self.await_nodes, "west")
        for _ in nodes:
            self.addCleanup(self.cluster.add_node, "west", SUB_CLUSTERS["west"].nodes[0])
        self.await_nodes("west")
        promised = sums(self.fleet())
        self.assert_writes_nothing()

        self.add_load()
        plan = self.apply("--max-preemptable=1")
        self.assert_promises_hold(promised, 1)

        def memory(settings: Mapping[str, str], queue: str) -> int:
            return int(settings[f"{queue}.capacity"].removeprefix("[memory=").partition(",")[0])

        # Half the cluster is away, so each move is written twice as large, and nothing else is.
        (west,) = (part for part in plan["subClusters"] if part["id"] == "west")
        moves = {
            move["queue"]: move["then"] - move["now"]
            for move in west["moves"]
            if move["resource"] == "memory-mb"
        }
        self.assertLess(moves[ETL], 0)
        now = self.settings()["west"]
        for queue in promised:
            self.assertEqual(
                memory(now, queue) - memory(original["west"], queue), 2 * moves.get(queue, 0), queue
            )
        self.remove_load()
        self.apply()
        self.assertEqual(self.settings(), original)

    def test_a_promise_changes_under_a_rebalancing(self) -> None:
        self.enter("percentage")
        original, promised = self.settings(), sums(self.fleet())
        self.add_load()
        self.apply()
        rebalanced = self.settings()

        half = fedq(*self.command, "--promise=east:analytics=45", "--yes")
        self.assertEqual((half.returncode, json.loads(half.stdout)["outcome"]), (1, "refused"))
        self.assertIn("east: the promises below root add up to 105%", json.loads(half.stdout)["refusals"][0])
        both = ("--promise=east:root.analytics=45", "--promise=east:root.ml=45")
        plan = json.loads(self.output_of(*self.command, *both))
        self.assertEqual(plan["outcome"], "planned")
        self.assertEqual(
            plan["subClusters"][0]["promises"][0],
            {"queue": "root.analytics", "key": "capacity", "now": "40", "then": "45"},
        )
        self.assertEqual(self.settings(), rebalanced)

        # It holds at once, and the other sub-clusters keep their part of the rebalancing.
        self.assertEqual(self.apply(*both)["outcome"], "applied")
        self.assertEqual(self.settings() | {"east": {}}, rebalanced | {"east": {}})
        now = sums(self.fleet())
        self.assertAlmostEqual(
            now[ETL]["memory-mb"] - promised[ETL]["memory-mb"], 204800 * 0.05 * 0.75, delta=12
        )
        self.assertEqual(self.apply(*both)["outcome"], "unchanged")
        original["east"] |= {"root.analytics.capacity": "45", "root.ml.capacity": "45"}

        # An edit of what fedq wrote becomes the promise, and what else it wrote does not.
        edit = {"root.analytics": "50", "root.ml": "40", "root.users": "10"}
        self.assertNotEqual(rebalanced["south"]["root.analytics.capacity"], "40")
        self.edit("south", {path: {"capacity": value} for path, value in edit.items()})
        self.assertIn("--adopt-edits", json.loads(fedq(*self.command, "--restore").stdout)["notes"][0])
        self.apply("--adopt-edits")
        original["south"] |= {f"{path}.capacity": value for path, value in edit.items()}

        self.apply("--restore")
        self.assertEqual(self.settings(), original)
