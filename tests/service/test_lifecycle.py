"""Starting, following a file, reloading and stopping."""

import json
import os
import signal
import socket
import subprocess
from functools import partial

from running_service import FEDQ, PATIENCE_SECONDS, replace_file, wait_for
from service_case import GET_ROUTES, RECORDINGS, ServiceCase, one_site, run


class StartAndStopTest(ServiceCase):
    def test_bad_usage_is_refused_with_its_cause(self) -> None:
        good = ("--scenario", self.file, "--listen=127.0.0.1:0")
        for cause, arguments in (
            ("--scenario", ["--listen=127.0.0.1:0"]),
            ("--scenario", [*good, f"--from=east={RECORDINGS / 'east'}"]),
            ("none.json", ["--scenario", self.folder / "none.json", "--listen=127.0.0.1:0"]),
            ("--listen", ["--scenario", self.file, "--listen=127.0.0.1"]),
            ("--listen", ["--scenario", self.file, "--listen=127.0.0.1:65536"]),
            ("--max-connections", [*good, "--max-connections=0"]),
            ("--request-timeout", [*good, "--request-timeout=0"]),
            ("--allow-host", [*good, "--allow-host=*"]),
            ("--max-what-if-memory", [*good, "--max-what-if-memory=0"]),
            ("--apply-every", [*good, "--apply-every=1m"]),
        ):
            with self.subTest(arguments):
                self.assert_does_not_start(cause, *arguments)

    def test_signals_stop_it_while_clients_are_connected(self) -> None:
        for how in (signal.SIGTERM, signal.SIGINT):
            service = self.serve("--idle-timeout=1h", "--request-timeout=1h")
            with service.connect(), service.connect() as slow:
                slow.sendall(b"GET /v1/wei")
                service.get("/healthz")
                service.stop(how)
            self.assertEqual(service.process.returncode, 0)

    def test_sigterm_stops_it_while_it_waits_for_its_scenario(self) -> None:
        os.mkfifo(pipe := self.folder / "pipe")
        process = self.enterContext(
            subprocess.Popen([FEDQ, "serve", "--scenario", pipe, "--listen=127.0.0.1:0"])
        )
        self.addCleanup(process.kill)

        def open_once_it_reads() -> int | None:
            try:
                return os.open(pipe, os.O_WRONLY | os.O_NONBLOCK)
            except OSError:
                return None

        self.addCleanup(os.close, wait_for("it to open the pipe", open_once_it_reads) or -1)
        process.terminate()
        self.assertEqual(process.wait(PATIENCE_SECONDS), 0)

    def test_without_a_solution_it_is_alive_but_not_ready(self) -> None:
        service = self.start(f"--rm=east={self.refusing_url()}")
        wait_for("a failed poll", lambda: service.sub_clusters("error")["east"])
        self.assertEqual(service.sub_clusters("state"), {"east": "waiting"})
        self.assertEqual(service.get("/healthz"), {"status": "ok"})
        self.assertEqual(service.series("fedq_ready"), {(): 0})
        for target in (*GET_ROUTES, "/readyz"):
            self.assertEqual(service.request("GET", target).status, 503, target)
        self.assertEqual(service.request("POST", "/v1/solve?without=east").status, 503)
        self.assertEqual(service.request("POST", "/v1/solve", self.file.read_bytes()).status, 200)

    def test_sigterm_does_not_wait_for_a_resource_manager_that_hangs(self) -> None:
        hanging = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        service = self.start(f"--rm=east=http://127.0.0.1:{hanging.getsockname()[1]}", "--timeout=1h")
        with hanging.accept()[0]:
            service.stop()
        self.assertEqual(service.process.returncode, 0)


class ScenarioFileTest(ServiceCase):
    def test_a_bad_file_keeps_the_last_solution_and_is_stale(self) -> None:
        service = self.serve()
        first = service.get("/v1/allocation")

        def expect_stale(cause: str) -> None:
            wait_for(cause, lambda: cause in (service.sub_clusters("error")["us-east"] or ""))
            wait_for("stale data", lambda: set(service.sub_clusters("state").values()) == {"stale"})
            self.assertEqual(service.get("/v1/allocation"), first)
            self.assertEqual(service.request("GET", "/readyz").status, 200)

        replace_file(self.file, "{")
        expect_stale("fleet.json:1")
        self.file.unlink()
        expect_stale("such")
        self.change(service, one_site({"a": 5}))
        self.assertEqual(service.sub_clusters("state"), {"main": "fresh"})

    def test_a_change_that_keeps_the_size_and_the_inode_is_seen(self) -> None:
        self.write(one_site({"a": 10}))
        service = self.serve()

        def is_seen(pending: int) -> bool:
            return bool(service.get("/v1/queues/a")["queue"]["ideal"] == {"vcores": pending})

        for pending in range(11, 16):
            self.file.write_text(json.dumps(one_site({"a": pending})))
            wait_for("the change", partial(is_seen, pending))


class ReloadTest(ServiceCase):
    def configure(self, guaranteed: str) -> None:
        config = {
            "version": 1,
            "name": guaranteed,
            "global": {"queues": [{"name": "ml", "guaranteed": guaranteed}]},
        }
        replace_file(self.folder / "fedq.json", json.dumps(config))

    def test_sighup_takes_a_good_config_and_keeps_the_old_one_over_a_bad_one(self) -> None:
        sources = [f"--from={name}={RECORDINGS / name}" for name in ("east", "west")]
        arguments = ("--config", self.folder / "fedq.json", *sources)

        def expected() -> object:
            return self.command("solve", "-", given=run(FEDQ, "snapshot", *arguments).stdout)

        self.configure("20%")
        service = self.start(*arguments, "--interval=50ms", "--stale-after=1h")
        service.await_ready()
        first = expected()
        wait_for("both sub-clusters", lambda: service.get("/v1/allocation") == first)

        self.configure("30%")
        second = expected()
        self.assertNotEqual(second, first)
        service.reload()
        # There is no moment with no solution, or with only some of the sub-clusters.
        changed = wait_for("a change", lambda: (now := service.get("/v1/allocation")) != first and now)
        self.assertEqual(changed, second)

        self.configure("thirty")
        service.reload()
        self.assertIn(
            "thirty", wait_for("the refusal", lambda: service.get("/v1/subclusters").get("reloadError"))
        )
        service.await_log("thirty")
        self.assertEqual(service.series("fedq_reload_failed"), {(): 1})
        self.assertEqual(service.get("/v1/allocation"), second)

        self.configure("20%")
        service.reload()
        wait_for("the first config", lambda: service.get("/v1/allocation") == first)
        wait_for("the error to go", lambda: "reloadError" not in service.get("/v1/subclusters"))
        self.assertEqual(service.series("fedq_reload_failed"), {(): 0})
