"""Bad, large, slow and many requests. After each, the service still answers."""

import json
import random
import select
import socket
from pathlib import Path

from checked_service import CheckedService
from running_service import wait_for
from service_case import ServiceCase, one_site

GET = b"GET /v1/weights HTTP/1.1\r\nHost: localhost\r\n"
POST = b"POST /v1/solve HTTP/1.1\r\nHost: localhost\r\n"
CHUNKED = POST + b"Transfer-Encoding: chunked\r\n\r\n"
PATIENT = ("--idle-timeout=1h", "--request-timeout=1h")


def post(body: bytes) -> bytes:
    return POST + b"Content-Length: %d\r\n\r\n" % len(body) + body


def is_readable(connection: socket.socket, seconds: float = 0) -> bool:
    return bool(select.select([connection], [], [], seconds)[0])


def hard_scenario(leaves: int) -> bytes:
    """Under dominant fairness, every leaf in its own proportions."""
    dice, resources = random.Random(1), ("memory-mb", "vcores", "gpu", "disk")

    def site(number: int) -> object:
        queues = [
            {
                "name": f"q{leaf}",
                "guaranteed": {name: dice.randrange(1, 100) for name in resources},
                "pending": {name: dice.randrange(1, 1000) for name in resources},
            }
            for leaf in dice.sample(range(leaves), leaves // 2)
        ]
        return {"id": f"s{number}", "capacity": dict.fromkeys(resources, 100 * leaves), "queues": queues}

    return json.dumps({"fairness": "dominant", "subClusters": [*map(site, range(8))]}).encode()


class LimitsCase(ServiceCase):
    def send(self, service: CheckedService, data: bytes) -> socket.socket:
        connection = self.enterContext(service.connect())
        connection.sendall(data)
        return connection

    def assert_hung_up(
        self, service: CheckedService, connection: socket.socket, status: int, cause: str
    ) -> None:
        reply = service.receive(connection, "POST", "/v1/solve")
        self.assert_refused(reply, status, cause)
        self.assertEqual(reply.headers["Connection"], "close")
        self.assertEqual(connection.recv(1), b"")
        service.get("/v1/weights")


class MalformedTest(LimitsCase):
    def test_what_is_not_http_gets_a_400(self) -> None:
        service = self.serve(*PATIENT)
        for request in (
            b"hello\r\n\r\n",
            b"\x16\x03\x01\x02\x00\x01\x00\x01\xfc\x03\x03\r\n\r\n",  # TLS
            b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n",
            b"GET /v1/weights\r\n\r\n",
            b"GET /v1/\x00 HTTP/1.1\r\n\r\n",
            GET + b"no colon\r\n\r\n",
            POST + b"Content-Length: -1\r\n\r\n",
            POST + b"Content-Length: 1\r\nContent-Length: 2\r\n\r\n{}",
            POST + b"Content-Length: 2\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
            POST + b"Transfer-Encoding: gzip\r\n\r\n{}",
            POST + b"Transfer-Encoding: gzip, chunked\r\n\r\n0\r\n\r\n",
            CHUNKED + b"zz\r\n{}\r\n0\r\n\r\n",
            CHUNKED + b"1\r\n{}\r\n0\r\n\r\n",
        ):
            with self.subTest(request):
                self.assert_hung_up(service, self.send(service, request), 400, "")

    def test_a_client_may_leave_at_any_byte(self) -> None:
        service = self.serve(*PATIENT, "--max-what-ifs=1")
        request = post(json.dumps(one_site({"a": 1})).encode())
        for length in range(len(request) + 1):
            self.send(service, request[:length]).close()
        wait_for("the place to be free", lambda: service.request("POST", "/v1/solve").status == 200)

    def test_pipelined_requests_are_answered_in_order(self) -> None:
        service = self.serve(*PATIENT)
        body = json.dumps(one_site({"a": 1})).encode()
        last = b"GET /nothing HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"
        with self.send(service, post(body) + GET + b"\r\n" + last).makefile("rb") as replies:
            self.assertRegex(
                replies.read(), rb'(?s)^HTTP/1.1 200.*"root.a".*HTTP/1.1 200.*ageSeconds.*HTTP/1.1 404'
            )


class SizeTest(LimitsCase):
    def test_headers(self) -> None:
        service = self.serve()
        self.assertEqual(service.request("GET", "/v1/weights", headers={"Cookie": "x" * 16_000}).status, 200)
        for request in (
            GET + b"Cookie: " + b"x" * 16_384 + b"\r\n\r\n",
            GET + b"A: b\r\n" * 100_000,
            b"GET /" + b"x" * 20_000,
        ):
            self.assert_hung_up(service, self.send(service, request), 431, "16")

    def test_a_body_may_be_as_large_as_the_limit_and_no_larger(self) -> None:
        service = self.serve("--max-body-size=4Ki")
        fitting = json.dumps(one_site({"a": 1})).encode().ljust(4096)
        for body in (fitting, [fitting[:100], fitting[100:]]):
            self.assertEqual(service.request("POST", "/v1/solve", body).status, 200)
        for body in (fitting + b" ", [fitting, b" "], fitting * 100, [fitting] * 100):
            self.assert_refused(service.request("POST", "/v1/solve", body), 413, "--max-body-size")

    def test_a_large_body_is_refused_before_it_is_sent(self) -> None:
        service = self.serve(*PATIENT)
        for request in (POST + b"Content-Length: 67108865\r\n\r\n", CHUNKED + b"4000001\r\n"):
            self.assert_hung_up(service, self.send(service, request), 413, "--max-body-size")

    def test_what_surrounds_chunks_is_limited_too(self) -> None:
        service = self.serve(*PATIENT, "--max-body-size=4Ki")
        for request in (CHUNKED + b"1;" + b"x" * 200_000, CHUNKED + b"0\r\n" + b"A: b\r\n" * 40_000):
            reply = service.receive(self.send(service, request), "POST", "/v1/solve")
            self.assertIn(reply.status, (400, 413, 431))

    def test_a_client_that_asks_first_is_told_to_go_on(self) -> None:
        service, body = self.serve(*PATIENT), self.file.read_bytes()
        connection = self.send(
            service, POST + b"Expect: 100-continue\r\nContent-Length: %d\r\n\r\n" % len(body)
        )
        self.assertEqual(connection.recv(4096), b"HTTP/1.1 100 Continue\r\n\r\n")
        connection.sendall(body)
        self.assertEqual(
            service.receive(connection, "POST", "/v1/solve").json(), service.get("/v1/allocation")
        )


class SlowClientTest(LimitsCase):
    def test_a_request_that_trickles_in_gets_a_408(self) -> None:
        service = self.serve("--request-timeout=1s", "--idle-timeout=1h")
        starts = (GET + b"Cookie: ", POST + b"Content-Length: 100000\r\n\r\n", CHUNKED + b"ffff\r\n")
        connections = [self.send(service, start) for start in starts]

        def trickle() -> bool:
            unanswered = [one for one in connections if not is_readable(one)]
            for connection in unanswered:
                connection.sendall(b"x")
            return not unanswered

        wait_for("the replies", trickle)
        for connection in connections:
            self.assert_refused(service.receive(connection, "POST", "/v1/solve"), 408, "--request-timeout")

    def test_an_idle_connection_is_closed(self) -> None:
        service = self.serve("--idle-timeout=1s", "--request-timeout=1h")
        silent, used = self.send(service, b""), self.send(service, GET + b"\r\n")
        self.assertEqual(service.receive(used, "GET", "/v1/weights").status, 200)
        self.assertEqual((silent.recv(1), used.recv(1)), (b"", b""))

    def test_a_client_that_does_not_read_is_dropped(self) -> None:
        self.write(one_site({f"{number}".zfill(200): 1 for number in range(10)}))
        service = self.serve("--request-timeout=1s", "--idle-timeout=1h")
        connection = self.send(service, b"GET /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n" * 1500)
        # Reading would let it go on, so the kernel is asked whether the service still holds its end.
        ends = f":{service.port:04X} 0100007F:{connection.getsockname()[1]:04X} 01 "
        self.assertIn(ends, Path("/proc/net/tcp").read_text())
        wait_for("the connection to end", lambda: ends not in Path("/proc/net/tcp").read_text())
        service.get("/v1/weights")


class CrowdTest(LimitsCase):
    def test_the_quietest_connection_makes_room(self) -> None:
        service = self.start("--scenario", self.file, *PATIENT, "--max-connections=3")

        def ask(connection: socket.socket) -> socket.socket:
            connection.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
            self.assertEqual(service.receive(connection, "GET", "/healthz").status, 200)
            return connection

        first, second, third = (ask(self.send(service, b"")) for _ in range(3))
        ask(first)
        fourth = ask(self.send(service, b""))
        self.assertEqual(second.recv(1), b"")
        for connection in (first, third, fourth):
            ask(connection)

    def test_more_slow_clients_than_connections_shut_nobody_out(self) -> None:
        service = self.serve(*PATIENT, "--max-connections=20")
        for start in (b"", GET, POST + b"Content-Length: 1000\r\n\r\n{") * 30:
            self.send(service, start)
            service.get("/v1/weights")

    def test_weights_overtake_slow_clients_and_a_heavy_what_if(self) -> None:
        service = self.serve(*PATIENT, "--max-what-ifs=1", "--what-if-timeout=1h")
        slow = [self.send(service, GET) for _ in range(50)]

        def is_full() -> bool:
            return service.request("POST", "/v1/solve?without=nowhere").status == 429

        def overtaken(heavy: socket.socket) -> bool:
            wait_for("the what-if to start or end", lambda: is_readable(heavy, 0.02) or is_full())
            for _ in range(5):
                service.get("/v1/weights")
            return is_full() and not is_readable(heavy)

        # How heavy it must be to outlast a few requests depends on the machine.
        for leaves in (100, 200, 400, 800, 1600, 3200, 6400):
            heavy = self.send(service, post(hard_scenario(leaves)))
            was_overtaken = overtaken(heavy)
            status = service.receive(heavy, "POST", "/v1/solve").status
            if was_overtaken:
                break
        self.assertEqual((was_overtaken, status), (True, 200))
        self.assertEqual(service.request("POST", "/v1/solve").status, 200)
        for connection in slow:
            connection.sendall(b"\r\n")
            self.assertEqual(service.receive(connection, "GET", "/v1/weights").status, 200)
