"""Applications go through Hadoop's real Router, and the ResourceManagers say where they have landed."""

import itertools
import json
import math
import subprocess
import tempfile
import threading
import time
import unittest
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar
from xml.etree import ElementTree

from first_state import federation, table
from live_case import start_cluster
from relay import Relay
from running_service import FEDQ, RunningService, wait_for
from testcluster.cluster import Cluster
from testcluster.layout import LABEL, Application, amounts
from testcluster.options import Options
from testcluster.processes import ClusterError, run
from testcluster.router import HADOOP_MANAGER, Client

ETL, ADHOC = "root.analytics.etl", "root.analytics.adhoc"
TRAIN, SERVE = "root.ml.train", "root.ml.serve"
UNIFORM = dict.fromkeys(("east", "south", "west"), 1 / 3)
WITH_GPUS = {"east": 0.5, "south": 0.5, "west": 0}
FOLLOWING = "Routing by fedq's weights"
POLL = "poll=200ms"


class RouterTest(unittest.TestCase):
    cluster: ClassVar[Cluster]
    client: ClassVar[Client]
    snapshot: ClassVar[Path]

    @classmethod
    def setUpClass(cls) -> None:
        cls.cluster = start_cluster(Options(policy_params=None))
        cls.addClassCleanup(cls.cluster.stop)
        cls.client = cls.enterClassContext(cls.cluster.router.client())
        cls.snapshot = cls.cluster.folder / "snapshot.json"

        def settled() -> bool:
            run(FEDQ, "snapshot", *cls.cluster.fedq_arguments(), "-o", cls.snapshot)
            return table(json.loads(run(FEDQ, "solve", cls.snapshot, "--format=json"))) == federation()

        wait_for("the first load", settled)

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def serve(self, *arguments: object, token: str = "", port: int = 0) -> RunningService:
        service = RunningService(*arguments, token=token, port=port)
        self.addCleanup(service.stop)
        service.await_ready()
        return service

    def serve_live(self) -> RunningService:
        return self.serve(*self.cluster.fedq_arguments(), "--interval=500ms", "--weight-damping=1s")

    def relay_to(self, url: str) -> Relay:
        relay = Relay(url)
        self.addCleanup(relay.close)
        return relay

    def await_polls(self, service: RunningService, relay: Relay) -> None:
        """Until fedq has polled past the ResourceManagers' cache, and the Router has polled fedq."""

        def polls() -> list[int]:
            return [one["polls"] for one in service.get("/v1/subclusters")["subClusters"]]

        time.sleep(self.cluster.options.metrics_period)
        before = polls()
        wait_for("two polls", lambda: all(now >= then + 2 for then, now in zip(before, polls(), strict=True)))
        fetched = len(relay.statuses)
        wait_for("the Router's poll", lambda: len(relay.statuses) >= fetched + 3)

    def update_queue(self, name: str, queue: str, key: str, value: str, usual: str = "") -> None:
        self.cluster.change_queue(name, "update", queue, {key: value})
        self.addCleanup(self.cluster.change_queue, name, "update", queue, {key: usual})

    def hold_application(self, name: str, queue: str) -> None:
        self.cluster.add_load(name, "held", Application(queue, 1, amounts(1024, 1)))
        self.addCleanup(self.cluster.remove_load, name, "held")

    def follow(self, *params: str) -> None:
        self.cluster.router.restart(" ".join([*params, POLL, "seed=1"]))
        self.client.greet()
        self.await_log(FOLLOWING)

    def logged(self, words: str) -> int:
        return self.cluster.router.server.log.read_text().count(words)

    def await_log(self, words: str, times: int = 1) -> None:
        wait_for(words, lambda: self.logged(words) >= times)

    def submit(self, count: int, queue: str, gpus: int = 0, label: str = "", tag: str = "") -> list[str]:
        """Where each one has landed. A submission that fails raises."""
        application = Application(queue, 1, amounts(1024, 1, gpus), label, tags=(tag,) if tag else ())
        refusals = self.logged("Unable to submitApplication")
        ids = [self.client.submit(application).id for _ in range(count)]
        # The Router tries elsewhere when a ResourceManager refuses, which would hide a wrong choice.
        self.assertEqual(self.logged("Unable to submitApplication"), refusals)
        reports = self.cluster.reports()
        return [reports[one]["home"] for one in ids]

    def outcomes(self, count: int, queue: str) -> Counter[tuple[str, str]]:
        """By home, how many were accepted and how many failed, which is known only after the call."""
        ids = [self.client.submit(Application(queue, 1, amounts(1024, 1))).id for _ in range(count)]

        def decided() -> list[Any]:
            reports = self.cluster.reports()
            is_open = any(reports[one]["state"] in ("NEW", "NEW_SAVING", "SUBMITTED") for one in ids)
            return [] if is_open else [reports[one] for one in ids]

        reports = wait_for("the schedulers to decide", decided)
        return Counter((one["home"], "failed" if one["state"] == "FAILED" else "accepted") for one in reports)

    def expect_refusal(self, queue: str, words: str) -> None:
        with self.assertRaisesRegex(ClusterError, words):
            self.submit(1, queue)

    def expect_shares(self, homes: Sequence[str], weights: Mapping[str, float], sigmas: float = 3) -> None:
        """Each count is within so many standard deviations of the binomial mean, rounded up."""
        counts = Counter(homes)
        for name in UNIFORM:
            mean = len(homes) * weights[name]
            bound = math.ceil(sigmas * math.sqrt(mean * (1 - weights[name])))
            self.assertAlmostEqual(counts[name], mean, delta=bound, msg=f"{counts} by {weights}")

    def check(self) -> tuple[int, str]:
        done = subprocess.run(self.cluster.router.check_command(), capture_output=True, text=True)
        return done.returncode, done.stdout

    def routeradmin(self, *arguments: object) -> str:
        """Its exit code says little: -bs always fails."""
        manager = f"-Dyarn.federation.policy-manager={HADOOP_MANAGER.format('WeightedLocality')}"
        command = self.cluster.router.admin_command(manager, "-policy", *arguments)
        done = subprocess.run(command, capture_output=True, text=True)
        return done.stdout + done.stderr

    def store_policies(self, xml: Path, known: Sequence[str] = ()) -> list[str]:
        """Returns their names. Those that are not `known` are removed after the test."""
        names = [name.text or "" for name in ElementTree.parse(xml).iter("name")]
        for name in set(names).difference(known):
            self.addCleanup(self.routeradmin, "-d", "--queue", name)
        self.assertIn("success", self.routeradmin("-bs", "--format", "xml", "-f", xml))
        time.sleep(1.1)  # The Router caches policies for a second.
        return names

    def test_applications_land_in_proportion_to_the_weights(self) -> None:
        token_file = self.folder / "token"
        token_file.write_text(token := "0123456789abcdef" * 2)
        service = self.serve("--scenario", self.snapshot, "--token-file", token_file, token=token)
        dead = self.serve("--scenario", self.snapshot)
        dead.stop()
        relay = self.relay_to(service.url)
        self.follow(dead.url, relay.url, f"token-file={token_file}")
        weights = service.get("/v1/weights")

        homes = self.submit(300, ETL)
        self.expect_shares(homes, weights["queues"][ETL])
        with self.assertRaises(AssertionError):
            self.expect_shares(homes, UNIFORM)
        self.expect_shares(self.submit(40, "root.users.newcomer"), weights["parents"]["root.users"])
        self.assertEqual((relay.statuses[0], set(relay.statuses[1:])), (200, {304}))
        self.assertEqual(self.cluster.router.server.thread_names().count("fedq-weights"), 1)

        self.follow(service.url, f"token-file={token_file}")
        self.assertEqual(self.submit(30, ETL), homes[:30])

    def test_gpus_are_never_sought_where_there_are_none(self) -> None:
        service = self.serve("--scenario", self.snapshot)
        self.follow(service.url)
        self.assertNotIn("west", self.submit(60, TRAIN) + self.submit(20, "train"))
        self.assertGreater(service.get("/v1/weights")["queues"][ETL]["west"], 0.2)
        self.assertEqual(set(self.submit(30, ETL, gpus=1)), {"east", "south"})
        self.assertEqual(set(self.submit(30, ETL, tag="fedq-needs=yarn.io/GPU")), {"east", "south"})

    def test_a_label_is_sought_only_where_nodes_have_it(self) -> None:
        service = self.serve_live()
        self.follow(service.url)
        wait_for("room elsewhere", lambda: service.get("/v1/weights")["queues"][ETL]["east"] < 0.6)
        self.assertEqual(set(self.submit(20, ETL, label=LABEL)), {"east"})
        self.assertEqual(set(self.submit(5, ETL, label=LABEL, tag="fedq-needs=gpu")), {"east"})
        offer = service.get("/v1/weights")["subClusters"]["east"]
        self.assertIn("yarn.io/gpu", offer["partitions"][LABEL])

    def test_no_application_fails_where_a_queue_is_stopped_or_at_its_limit(self) -> None:
        service = self.serve_live()
        relay = self.relay_to(service.url)
        self.follow(relay.url)
        # Each is nearly empty there, so it looks best.
        self.update_queue("west", ADHOC, "state", "STOPPED", usual="RUNNING")
        self.update_queue("east", SERVE, "maximum-applications", "1")
        self.hold_application("east", SERVE)
        self.await_polls(service, relay)

        outcomes = self.outcomes(30, ADHOC) + self.outcomes(30, SERVE)
        self.assertEqual({fate for _, fate in outcomes}, {"accepted"}, outcomes)

    def test_a_burst_stops_at_the_application_limit(self) -> None:
        self.update_queue("east", SERVE, "maximum-applications", "4")
        self.hold_application("east", SERVE)
        service = self.serve_live()

        def room() -> object:
            return service.get("/v1/weights").get("applicationRoom", {}).get(SERVE, {}).get("east")

        wait_for("room for three", lambda: room() == 3)
        # Its user limit leaves it 24 GiB there, so about ten of the 30 would go there.
        self.assertGreater(service.get("/v1/weights")["queues"][SERVE]["east"], 0.3)
        relay = self.relay_to(service.url)
        self.follow(relay.url)
        # The whole burst falls between two polls.
        relay.admits = lambda: False

        outcomes = self.outcomes(30, SERVE)
        self.assertEqual({fate for _, fate in outcomes}, {"accepted"}, outcomes)
        self.assertEqual(outcomes["east", "accepted"], 3)

    def test_allowed_holds_where_fedq_cannot_see_and_after_the_weights_expire(self) -> None:
        hidden = self.relay_to(self.cluster.url("west"))
        hidden.admits = lambda: False
        urls = {name: [*map(self.cluster.url, rms)] for name, rms in self.cluster.sub_clusters.items()}
        queues = [
            {"name": "analytics", "allowed": ["west"]},
            {"name": "users", "allowed": ["south"]},
            {"name": "ml", "children": [{"name": "serve", "allowed": []}]},
        ]
        sub_clusters = [{"id": name, "urls": own} for name, own in (urls | {"west": [hidden.url]}).items()]
        config = self.folder / "fedq.json"
        config.write_text(
            json.dumps({"version": 1, "subClusters": sub_clusters, "global": {"queues": queues}})
        )
        service = self.serve("--config", config, "--interval=500ms")
        self.follow(service.url, "keep=3s")

        def expect_allowed() -> None:
            self.assertEqual(set(self.submit(10, ETL) + self.submit(10, "adhoc")), {"west"})
            self.assertEqual(set(self.submit(10, "root.users.stranger")), {"south"})
            self.expect_refusal(SERVE, "in none of these sub-clusters")

        expect_allowed()
        service.stop()
        self.await_log("the choice is uniform")
        expect_allowed()

    def test_applications_leave_a_flooded_sub_cluster_within_two_polls(self) -> None:
        service = self.serve_live()
        relay = self.relay_to(service.url)
        self.follow(relay.url)

        def weight_of_west() -> float:
            return float(service.get("/v1/weights")["queues"][ETL]["west"])

        # Its user limit leaves it 20 GiB there, and 36 GiB in east.
        wait_for("room in west", lambda: weight_of_west() > 0.2)
        self.assertGreaterEqual(self.submit(60, ETL).count("west"), 6)

        self.cluster.add_load("west", "flood", Application(ETL, 2000, amounts(2048, 2)))
        self.addCleanup(self.cluster.remove_load, "west", "flood")
        wait_for("the weights to change", lambda: weight_of_west() < 0.02)
        # One poll may be under way, and one more gets through. The log shows when the next has failed.
        polls = itertools.count(1)
        relay.admits = lambda: next(polls) < 2
        self.await_log("its last weights hold")
        self.assertLessEqual(self.submit(60, ETL).count("west"), 4)

    def test_no_submission_fails_while_fedq_is_dead_and_routing_recovers(self) -> None:
        service = self.serve("--scenario", self.snapshot)
        weights = service.get("/v1/weights")["queues"][TRAIN]
        self.follow(service.url, "keep=15s")
        killer = threading.Timer(0.2, service.kill)
        killer.start()
        homes = self.submit(20, TRAIN)
        killer.join()
        self.await_log("its last weights hold for 15 s")
        self.expect_shares(homes + self.submit(20, TRAIN), weights)

        self.await_log("the choice is uniform")
        self.expect_shares(self.submit(60, ETL), UNIFORM)
        self.expect_shares(self.submit(60, TRAIN), WITH_GPUS)
        self.assertNotIn("west", self.submit(20, ETL, gpus=1))

        self.serve("--scenario", self.snapshot, port=service.port)
        self.await_log(FOLLOWING, times=2)
        self.expect_shares(self.submit(40, TRAIN), weights)
        self.assertEqual((self.logged("fedq is unreachable"), self.logged(FOLLOWING)), (2, 2))

    def test_a_stored_policy_is_reported(self) -> None:
        self.follow(self.serve("--scenario", self.snapshot).url)
        self.assertEqual(self.check(), (0, "fedq routes every queue.\n"))

        self.routeradmin("-s", f"{TRAIN};west:1;west:1;1")
        self.addCleanup(self.routeradmin, "-d", "--queue", TRAIN)
        self.await_log(f'A stored policy overrides fedq for "{TRAIN}"')
        self.assertEqual(set(self.submit(10, TRAIN)), {"west"})
        self.assertEqual(self.check()[0], 1)

        self.routeradmin("-d", "--queue", TRAIN)
        self.await_log("Nothing in the state store")
        self.assertNotIn("west", self.submit(20, TRAIN))
        self.assertEqual(self.logged("overrides fedq"), 1)

    def test_the_xml_steers_hadoops_own_policy_without_the_jar(self) -> None:
        self.cluster.router.restart(None)
        self.assertIn("west", self.submit(40, TRAIN))

        xml = self.folder / "policies.xml"
        run(FEDQ, "weights", self.snapshot, "--format=policy-xml", "-o", xml)
        names = self.store_policies(xml)
        code, findings = self.check()
        self.assertEqual(code, 1)
        self.assertIn('A stored policy for "*" overrides fedq', findings)

        # Hadoop's policy takes no seed, so the bound is wide enough to fail once in a million runs.
        weights = json.loads(run(FEDQ, "weights", self.snapshot, "--format=json"))["queues"]
        self.assertNotIn("west", self.submit(40, TRAIN) + self.submit(20, "train"))
        self.expect_shares(self.submit(200, ADHOC), weights[ADHOC], 6)

        # Policies for queues with nowhere to go take the place of those that are stored.
        overlay = self.folder / "allowed.json"
        ml = [{"name": "train", "allowed": ["west"]}, {"name": "serve", "allowed": []}]
        overlay.write_text(json.dumps({"global": {"queues": [{"name": "ml", "children": ml}]}}))
        what_if = ["--overlay", overlay, "--without=west"]
        run(FEDQ, "weights", self.snapshot, *what_if, "--format=policy-xml", "-o", xml)
        self.store_policies(xml, known=names)
        self.assertEqual(set(self.submit(10, TRAIN) + self.submit(10, "train")), {"west"})
        self.expect_refusal(SERVE, "No positive weight")
