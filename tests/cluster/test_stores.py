"""`fedq apply` on each kind of configuration store, and beside sub-clusters that are unfit or failing."""

import json
import re
import time
from typing import Any, ClassVar

from live_case import ClusterCase, start_idle_cluster
from relay import Relay
from swinging import LOG_LIMIT_BYTES, Swing, even_queues
from testcluster.cluster import Cluster
from testcluster.layout import SUB_CLUSTERS
from testcluster.options import Options

STORES = {"east": "leveldb", "west": "zk", "south": "fs"}
CONFIGURATION = "/ws/v1/cluster/scheduler-conf"
MAX_LOGS = "yarn.scheduler.configuration.store.max-logs"


def path_of(target: str) -> str:
    return target.partition("?")[0]


class StoresTest(ClusterCase):
    """Only west is behind the relay."""

    started: ClassVar[Cluster]

    @classmethod
    def setUpClass(cls) -> None:
        options = Options(
            queues={name: even_queues(name) for name in STORES},
            stores=STORES,
        )
        cls.started = start_idle_cluster(cls, options)

    def setUp(self) -> None:
        self.cluster = self.started
        self.eventually(lambda: [self.metric(name, "NumActiveNMs") for name in STORES], [6, 4, 5])
        self.relay = Relay(self.cluster.url("west"))
        self.addCleanup(self.relay.close)
        urls = {
            "east": self.cluster.url("east-1"),
            "west": self.relay.url,
            "south": self.cluster.url("south"),
        }
        self.swing = Swing(self.scratch_folder(), urls)
        self.original = self.configurations(STORES)
        self.addCleanup(self.restore)

    def restore(self) -> None:
        self.relay.stand_in = lambda _method, _target: None
        self.relay.on_put = lambda body: body
        self.relay.on_reply = lambda _target, body: body
        self.expect(0, "--restore")
        self.assertEqual(self.configurations(STORES), self.original)

    def expect(self, code: int, *options: str, changes: str | None = None) -> str:
        """Runs `apply --yes`. `changes` has the ids of those whose configuration must differ afterwards."""
        before = self.configurations(STORES)
        # With this step, no sub-cluster can make the whole swing alone.
        done = self.swing.run("--max-step=0.01", *options)
        self.assertEqual(done.returncode, code, done.stderr + done.stdout)
        if changes is not None:
            after = self.configurations(STORES)
            self.assertEqual(
                [name for name in STORES if after[name] != before[name]], changes.split(), done.stdout
            )
        return done.stdout + done.stderr

    def metric(self, name: str, key: str) -> Any:
        target = "/jmx?qry=Hadoop:service=ResourceManager,name=ClusterMetrics"
        return json.loads(self.cluster.request(name, target))["beans"][0][key]

    def writes(self, name: str) -> int:
        reply = self.cluster.request(name, f"{CONFIGURATION}/version", "-HAccept: application/json")
        return int(json.loads(reply)["versionID"])

    def answer(self, status: int, body: bytes, *paths: str) -> None:
        self.relay.stand_in = lambda _method, target: (status, body) if path_of(target) in paths else None

    def rewrite(self, path: str, pattern: bytes, replacement: bytes) -> None:
        self.relay.on_reply = lambda target, body: (
            re.sub(pattern, replacement, body) if path_of(target) == path else body
        )

    def test_every_store_takes_changes_and_no_metric_grows(self) -> None:
        sizes = [self.metric(name, "CapabilityMB") for name in STORES]
        self.swing.promise(0, frozen={"south"})
        self.expect(0, changes="east west")
        self.swing.promise(1, frozen={"east"})
        self.expect(0, changes="west south")
        time.sleep(2)  # /jmx caches its values for a second.
        self.assertEqual([self.metric(name, "CapabilityMB") for name in STORES], sizes)

    def test_a_thousand_such_requests_would_fit_in_zookeepers_log(self) -> None:
        logged, writes = self.cluster.store_bytes("west", "LOGS"), self.writes("west")
        for turn in range(3):
            self.swing.promise(turn, frozen={"south"})
            self.expect(0, changes="east west")
        self.restore()
        mean = (self.cluster.store_bytes("west", "LOGS") - logged) / (self.writes("west") - writes)
        # The log holds 1,000, and its oldest entry may have outlived 48 empty requests.
        self.assertLess(1048 * mean, LOG_LIMIT_BYTES * 3 / 4)
        self.assertGreater(1000 * mean, LOG_LIMIT_BYTES / 2)

    def test_settings_that_would_fill_the_log_are_refused_but_a_restore_is_not(self) -> None:
        self.swing.promise(0, frozen={"south"})
        self.expect(0, changes="east west")
        self.swing.promise(1, frozen={"south"})
        writes = self.writes("west")
        self.rewrite("/jmx", rb'"-Xms128m"', b'"-Djute.maxbuffer=0x10000"')
        self.assertIn("in 65536 bytes", self.expect(1, changes=""))
        self.rewrite("/conf", rb'(max-logs","value":")1000', rb"\g<1>20000")
        self.assertIn(f"set {MAX_LOGS} to 0", self.expect(1, changes=""))
        self.assertEqual(self.writes("west"), writes)
        self.expect(0, "--restore", changes="east west")

    def test_settings_that_cannot_be_read_stop_a_rebalancing_but_no_restore(self) -> None:
        self.swing.promise(0, frozen={"south"})
        self.expect(0, changes="east west")
        self.swing.promise(1, frozen={"south"})
        for status in (200, 403, 404, 503):
            self.answer(status, b"{}", "/conf")
            self.assertIn("/conf", self.expect(3, changes=""))
        self.expect(0, "--restore", changes="east west")

    def test_a_configuration_that_cannot_be_read_is_never_a_success(self) -> None:
        self.swing.promise(0, frozen={"south"})
        self.expect(0, changes="east west")
        for status in (200, 400, 403, 404, 500, 503):
            for paths in ([CONFIGURATION], [CONFIGURATION, "/conf"]):
                self.answer(status, b"{}", *paths)
                for options in ([], ["--restore"], ["--adopt"]):
                    with self.subTest(status=status, paths=paths, options=options):
                        done = self.swing.run(*options)
                        self.assertEqual(done.returncode, 3, done.stdout + done.stderr)
                        self.assertIn("west", done.stderr)

    def test_a_refused_write_leaves_nothing_and_is_tried_first_next_time(self) -> None:
        self.swing.promise(0, frozen={"south"})
        self.relay.on_put = lambda body: body.replace(b'"value":"[memory=', b'"value":"oops')
        self.assertIn("east: rolled back", self.expect(3, changes=""))
        guarantees = {queue["guaranteed"]["memory-mb"] for queue in self.read("west")["queues"][1:]}
        self.assertEqual(guarantees, {8192})
        writes = self.writes("east")
        self.assertIn("west: it refuses the change", self.expect(3, changes=""))
        self.assertEqual(self.writes("east"), writes)

    def test_an_old_one_does_not_stop_the_others(self) -> None:
        version = f"{CONFIGURATION}/version"
        # As those releases answer.
        for turn, (release, answers) in enumerate(
            {
                "2.7.7": {CONFIGURATION: 404, version: 404},
                "2.10.2": {version: 404},
                "3.1.1": {CONFIGURATION: 500, version: 404},
            }.items()
        ):
            with self.subTest(release):
                self.stand_in_for(release, answers)
                self.swing.promise(turn)
                self.assertIn(f"Hadoop {release} is too old", self.expect(0, changes="east south"))
        self.expect(0, "--restore", changes="east south")

    def stand_in_for(self, release: str, statuses: dict[str, int]) -> None:
        self.rewrite("/ws/v1/cluster/info", rb"3\.4\.2", release.encode())
        body = b'{"RemoteException":{"exception":"WebApplicationException"}}'
        self.relay.stand_in = lambda _method, target: (
            (statuses[path_of(target)], body) if path_of(target) in statuses else None
        )

    def test_a_vendors_build_with_an_old_number_is_changed_and_its_failure_is_a_failure(self) -> None:
        self.stand_in_for("3.1.1.7.1.7.0-551", {})
        self.swing.promise(0, frozen={"south"})
        self.expect(0, changes="east west")
        self.answer(503, b"", CONFIGURATION)
        self.expect(3, "--restore", changes="")

    def test_a_young_one_does_not_stop_the_others(self) -> None:
        self.assertIn("its ResourceManager started", self.expect(1, "--min-uptime=1d", changes=""))
        self.rewrite(
            "/ws/v1/cluster/info", rb'"startedOn":\d+', b'"startedOn":%d' % (time.time() * 1000 + 600_000)
        )
        said = self.expect(0, "--min-uptime=1s", changes="east south")
        self.assertIn("frozen: its ResourceManager started", said)

    def test_one_without_nodes_does_not_stop_the_others(self) -> None:
        self.swing.promise(0, frozen={"south"})
        self.expect(0, changes="east west")
        for number in self.cluster.fleet("west")["nodes"]:
            self.cluster.remove_node("west", int(number))
            self.addCleanup(self.cluster.add_node, "west", SUB_CLUSTERS["west"].nodes[0])
        self.eventually(lambda: self.read("west")["queues"][0]["max"].get("vcores", 0), 0)
        self.swing.promise(1)
        self.assertIn("frozen: it has no nodes", self.expect(0, changes="east south"))

    def test_wrong_numbers_stop_the_others_only_until_it_is_marked_frozen(self) -> None:
        self.relay.falsify("name=ClusterMetrics", {"RmDispatcherEventQueueSize": 20000})
        self.assertIn("west: its numbers are stale", self.expect(1, changes=""))
        self.swing.promise(0, frozen={"west"})
        self.expect(0, changes="east south")

    def test_a_backlog_that_cannot_be_read_is_not_taken_for_none(self) -> None:
        self.relay.stand_in = lambda _method, target: (503, b"") if "name=ClusterMetrics" in target else None
        self.assertIn("HTTP 503", self.expect(1, changes=""))
