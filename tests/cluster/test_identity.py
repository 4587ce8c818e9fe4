"""Real ResourceManagers under wrong names, beside the real Router and its state store."""

import json
import socket
import subprocess
from collections.abc import Mapping
from typing import Any, ClassVar

from live_case import ClusterCase, fedq, start_cluster
from relay import Relay
from running_service import PATIENCE_SECONDS, RunningService, wait_for
from testcluster.options import Options

VCORES_OF_WEST = 160


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def rms(urls: Mapping[str, str]) -> list[str]:
    return [f"--rm={name}={url}" for name, url in urls.items()]


class IdentityTest(ClusterCase):
    service_port: ClassVar[int]
    router: ClassVar[str]

    @classmethod
    def setUpClass(cls) -> None:
        cls.service_port = free_port()
        params = f"http://127.0.0.1:{cls.service_port}"
        members = ["east-1", "east-2", "west"]
        cls.cluster = start_cluster(Options(resource_managers=members, idle=True, policy_params=params))
        cls.addClassCleanup(cls.cluster.stop)
        cls.router = f"http://localhost:{cls.cluster.router.port}"

    def setUp(self) -> None:
        self.eventually(lambda: self.findings(*self.cluster.fedq_arguments(), "--router", self.router), set())
        self.east, self.west = (self.cluster.url(self.cluster.active(name)) for name in ("east", "west"))

    def findings(self, *arguments: object) -> set[tuple[str, str]]:
        """Of identity alone."""
        done = fedq("audit", "--format=json", "--jmx-cache=0", *arguments)
        found = json.loads(done.stdout)["findings"]
        kinds = ("same-rm", "swapped-id", "missing-sub-cluster", "unknown-sub-cluster", "router-unreadable")
        return {(one.get("subCluster", ""), one["kind"]) for one in found if one["kind"] in kinds}

    def expect_refusal(self, cause: str, *arguments: object) -> None:
        for command, code in (("snapshot", 2), ("apply", 2), ("audit", 1)):
            done = fedq(command, *arguments, *(["--jmx-cache=0"] if command == "audit" else []))
            self.assertEqual(done.returncode, code, f"{command}: {done.stderr}")
            self.assertIn(cause, done.stderr + done.stdout)

    def hiding(self, url: str, *pages: str) -> str:
        """The same server behind a gateway that closes these pages."""
        relay = Relay(url)
        self.addCleanup(relay.close)
        relay.stand_in = lambda _method, target: (403, b"") if target.startswith(pages) else None
        return relay.url

    def serve(self, *arguments: object) -> RunningService:
        service = RunningService(*arguments, "--interval=200ms", port=self.service_port)
        self.addCleanup(service.stop)
        return service

    def await_states(self, service: RunningService, **states: str) -> dict[str, Any]:
        def statuses() -> dict[str, Any]:
            return {one["id"]: one for one in service.get("/v1/subclusters")["subClusters"]}

        self.eventually(lambda: {name: one["state"] for name, one in statuses().items()}, states)
        return statuses()

    def run_tool(self, name: str, *arguments: object) -> subprocess.CompletedProcess[str]:
        command = self.cluster.router.tool_command(name, *arguments)
        return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS)

    def test_one_rm_under_two_names_is_refused(self) -> None:
        alias = self.west.replace("localhost", "127.0.0.1")
        self.expect_refusal('same ResourceManager as "a"', *rms({"a": self.west, "b": alias}))
        closed = self.hiding(self.west, "/conf", "/jmx")
        self.expect_refusal('same ResourceManager as "a"', *rms({"a": self.west, "b": closed}))
        halves = {"a": self.cluster.url("east-1"), "b": self.cluster.url("east-2")}
        self.expect_refusal("one HA pair", *rms(halves))

        service = self.serve(*rms({"again": alias, "west": self.west}))
        self.assertIn('"west"', self.await_states(service, again="down", west="fresh")["again"]["error"])
        service.await_ready()
        self.eventually(
            lambda: [one["capacity"]["vcores"] for one in service.get("/v1/scenario")["subClusters"]],
            [VCORES_OF_WEST],
        )

    def test_two_rms_that_started_in_the_same_millisecond_are_both_read(self) -> None:
        def same_start(target: str, body: bytes) -> bytes:
            if not target.startswith("/ws/v1/cluster/info"):
                return body
            info = json.loads(body)["clusterInfo"] | dict.fromkeys(("id", "startedOn"), 1_700_000_000_000)
            return json.dumps({"clusterInfo": info}).encode()

        relays = {
            name: Relay(self.hiding(url, "/conf")) for name, url in (("a", self.east), ("b", self.west))
        }
        for relay in relays.values():
            self.addCleanup(relay.close)
            relay.on_reply = same_start
        scenario = self.output_of("snapshot", *rms({name: relay.url for name, relay in relays.items()}))
        self.assertEqual([one["id"] for one in json.loads(scenario)["subClusters"]], ["a", "b"])

    def test_swapped_ids_are_refused_by_the_rms_own_names(self) -> None:
        swapped = rms({"east": self.west, "west": self.east})
        self.expect_refusal('calls itself "west"', *swapped)
        service = self.serve(*swapped)
        self.await_states(service, east="down", west="down")
        self.assertEqual(service.request("GET", "/v1/weights").status, 503)

    def test_swapped_ids_are_refused_by_the_router_and_by_check(self) -> None:
        swapped = rms({"east": self.hiding(self.west, "/conf"), "west": self.hiding(self.east, "/conf")})
        self.expect_refusal('the Router calls "west"', *swapped, "--router", self.router)
        informed = self.serve(*swapped, "--router", self.router)
        self.await_states(informed, east="down", west="down")
        informed.stop()

        self.await_states(self.serve(*swapped), east="fresh", west="fresh")
        done = self.run_tool("Check")
        self.assertEqual(done.returncode, 1, done.stdout + done.stderr)
        self.assertIn('fedq\'s "east" is the Router\'s "west"', done.stdout)

    def test_a_sub_cluster_that_only_one_side_has_is_reported(self) -> None:
        found = self.findings(*rms({"east": self.east, "wset": self.west}), "--router", self.router)
        self.assertEqual(found, {("west", "missing-sub-cluster"), ("wset", "unknown-sub-cluster")})

    def test_the_first_config_works_as_it_is_and_outlives_a_failover(self) -> None:
        file = self.scratch_folder() / "fedq.json"
        done = self.run_tool("WriteConfig", file)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        members = [
            {"id": name, "urls": [*map(self.cluster.url, own)]}
            for name, own in self.cluster.sub_clusters.items()
        ]
        self.assertEqual(
            json.loads(file.read_text()), {"version": 1, "router": self.router, "subClusters": members}
        )
        scenario = json.loads(self.output_of("snapshot", "--config", file))
        self.assertEqual([one["id"] for one in scenario["subClusters"]], ["east", "west"])

        service = self.serve("--config", file)
        self.await_states(service, east="fresh", west="fresh")

        def east_rm() -> object:
            return service.get("/v1/weights")["subClusters"]["east"]["resourceManagerId"]

        def elected_and_never_mistaken() -> bool:
            self.assertFalse(
                {kind for _, kind in self.findings("--config", file)} & {"same-rm", "swapped-id"}
            )
            return east_rm() != before

        service.await_ready()
        before = east_rm()
        self.cluster.fail_over("east")
        wait_for("the other ResourceManager", elected_and_never_mistaken)
        self.await_states(service, east="fresh", west="fresh")
        self.assertNotIn("is down", "".join(service.log))
