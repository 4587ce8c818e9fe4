"""What the feed makes of real schedulers: closed queues, containers, baselines and remembered needs."""

import json
import os
import tempfile
import time
import unittest
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, ClassVar
from unittest import mock
from xml.etree import ElementTree

from live_case import fedq, start_idle_cluster
from relay import Relay
from running_service import PATIENCE_SECONDS, RunningService, wait_for
from testcluster import hadoop_files, java
from testcluster.cluster import Cluster
from testcluster.layout import GPU, Application, amounts
from testcluster.options import Options
from testcluster.processes import ClusterError, run

ETL, ADHOC, TRAIN, SERVE = "root.analytics.etl", "root.analytics.adhoc", "root.ml.train", "root.ml.serve"
SMALL = amounts(1024, 1)


def cells(scenario: Any, name: str) -> dict[str, Any]:
    def below(path: str, queues: list[Any]) -> Iterator[tuple[str, Any]]:
        for queue in queues:
            yield f"{path}.{queue['name']}", queue
            yield from below(f"{path}.{queue['name']}", queue.get("children", []))

    site = next(one for one in scenario["subClusters"] if one["id"] == name)
    return {"root": site, **dict(below("root", site["queues"]))}


class FeedTest(unittest.TestCase):
    cluster: ClassVar[Cluster]

    @classmethod
    def setUpClass(cls) -> None:
        options = Options(
            # A tree of up to 100 queues is simply read at every poll.
            extra_queues=100,
            # Hadoop's default store, and a store that only an administrator may read.
            stores={"east": "file"},
            own_properties={"west": {"yarn.acl.enable": "true", "yarn.admin.acl": "fedq"}},
        )
        cls.cluster = start_idle_cluster(cls, options)

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(mock.patch.dict(os.environ, XDG_STATE_HOME=str(self.folder)))
        self.rms = self.cluster.fedq_arguments()
        nodes = {"east": 200, "west": 160, "south": 100}
        self.eventually(
            lambda: {one["id"]: one["capacity"]["vcores"] for one in self.snapshot()["subClusters"]}, nodes
        )

    def eventually(self, observe: Callable[[], object], expected: object) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (found := observe()) != expected and time.monotonic() < deadline:
            time.sleep(0.3)
        self.assertEqual(found, expected)

    def output_of(self, *arguments: object, given: str = "") -> str:
        done = fedq(*arguments, given=given)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def snapshot(self, *options: object) -> Any:
        return json.loads(self.output_of("snapshot", *(options or (*self.rms, "--user=fedq"))))

    def weight(self, queue: str, name: str) -> float:
        weights = self.output_of("weights", "-", "--format=json", given=json.dumps(self.snapshot()))
        return float(json.loads(weights)["queues"].get(queue, {}).get(name, 0))

    def serve(self, *rms: str) -> RunningService:
        service = RunningService(
            *rms, "--user=fedq", "--interval=1s", "--weight-damping=0", "--audit-every=0"
        )
        self.addCleanup(service.stop)
        service.await_ready()
        return service

    def configure(self, name: str, queue: str, **settings: str) -> None:
        """An empty value takes the setting back."""
        values = {key.replace("_", "-"): value for key, value in settings.items()}
        if name != "east":
            self.cluster.change_queue(name, "update", queue, values)
            return
        folder = self.cluster.folder / "east-1"
        file = folder / "capacity-scheduler.xml"
        entries = ElementTree.parse(file).getroot()
        known = {entry.findtext("name", ""): entry.findtext("value") for entry in entries}
        known |= {
            ".".join(filter(None, ["yarn.scheduler.capacity", queue, key])): value
            for key, value in values.items()
        }
        hadoop_files.write_properties(file, {key: value for key, value in known.items() if value})
        run(*java.command(folder, 256, "org.apache.hadoop.yarn.client.cli.RMAdminCLI", "-refreshQueues"))

    def submit(self, name: str, label: str, application: Application) -> None:
        self.cluster.add_load(name, label, application)
        self.addCleanup(self.end, name, label)

    def end(self, name: str, label: str) -> None:
        if label in self.cluster.fleet(name)["applications"]:
            self.cluster.remove_load(name, label)

    def assert_rejects(self, name: str, queue: str, words: str) -> None:
        with self.assertRaisesRegex(ClusterError, words):
            self.cluster.add_load(name, "rejected", Application(queue, 1, SMALL))

    def assert_follows(self, service: RunningService, name: str, queue: str, is_open: bool) -> None:
        """One poll may be under way, and the next may get cached beans."""

        def polls() -> int:
            return int(
                next(one for one in service.get("/v1/subclusters")["subClusters"] if one["id"] == name)[
                    "polls"
                ]
            )

        start = polls()

        def has_followed() -> bool:
            late = polls() - start
            if (service.get("/v1/weights")["queues"].get(queue, {}).get(name, 0) > 0) == is_open:
                return True
            self.assertLess(late, 4, f"{queue} in {name}")
            return False

        wait_for("the weight to follow", has_followed)

    def test_a_stopped_parent_is_noticed_without_reading_every_tree(self) -> None:
        for name, rm in [("east", "east-1"), ("west", "west")]:
            relay = Relay(self.cluster.url(rm))
            self.addCleanup(relay.close)
            asked: list[str] = []

            def note(target: str, body: bytes, asked: list[str] = asked) -> bytes:
                asked.append(target)
                return body

            relay.on_reply = note
            service = self.serve(f"--rm={name}={relay.url}", f"--rm=south={self.cluster.url('south')}")
            self.configure(name, "root.analytics", state="STOPPED")
            self.assert_follows(service, name, ETL, is_open=False)
            self.assert_rejects(name, ETL, "STOPPED")
            for queue in ("root.analytics", ETL, ADHOC):
                self.configure(name, queue, state="RUNNING")
            self.assert_follows(service, name, ETL, is_open=True)
            for queue in (ETL, ADHOC) if name == "west" else ():
                self.configure(name, queue, state="")

            def quiet_polls(asked: list[str] = asked) -> int:
                latest = "".join(asked).rpartition("/cluster/scheduler?")[2]
                return latest.count("name=QueueMetrics")

            wait_for("three polls without the tree", lambda: quiet_polls() >= 3)
            service.stop()

    def test_an_application_limit_closes_a_queue_while_it_is_reached(self) -> None:
        self.configure("west", ADHOC, maximum_applications="2")
        self.addCleanup(self.configure, "west", ADHOC, maximum_applications="")
        self.configure("south", "root.analytics", maxRunningApps="2")
        self.addCleanup(self.configure, "south", "root.analytics", maxRunningApps=str(2**31 - 1))
        self.eventually(
            lambda: '"maxApps":2,' in self.cluster.request("south", "/ws/v1/cluster/scheduler"), True
        )
        service = self.serve(*self.rms)
        for name, other in [("west", ADHOC), ("south", ETL)]:
            self.submit(name, "first", Application(other, 1, SMALL))
            self.assertGreater(self.weight(ADHOC, name), 0)
            self.submit(name, "second", Application(ADHOC, 1, SMALL))
            self.assert_follows(service, name, ADHOC, is_open=False)
            if name == "west":
                self.assert_rejects(name, ADHOC, "already has 2 applications")
            self.end(name, "first")
            self.assert_follows(service, name, ADHOC, is_open=True)

    def test_a_queue_in_which_nothing_can_start_gets_no_weight(self) -> None:
        for queue, key, value in [(TRAIN, "user_limit_factor", "0"), ("root.ml", "max_parallel_apps", "0")]:
            self.configure("west", queue, **{key: value})
            self.assertEqual(self.weight(TRAIN, "west"), 0, key)
            self.configure("west", queue, **{key: ""})
            self.assertGreater(self.weight(TRAIN, "west"), 0, key)
        # It has no capacity, so Hadoop gives it a limit of 0.
        self.assertEqual(self.weight("root.extra.g0.q0", "east"), 0)
        self.assert_rejects("east", "root.extra.g0.q0", "already has 0 applications")

        self.configure("east", SERVE, maximum_capacity="0")
        self.addCleanup(self.configure, "east", SERVE, maximum_capacity="50")
        self.assertEqual(cells(self.snapshot(), "east")[SERVE]["max"], "0%")
        self.assertEqual(self.weight(SERVE, "east"), 0)

    def test_a_fair_queue_without_a_share_for_masters_is_closed(self) -> None:
        queue = "root.extra.g1.q99"
        for path in ("root.extra", "root.extra.g1"):
            self.configure("south", path, weight="1")
        self.configure("south", queue, weight="1", maxAMShare="0", maxRunningApps="77")
        self.eventually(
            lambda: '"maxApps":77,' in self.cluster.request("south", "/ws/v1/cluster/scheduler"), True
        )
        self.submit("south", "stuck", Application(queue, 1, SMALL, managed=True))
        self.eventually(lambda: cells(self.snapshot(), "south")[queue].get("closed"), True)
        self.assertNotIn("used", cells(self.snapshot(), "south")[queue])

    def test_the_limit_of_the_whole_scheduler_is_learnt_from_a_rejection(self) -> None:
        self.configure("east", ETL, maximum_applications="100")
        self.configure("east", "", maximum_applications="2")
        self.addCleanup(self.configure, "east", "", maximum_applications="")
        for label in ("first", "second"):
            self.submit("east", label, Application(ETL, 1, SMALL))
        self.assert_rejects("east", ETL, "Maximum system application limit")
        self.eventually(lambda: self.weight(ETL, "east"), 0)
        self.end("east", "first")
        self.eventually(lambda: self.weight(ETL, "east") > 0, True)

    def test_containers_are_counted_and_only_fractions_are_tied(self) -> None:
        for name in self.cluster.sub_clusters:
            # The two users fill the queue's max of 40 GiB, which is 20 GiB in south.
            for user in ("ada", "bob"):
                self.submit(name, user, Application(ADHOC, 7, amounts(4096, 1), user=user))
        self.eventually(
            lambda: {
                name: cells(self.snapshot(), name)[ADHOC].get("containers")
                for name in self.cluster.sub_clusters
            },
            {
                "east": {"used": 10, "pending": 4},
                "west": {"used": 10, "pending": 4},
                "south": {"used": 5, "pending": 9},
            },
        )
        self.assertEqual([one["id"] for one in self.snapshot()["subClusters"] if one.get("tied")], ["east"])

    def test_a_need_outlives_its_work_and_the_program(self) -> None:
        def gpus(name: str, queue: str) -> object:
            return cells(self.snapshot(), name)[queue].get("used", {}).get(GPU, 0)

        for name, queue in [("east", SERVE), ("south", ADHOC)]:
            self.assertGreater(self.weight(queue, "west"), 0)
            self.submit(name, "job", Application(queue, 2, amounts(1024, 1, gpus=1)))
            self.eventually(partial(gpus, name, queue), 2)
            self.end(name, "job")
            self.eventually(partial(gpus, name, queue), 0)
            self.assertEqual(self.weight(queue, "west"), 0)
        service = self.serve(*self.rms)
        for name in ("east", "south"):
            self.assert_follows(service, name, SERVE, is_open=True)
        self.assertEqual(service.get("/v1/weights")["queues"][SERVE].get("west", 0), 0)

    def test_every_reader_sees_the_promise_behind_a_rebalancing(self) -> None:
        url = self.cluster.url("west")
        halves = [{"name": name, "guaranteed": "50%"} for name in ("train", "serve")]
        config = self.folder / "fedq.json"
        config.write_text(
            json.dumps({"version": 1, "global": {"queues": [{"name": "ml", "children": halves}]}})
        )
        apply = ["apply", f"--rm=west={url}", "--user=fedq", "--yes"]
        self.addCleanup(self.output_of, *apply, "--restore")
        self.output_of(*apply, "--config", config, "--min-uptime=0", "--cool-down=0", "--jmx-cache=2s")

        relay = Relay(url)
        self.addCleanup(relay.close)
        relay.on_reply = lambda target, body: b"Service Unavailable" if "/version" in target else body
        saved = self.folder / "scheduler.json"
        saved.write_text(self.cluster.request("west", "/ws/v1/cluster/scheduler"))
        with self.assertRaisesRegex(ClusterError, "403"):
            self.cluster.request("west", "/ws/v1/cluster/scheduler-conf?user.name=guest")
        for reader in [
            (f"--rm=west={url}", "--user=fedq"),
            (f"--rm=west={url}", "--user=guest"),
            (f"--rm=west={relay.url}", "--user=fedq"),
            (f"--from=west={saved}",),
        ]:
            train = cells(self.snapshot(*reader), "west")[TRAIN]
            self.assertEqual(train["guaranteed"]["memory-mb"], 40960, reader)
            self.assertLess(train["applied"]["memory-mb"], 40960, reader)
