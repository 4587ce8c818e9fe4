"""Which hosts and pages are served. tests/browser has the same through a real browser."""

import json
import shlex
import socket
from typing import Any
from unittest.mock import patch

import contract
from checked_service import CheckedService
from running_service import FEDQ, replace_file, wait_for
from service_case import RECORDINGS, ServiceCase, run

TOKEN = "the-token-of-this-test"
PROXY = "fedq.example.com"


def status(service: CheckedService, **headers: str) -> int:
    return service.request("GET", "/v1/subclusters", headers=headers).status


class HostsTest(ServiceCase):
    def test_every_route_refuses_a_foreign_host_or_origin(self) -> None:
        service = self.serve()
        routes = [
            (method.upper(), template.format(path="ml"))
            for template, operations in contract.DOCUMENT["paths"].items()
            for method in operations
        ]
        for request in (*routes, ("GET", "/nothing"), ("OPTIONS", "/v1/solve"), ("GET", "/%zz")):
            for headers in ({"Host": PROXY}, {"Origin": f"https://{PROXY}"}):
                with self.subTest(request, **headers):
                    reply = service.request(*request, headers={"If-None-Match": "*", **headers})
                    self.assert_refused(reply, 403, f"--allow-host {PROXY},")
                    self.assert_refused(reply, 403, "service.allowedHosts")

    def test_addresses_and_the_machines_own_names_are_served(self) -> None:
        service = self.serve()
        name = socket.gethostname()
        for host in ("localhost", "LocalHost.", "192.0.2.7", "[::1]", "[2001:DB8::7]", name, name.upper()):
            for authority in (host, f"{host}:9000"):
                self.assertEqual(status(service, Host=authority), 200, authority)
                self.assertEqual(
                    status(service, Host=authority, Origin=f"http://{authority}"), 200, authority
                )
        self.assertEqual(status(service, Host="localhost:443", Origin="https://localhost"), 200)

    def test_the_name_with_its_domain_is_served_and_outlasts_a_failing_resolver(self) -> None:
        hosts, switch, program = (self.folder / name for name in ("hosts", "nsswitch.conf", "fedq"))
        hosts.touch()
        switch.write_text("hosts: files\n")
        mounts = f"mount --bind {hosts} /etc/hosts && mount --bind {switch} /etc/nsswitch.conf"
        apart = ["unshare", "--map-root-user", "--mount", "sh", "-c", f'{mounts} && exec "$0" "$@"']
        if run(*apart, "true").returncode != 0:
            self.skipTest("this machine cannot give a process a resolver of its own")
        program.write_text(f'#!/bin/sh\nexec {shlex.join([*apart, FEDQ])} "$@"\n')
        program.chmod(0o700)
        self.enterContext(patch("running_service.FEDQ", str(program)))
        for option, token in (("--no-token", ""), (f"--allow-host={PROXY}", TOKEN)):
            with self.subTest(option):
                hosts.write_text(f"127.0.0.1 own.example.com {socket.gethostname()}\n")
                service = self.serve(option, token=token)
                self.assertEqual(status(service, Host="own.example.com"), 200)
                hosts.write_text("")
                service.reload()
                service.await_log("reloaded")
                self.assertEqual(status(service, Host="own.example.com"), 200)

    def test_lookalikes_are_not(self) -> None:
        service = self.serve(f"--allow-host={PROXY}")
        for host in (
            *(f"{own}.example.org" for own in ("localhost", "127.0.0.1", socket.gethostname(), PROXY)),
            *(f"x{PROXY}", f"x.{PROXY}", "example.com", "localhost@example.org", "example.org/localhost"),
            *(
                "localhost:1@example.org",
                "localhost:",
                "localhost:99999",
                "[example.org]",
                "[::1",
                "[::1]x",
                "é",
            ),
        ):
            self.assertEqual(status(service, Host=host), 403, host)
        here = f"127.0.0.1:{service.port}"
        for origin in (
            *("null", "", here, "file://", "http://127.0.0.1", "http://192.0.2.7", "http://localhost:3000"),
            *(f"http://{here}.example.org", f"https://{PROXY}:8088", f"https://{PROXY}.example.org"),
        ):
            self.assertEqual(status(service, Origin=origin), 403, origin)

    def test_requests_that_no_browser_makes(self) -> None:
        service = self.serve()
        for request, expected in (
            ("GET /readyz HTTP/1.0", 200),
            ("GET /readyz HTTP/1.1\r\nHost:", 200),
            ("GET http://localhost/readyz HTTP/1.1\r\nHost: localhost", 200),
            (f"GET http://{PROXY}/readyz HTTP/1.1\r\nHost: localhost", 403),
            (f"GET /readyz HTTP/1.1\r\nHost: localhost\r\nHost: {PROXY}", 400),
            ("GET /readyz HTTP/1.1\r\nHost: localhost\r\nOrigin: http://localhost\r\nOrigin: null", 400),
        ):
            with self.subTest(request), service.connect() as connection:
                connection.sendall(f"{request}\r\n\r\n".encode())
                self.assertEqual(service.receive(connection, "GET", "/readyz").status, expected)

    def test_ipv6(self) -> None:
        try:
            socket.create_server(("::1", 0), family=socket.AF_INET6).close()
        except OSError:
            self.skipTest("this machine has no IPv6")
        service = CheckedService("--scenario", self.file, host="::1")
        self.addCleanup(service.stop)
        self.assertEqual((status(service, Origin=service.url), status(service, Host=PROXY)), (200, 403))

    def test_a_proxy_is_served_once_the_refusal_is_followed(self) -> None:
        page = f"https://{PROXY}:8443"
        self.assert_refused(
            self.serve().request("POST", "/v1/solve", headers={"Origin": page}),
            403,
            f"--allow-host {PROXY}:8443,",
        )
        for spelling in (f"{PROXY}:8443", f" HTTPS://{PROXY.upper()}.:8443/fedq/"):
            service = self.serve("--allow-host=other.example.com", f"--allow-host={spelling}")
            # A proxy passes the browser's Host on, with or without its port, or puts the service's there.
            for host in (f"{PROXY}:8443", PROXY, f"127.0.0.1:{service.port}"):
                self.assertEqual(status(service, Host=host, Origin=page), 200, host)

    def test_with_a_token_any_name_is_served_unless_some_are_listed(self) -> None:
        service = self.serve(token=TOKEN)
        self.assertEqual(status(service, Host=PROXY, Origin="https://proxy.example.com"), 200)
        service.token = ""
        self.assertEqual(status(service, Host=PROXY), 401)
        self.assertEqual(service.request("GET", "/readyz", headers={"Host": PROXY}).status, 200)
        service = self.serve(f"--allow-host={PROXY}", token=TOKEN)
        self.assertEqual((status(service, Host=PROXY), status(service, Host="example.org")), (200, 403))

    def test_the_config_adds_to_the_option_and_is_reloaded(self) -> None:
        config = self.folder / "fedq.json"

        def configure(hosts: Any) -> None:
            replace_file(config, json.dumps({"service": {"allowedHosts": hosts}}))

        arguments = ("--config", config, f"--from=east={RECORDINGS / 'east'}", "--allow-host=a.example")
        for bad in (["*.example"], ["b.example, c.example"], [""], [7.5, None], {"b.example": True}):
            configure(bad)
            self.assert_does_not_start("$.service.allowedHosts", *arguments, "--listen=127.0.0.1:0")
        configure(["b.example"])
        service = self.start(*arguments)

        def served() -> list[str]:
            return [name for name in "abc" if status(service, Host=f"{name}.example") == 200]

        self.assertEqual(served(), ["a", "b"])
        configure("c.example")
        service.reload()
        wait_for("the new list", lambda: served() == ["a", "c"])
