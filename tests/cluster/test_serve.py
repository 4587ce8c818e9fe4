"""`fedq serve` on the real ResourceManagers. Every reply is held to docs/openapi.yaml."""

import json

from checked_service import CheckedService
from first_state import ALL_FRESH, column, east, federation, plus, south, table
from live_case import MORE_FOR_ANALYTICS, LiveCase
from relay import Relay
from running_service import replace_file, wait_for
from testcluster.layout import Application, amounts

POLLING = {"interval": "500ms", "staleAfter": "20s", "longestBackoff": "1s", "jmxCache": "2s"}


class ServeTest(LiveCase):
    def setUp(self) -> None:
        super().setUp()
        self.folder = self.scratch_folder()
        self.config = self.folder / "fedq.json"
        self.urls = {name: [*map(self.cluster.url, rms)] for name, rms in self.cluster.sub_clusters.items()}
        self.configure()

    def configure(self, **settings: object) -> None:
        sub_clusters = [{"id": name, "urls": urls} for name, urls in self.urls.items()]
        config = {
            "version": 1,
            "connection": {"user": "fedq"},
            "polling": POLLING,
            "subClusters": sub_clusters,
        }
        replace_file(self.config, json.dumps(config | settings))

    def relay_west(self) -> Relay:
        relay = Relay(self.cluster.url("west"))
        self.addCleanup(relay.close)
        self.urls["west"] = [relay.url]
        self.configure()
        return relay

    def serve(self, *options: str) -> CheckedService:
        service = CheckedService("--config", self.config, *options)
        self.addCleanup(service.stop)
        self.eventually(lambda: service.sub_clusters("state"), ALL_FRESH)
        service.await_ready()
        return service

    def expect_first_state(self, service: CheckedService) -> None:
        self.eventually(lambda: table(service.get("/v1/allocation")), federation())

    def test_new_load_appears_within_two_polls(self) -> None:
        service, queue = self.serve(), "root.analytics.adhoc"
        self.expect_first_state(service)
        replayed = self.solved(json.dumps(service.get("/v1/scenario")))
        self.assertEqual(table(replayed), federation())

        def reported() -> object:
            name = "Hadoop:service=ResourceManager,name=QueueMetrics,q0=root,q1=analytics,q2=adhoc"
            bean = json.loads(self.cluster.request("west", f"/jmx?qry={name}"))["beans"][0]
            return bean["AllocatedMB"], bean["PendingMB"]

        self.cluster.add_load("west", "surge", Application(queue, 2, amounts(1024, 3)))
        self.addCleanup(self.cluster.remove_load, "west", "surge")
        self.eventually(reported, (2048, 0))
        # The poll that is under way may have read its numbers already.
        polls = service.sub_clusters("polls")["west"]
        wait_for("two polls", lambda: service.sub_clusters("polls")["west"] >= polls + 2)
        used = column(service.get("/v1/allocation"), "used")[queue]
        self.assertEqual(used, plus(federation()[queue][2], (2048, 6, 0, 0)))

    def test_audit_findings_come_and_go(self) -> None:
        relay = self.relay_west()
        service = self.serve("--audit-every=1s")

        def errors() -> object:
            counts = service.series(
                "fedq_audit_findings", "sub_cluster", sub_cluster="west", severity="error"
            )
            findings = service.sub_clusters("findings")["west"]
            return {one["queue"] for one in findings if one["severity"] == "error"}, counts.get(
                ("west",), 0
            ) > 0

        wait_for("an audit", lambda: "audit" in service.get("/v1/subclusters"))
        self.assertEqual(errors(), (set(), False))
        relay.falsify("name=QueueMetrics,q0=root,q1=ml,q2=serve", {"AllocatedMB": 2048})
        self.eventually(errors, ({"root.ml", "root.ml.serve"}, True))
        relay.falsify("", {})
        self.eventually(errors, (set(), False))

    def test_sighup_changes_sub_clusters_and_guarantees(self) -> None:
        service = self.serve()
        self.expect_first_state(service)
        del self.urls["west"]
        self.configure(**{"global": {"queues": [{"name": "users", "guaranteed": {"vcores": 7}}]}})
        service.reload()
        self.eventually(lambda: service.sub_clusters("state"), {"east": "fresh", "south": "fresh"})
        self.eventually(lambda: column(service.get("/v1/allocation"), "guaranteed")["root.users"][1], 7)
        self.assertEqual(
            column(service.get("/v1/allocation"), "max")["root"], plus(east()["root"][1], south()["root"][1])
        )
        self.assertNotIn(b'"west"', service.request("GET", "/metrics").body)

    def test_periodic_apply_obeys_its_guards_and_has_one_writer(self) -> None:
        state, original = self.folder / "state", self.configurations()

        def set_guards(**guards: str) -> None:
            self.configure(apply={"stateDir": str(state), **guards}, **{"global": MORE_FOR_ANALYTICS})

        def expect(service: CheckedService, outcome: str, words: str) -> None:
            def latest() -> object:
                run = service.get("/v1/subclusters").get("apply", {"outcome": None, "message": ""})
                return run["outcome"], words if words in run["message"] else run["message"]

            self.eventually(latest, (outcome, words))

        def restore() -> None:
            self.output_of("apply", "--config", self.config, "--restore", "--yes")
            self.assertEqual(self.configurations(), original)

        self.addCleanup(restore)
        set_guards(minUptime="1d")
        first = self.serve("--apply-every=1s")
        expect(first, "refused", "its ResourceManager started")
        self.assertEqual(self.configurations(), original)

        set_guards(minUptime="0s", coolDown="1d")
        second = self.serve("--apply-every=1s")
        expect(second, "standby", "")
        self.assertEqual(self.configurations(), original)

        first.reload()
        expect(first, "refused", "--cool-down")
        applied = self.configurations()
        for name in applied:
            self.assertNotEqual(applied[name], original[name])
        self.assertEqual(first.series("fedq_apply_runs_total", outcome="applied"), {(): 1})
        expect(second, "standby", "")

        first.stop()
        expect(second, "refused", "--cool-down")
        self.assertEqual(self.configurations(), applied)
