"""Reloads and answers while ResourceManagers are down."""

import json
import socket
from typing import Any

from checked_service import CheckedService
from replayed_rm import ReplayedRm
from running_service import replace_file, wait_for
from service_case import RECORDINGS, ServiceCase, one_site


class OutageTest(ServiceCase):
    def setUp(self) -> None:
        super().setUp()
        self.rm = ReplayedRm("east")
        self.addCleanup(self.rm.close)
        self.hanging = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        self.hanging_url = f"http://127.0.0.1:{self.hanging.getsockname()[1]}"

    def configure(self, name: str, url: str, token: str = "old", **more: object) -> None:
        config = {"name": name, "subClusters": [{"id": "east", "urls": [url]}], **more}
        replace_file(self.folder / "fedq.json", json.dumps(config))
        replace_file(self.folder / "token", token)

    def start_patient(self, *options: str) -> CheckedService:
        """Nothing times out, so whatever waits for a ResourceManager waits for good."""
        times = ("--interval=50ms", "--longest-backoff=50ms", "--timeout=1h", "--stale-after=1h")
        files = ("--config", self.folder / "fedq.json", "--token-file", self.folder / "token")
        return self.start(*files, *times, *options, token="old")

    def await_token(self, service: CheckedService, token: str) -> None:
        wait_for("the old token to fail", lambda: service.request("GET", "/v1/subclusters").status == 401)
        service.token = token
        service.get("/v1/subclusters")

    def await_name(self, service: CheckedService, name: str) -> None:
        wait_for(name, lambda: service.request("GET", "/v1/allocation").json().get("name") == name)

    def reload_error(self, service: CheckedService) -> Any:
        return service.get("/v1/subclusters").get("reloadError", "")

    def test_a_token_and_hosts_wait_for_no_resource_manager_nor_for_an_earlier_reload(self) -> None:
        self.configure("first", self.rm.url)
        service = self.start_patient()
        service.await_ready()
        for token in ("second", "third"):
            self.configure(token, self.hanging_url, token, service={"allowedHosts": ["a.example"]})
            service.reload()
            self.await_token(service, token)
        wait_for(
            "the hosts", lambda: service.request("GET", "/", headers={"Host": "b.example"}).status == 403
        )
        self.await_name(service, "first")
        self.configure("mended", self.rm.url, "third")
        service.reload()
        self.await_name(service, "mended")

    def test_a_good_config_takes_over_when_they_are_back_and_apply_pauses_until_then(self) -> None:
        self.configure("first", self.rm.url)
        service = self.start_patient("--apply-every=1ms")
        service.await_ready()
        self.rm.fails = True
        self.configure("second", self.rm.url, "new")
        service.reload()
        self.await_token(service, "new")
        self.assertIn("cannot read east", wait_for("the cause", lambda: self.reload_error(service)))
        self.assertEqual(service.series("fedq_reload_failed"), {(): 1})
        self.await_name(service, "first")

        def count(name: str) -> float:
            return sum(service.series(name, "outcome" if "apply" in name else "sub_cluster").values())

        runs, polls = count("fedq_apply_runs_total"), count("fedq_sub_cluster_polls_total")
        wait_for("more polls", lambda: count("fedq_sub_cluster_polls_total") > polls + 10)
        self.assertLessEqual(count("fedq_apply_runs_total"), runs + 1)

        self.rm.fails = False
        self.await_name(service, "second")
        wait_for("the error to go", lambda: not self.reload_error(service))
        wait_for("apply to go on", lambda: count("fedq_apply_runs_total") > runs + 1)

    def test_a_new_config_does_not_wait_for_the_old_ones_audit_or_plan(self) -> None:
        self.configure("first", self.hanging_url)
        service = self.start_patient("--apply-every=1h")
        for _ in ("the poll", "the audit", "the plan"):
            self.enterContext(self.hanging.accept()[0])
        for name in ("second", "third"):
            self.configure(name, self.rm.url)
            service.reload()
            self.await_name(service, name)

    def test_a_bad_config_and_a_bad_token_do_not_hold_each_other_up(self) -> None:
        self.configure("first", self.rm.url)
        service = self.start_patient()
        self.configure("bad", self.rm.url, "new", fairness="unfair")
        service.reload()
        self.await_token(service, "new")
        wait_for("the config's fault", lambda: "unfair" in self.reload_error(service))
        self.configure("good", self.rm.url, "two words")
        service.reload()
        self.await_name(service, "good")
        wait_for(
            "the token's fault alone",
            lambda: self.reload_error(service).startswith(str(self.folder / "token")),
        )
        wait_for("the config's fault to go", lambda: "unfair" not in self.reload_error(service))

    def test_only_the_token_shows_why_it_is_not_ready(self) -> None:
        self.configure("first", self.refusing_url())
        service = self.start_patient()
        wait_for("the cause", lambda: b"east" in service.request("GET", "/readyz").body)
        service.token = ""
        self.assertEqual(service.request("GET", "/readyz").json(), {"error": "there is no solution"})

    def test_a_queue_is_not_called_missing_while_a_sub_cluster_is_unread(self) -> None:
        service = self.start(f"--from=east={RECORDINGS / 'east'}", f"--rm=west={self.refusing_url()}")
        service.await_ready()
        self.assert_refused(service.request("GET", "/v1/queues/nobody"), 503, "west, which is waiting")

    def test_a_files_weights_follow_it_when_its_solve_fails(self) -> None:
        service = self.serve()
        self.write(one_site({"a": 1}) | {"fairness": "memory"})
        wait_for("the failure", lambda: service.get("/v1/subclusters").get("solveError"))
        self.assertEqual(service.get("/v1/weights")["queues"], {"root.a": {"main": 1}})
