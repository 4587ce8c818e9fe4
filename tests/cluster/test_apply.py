"""`fedq apply`: east has percentages and weights, west amounts, and south is frozen."""

import json
import subprocess
import time
from concurrent.futures import Future
from typing import Any

from first_state import Vector, column
from live_case import CHANGEABLE, MORE_FOR_ANALYTICS, LiveCase, fedq
from relay import Relay
from running_service import FEDQ, PATIENCE_SECONDS
from testcluster.layout import Application, amounts

PREFIX = "yarn.scheduler.capacity."
# One user gets no more than a queue's guarantee.
RIVALS = [(queue, user) for queue in ("root.analytics.etl", "root.ml.train") for user in ("ada", "bob")]
PREEMPTION_SECONDS = 6
CONTESTS = 4
AT_ONCE = ("--min-uptime=0", "--cool-down=0", "--jmx-cache=2s")


class ApplyTest(LiveCase):
    def setUp(self) -> None:
        super().setUp()
        self.relay = Relay(self.cluster.url("west"))
        self.addCleanup(self.relay.close)
        self.state = self.scratch_folder()
        self.rms = [self.rm_option("east"), f"--rm=west={self.relay.url}", self.rm_option("south")]
        self.config = self.scratch_folder() / "fedq.json"
        self.configure(MORE_FOR_ANALYTICS)
        self.command = [
            "apply",
            *self.rms,
            "--user=fedq",
            f"--config={self.config}",
            f"--state-dir={self.state}",
        ]
        self.original = self.configurations()
        self.addCleanup(self.restore, "--overwrite-edits")

    def configure(self, promises: object, **sections: object) -> None:
        self.config.write_text(json.dumps({"version": 1, "global": promises, **sections}))

    def leaf(self, name: str, path: str) -> Any:
        queue = json.loads(self.cluster.request(name, "/ws/v1/cluster/scheduler"))["scheduler"][
            "schedulerInfo"
        ]
        while queue["queuePath"] != path:
            (queue,) = (
                child for child in queue["queues"]["queue"] if f"{path}.".startswith(child["queuePath"] + ".")
            )
        return queue

    def limits_in_fast(self, path: str) -> tuple[float, int, int]:
        """The memory that one user may hold, and that the queue's masters may; and its applications."""
        leaf = self.leaf("east", path)
        (shares,) = (
            each
            for each in leaf["capacities"]["queueCapacitiesByPartition"]
            if each["partitionName"] == "fast"
        )
        guarantee = shares["effectiveMinResource"]["memory"]
        return (
            guarantee * leaf["userLimitFactor"],
            round(guarantee * shares["maxAMLimitPercentage"] / 100),
            leaf["maxApplications"],
        )

    def restore(self, *options: str) -> None:
        self.relay.on_put = lambda body: body
        self.relay.on_reply = lambda _target, body: body
        self.output_of(*self.command, "--restore", "--yes", *options)
        self.assertEqual(self.configurations(), self.original)

    def apply(self, *options: str) -> str:
        return self.output_of(*self.command, *AT_ONCE, "--yes", *options)

    def assert_fails(self, code: int, words: str, *arguments: str) -> str:
        before = self.configurations()
        done = fedq(*arguments)
        self.assertEqual(done.returncode, code, done.stderr + done.stdout)
        self.assertIn(words, done.stderr)
        self.assertEqual(self.configurations(), before)
        return done.stderr

    def totals(self, quantity: str, *options: str) -> dict[str, Vector]:
        return column(self.solved(self.output_of("snapshot", *self.rms, *options)), quantity)

    def test_a_short_queue_gets_its_global_guarantee(self) -> None:
        # serve runs only in west, where it wants its max of 40 GiB but has 20 of its guarantee of 55.
        def held() -> int:
            return self.totals("used")["root.ml.serve"][0]

        def submit_rivals(name: str) -> None:
            for queue, user in RIVALS:
                self.cluster.add_load(name, queue + user, Application(queue, 50, amounts(2048, 2), user=user))

        def remove_rivals(name: str) -> None:
            for queue, user in RIVALS:
                self.cluster.remove_load(name, queue + user)

        # Of the two that can change only east has GPUs, and there they move with memory.
        self.configure({"queues": [{"name": name, "needs": []} for name in ("analytics", "ml")]})
        for name in CHANGEABLE:
            submit_rivals(name)
            self.addCleanup(remove_rivals, name)
        promised = self.totals("guaranteed")
        self.assertEqual(promised["root.ml.serve"][0], 25600 + 20480 + 10240)
        # Now and then Hadoop's preemption stops early, and then the contest is held again.
        for _ in range(CONTESTS):
            deadline = time.monotonic() + 4 * PREEMPTION_SECONDS
            while (least := held()) > 24576 and time.monotonic() < deadline:
                time.sleep(0.3)
            if least <= 24576:
                break
            remove_rivals("west")
            self.eventually(held, 40960)
            submit_rivals("west")
        self.assertLessEqual(least, 24576)

        self.apply("--max-step=1", "--max-preemptable=1")
        self.assertEqual(self.totals("guaranteed"), promised)
        # Hadoop's preemption may stop short of a raised guarantee, so the same contest is held afresh.
        remove_rivals("west")
        self.eventually(held, 40960)
        submit_rivals("west")
        # Each of the four nodes can be left with a gap, or a reservation, below etl's container of 4 GiB.
        full = 4 * (40960 - 4096)
        self.eventually(lambda: min(self.read("west")["queues"][0]["used"]["memory-mb"], full), full)
        for _ in range(PREEMPTION_SECONDS):
            time.sleep(1)
            self.assertEqual(held(), 40960)

    def test_with_nothing_to_gain_nothing_is_written(self) -> None:
        self.configure({})
        plan = json.loads(self.apply("--format=json"))
        self.assertEqual(plan["outcome"], "unchanged")
        (fast,) = plan["partitions"]
        self.assertEqual(fast["partition"], "fast")
        self.assertIn("only in east", fast["leftAlone"])
        self.assertEqual(self.configurations(), self.original)

    def test_a_leaf_that_shrinks_is_no_looser_in_its_other_partition(self) -> None:
        before, guarantee = (
            self.limits_in_fast("root.ml.train"),
            self.leaf("east", "root.ml.train")["absoluteCapacity"],
        )
        self.assertIn("one user can hold less of root.ml.train", self.apply())
        self.assertLess(self.leaf("east", "root.ml.train")["absoluteCapacity"], guarantee)
        self.assertEqual(self.limits_in_fast("root.ml.train"), before)

    def test_only_yes_changes_anything_and_restore_gives_back_every_key(self) -> None:
        plan = self.output_of(*self.command, *AT_ONCE)
        self.assertIn("frozen: the Fair Scheduler", plan)
        self.assertIn('== The partition "fast" ==\n\nLeft alone: it can change only in east', plan)
        self.assertEqual(self.configurations(), self.original)
        self.assertEqual(list(self.state.iterdir()), [])

        self.apply()
        self.apply()
        now = self.configurations()
        for name in CHANGEABLE:
            self.assertNotEqual(now[name], self.original[name])
            for key, was in self.original[name].items():
                if "accessible-node-labels" in key or not key.endswith(".capacity"):
                    self.assertEqual(now[name][key], was)
                self.assertEqual(
                    (now[name][key][0] == "[", now[name][key][-1] == "w"), (was[0] == "[", was[-1] == "w")
                )
        backup = json.loads(min(self.state.glob("backup-*.json")).read_text())
        kept = {
            part["id"]: {p["name"]: p["value"] for p in part["property"]} for part in backup["subClusters"]
        }
        self.assertEqual(kept, self.original | {"south": {}})

        # The baseline is on the ResourceManagers, so another machine can restore it.
        self.command[-1] = f"--state-dir={self.scratch_folder()}"
        self.restore()

    def test_a_refusal_rolls_the_others_back(self) -> None:
        def spoil(body: bytes) -> bytes:
            return body.replace(b'"value":"[memory=', b'"value":"[memory=999')

        self.relay.on_put = spoil
        said = self.assert_fails(3, "west: it refuses the change", *self.command, *AT_ONCE, "--yes")
        self.assertIn("east: rolled back", said)
        self.assertFalse((self.state / "unfinished.json").exists())
        report = json.loads(fedq(*self.command, *AT_ONCE, "--yes", "--format=json").stdout)
        self.assertEqual(report["outcome"], "failed")
        self.assertIn("west: it refuses the change", report["error"])

    def test_a_run_that_is_killed_between_two_is_undone_by_the_next(self) -> None:
        arguments = [FEDQ, *self.command, *AT_ONCE, "--yes"]
        started: Future[subprocess.Popen[bytes]] = Future()
        self.relay.on_put = lambda _body: started.result(PATIENCE_SECONDS).kill()
        with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
            started.set_result(run)
            self.assertEqual(run.wait(PATIENCE_SECONDS), -9)
        self.relay.on_put = lambda body: body
        halfway = self.configurations()
        self.assertNotEqual(halfway["east"], self.original["east"])
        self.assertEqual(halfway["west"], self.original["west"])

        self.assertIn("undo an unfinished run", self.output_of(*self.command))
        self.assertEqual(self.configurations(), halfway)
        self.apply()
        self.assertEqual(self.configurations(), self.original)
        self.assertFalse((self.state / "unfinished.json").exists())

    def test_the_baseline_survives_a_restart(self) -> None:
        def west() -> tuple[dict[str, Vector], dict[str, Vector]] | None:
            done = fedq("snapshot", self.rm_option("west"))
            result = self.solved(done.stdout) if done.returncode == 0 else None
            return result and (column(result, "guaranteed"), column(result, "used"))

        before = west()
        self.apply()
        applied = self.configurations()
        self.cluster.restart("west")
        self.eventually(west, before)
        recording = self.scratch_folder()
        scenario = self.output_of("snapshot", self.rm_option("west"), f"--record={recording}")
        self.assertIn('"applied"', scenario)
        # Only a live snapshot remembers needs, which it gives in `global`.
        replayed = json.loads(self.output_of("snapshot", f"--from={recording}"))
        self.assertEqual(replayed | {"global": {}}, json.loads(scenario) | {"global": {}})
        self.assertEqual(self.configurations(), applied)
        young = ("--min-uptime=1d", "--jmx-cache=2s", "--yes")
        self.assert_fails(1, "west: its ResourceManager started", *self.command, *young)

    def test_guards(self) -> None:
        self.apply()
        apply = [*self.command, "--min-uptime=0", "--jmx-cache=2s", "--yes"]
        self.assert_fails(1, "--cool-down is 30 min", *apply)
        self.assert_fails(1, "south is missing", *[word for word in apply if "south" not in word])

        key = "root.ml.serve.capacity"
        edited = self.configurations()["west"][PREFIX + key].replace(",", ", ")
        self.cluster.change_queue("west", "update", "root.ml.serve", {"capacity": edited})
        self.assert_fails(1, "someone has changed capacity of root.ml.serve", *apply, "--cool-down=0")
        self.assert_fails(1, "someone has changed", *self.command, "--restore", "--yes")
        self.assertIn("someone has changed", fedq("snapshot", *self.rms).stderr)

    def test_numbers_that_fail_the_audit_are_refused(self) -> None:
        self.relay.falsify("name=QueueMetrics,q0=root,q1=ml,q2=serve", {"AllocatedMB": 2048})
        self.assert_fails(1, "west fails the audit", *self.command, *AT_ONCE, "--yes")

    def test_a_scheduler_that_is_behind_is_refused(self) -> None:
        def backlog(events: int) -> None:
            sizes = {"RmDispatcherEventQueueSize": 4000, "SchedulerDispatcherEventQueueSize": events - 4000}
            self.relay.falsify("name=ClusterMetrics", sizes)

        backlog(10001)
        self.assert_fails(1, "west: its numbers are stale, since 10001", *self.command, *AT_ONCE, "--yes")
        backlog(10000)
        self.apply()
        self.assertNotEqual(self.configurations(), self.original)

    def test_a_reading_that_goes_stale_before_the_first_change_is_refused(self) -> None:
        def answer_slowly(target: str, body: bytes) -> bytes:
            if "max-logs" in target:
                time.sleep(1.1)
            return body

        self.relay.on_reply = answer_slowly
        self.configure(MORE_FOR_ANALYTICS, polling={"interval": "500ms", "staleAfter": "1s"})
        self.assert_fails(3, "the reading is stale", *self.command, *AT_ONCE, "--yes")

    def test_only_the_chosen_partition_changes(self) -> None:
        shares = {"analytics": "50%", "ml": "50%"}
        queues: list[Any] = [{"name": name, "guaranteed": share} for name, share in shares.items()]
        # Percentages leave nothing of a parent unassigned, so its child must grow with it.
        queues[0]["children"] = [{"name": "etl", "guaranteed": "100%"}]
        self.configure({"queues": queues})
        user, masters, applications = self.limits_in_fast("root.ml.train")
        promised = self.totals("guaranteed", "--partition=fast")
        # ml.train runs 3 of the partition's 8 GPUs, and its guarantee falls from 3 to 2.
        options = ["--partition=fast", "--max-step=1"]
        self.assert_fails(1, "12.5% of its yarn.io/gpu", *self.command, *AT_ONCE, *options, "--yes")
        self.apply(*options, "--max-preemptable=15%")
        now = self.configurations()
        moved = {key: value for key, value in now["east"].items() if value != self.original["east"].get(key)}
        self.assertEqual(
            {key: value for key, value in moved.items() if key.endswith("capacity")},
            {f"{PREFIX}root.{name}.accessible-node-labels.fast.capacity": "50" for name in shares},
        )
        self.assertEqual(now["west"], self.original["west"])
        self.assertEqual(self.totals("guaranteed", "--partition=fast"), promised)
        # The factor would count in the default partition too, but the limit on masters is the label's own.
        self.assertEqual(self.limits_in_fast("root.ml.train")[::2], (user * 2 / 3, applications))
        self.assertIn(masters - self.limits_in_fast("root.ml.train")[1], range(3))
