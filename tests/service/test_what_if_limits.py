"""A what-if is bounded by its cost and by time, and ends with its client."""

import json
import os
import random
import re
import socket
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

from checked_service import CheckedService
from running_service import RunningService, wait_for
from test_limits import PATIENT, LimitsCase, is_readable, post

MIB = 1 << 20
ROOMY = ("--max-what-if-memory=4Gi", "--max-what-ifs=1")


def memory(service: RunningService, kind: str) -> int:
    """VmRSS is what it holds now, and VmHWM the most that it has held."""
    status = Path(f"/proc/{service.process.pid}/status").read_text()
    return int(re.findall(rf"{kind}:\s+(\d+) kB", status)[0]) << 10


def processor_seconds(service: RunningService) -> float:
    fields = Path(f"/proc/{service.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def encoded(sites: list[Any], **more: object) -> bytes:
    return json.dumps({"subClusters": sites, **more}, separators=(",", ":")).encode()


def sparse(queues: int, sites: int = 1000, resources: int = 10) -> bytes:
    """Each is named once, and their product is allocated."""
    first = {
        "id": "s0",
        "capacity": {f"r{number}": 100 for number in range(resources)},
        "queues": [{"name": f"q{number}"} for number in range(queues)],
    }
    return encoded([first, *({"id": f"s{number}", "capacity": {}} for number in range(1, sites))])


def dense(queues: int, sites: int = 20, site_name: str = "s", resource: str = "vcores") -> bytes:
    def site(number: int) -> object:
        leaves = [
            {
                "name": f"q{leaf}",
                "used": {resource: 1 + leaf * number % 7},
                "pending": {resource: 1 + leaf % 5},
            }
            for leaf in range(queues)
        ]
        return {"id": f"{site_name}{number}", "capacity": {resource: queues * (1 + number)}, "queues": leaves}

    return encoded([*map(site, range(sites))])


def long_paths(queues: int) -> bytes:
    parent = {"name": "\x01" * 10_000, "children": [{"name": f"q{number}"} for number in range(queues)]}
    return encoded([{"id": "a", "capacity": {"vcores": 1}, "queues": [parent]}])


def long_resource(queues: int) -> bytes:
    leaves = [{"name": f"q{number}"} for number in range(queues)]
    return encoded([{"id": "a", "capacity": {"r" * 50_000: 1}, "queues": leaves}])


def deep(leaves: int) -> bytes:
    """Under dominant fairness, with 60 maxima above every leaf."""
    queues: list[Any] = [
        {"name": f"q{leaf}", "pending": {"vcores": 100 + leaf % 7, "gpu": 100 + leaf % 11}}
        for leaf in range(leaves)
    ]
    for _ in range(60):
        queues = [{"name": "p", "max": "99%", "children": queues}]
    capacity = {"vcores": 50 * leaves, "gpu": 50 * leaves}
    return encoded([{"id": "a", "capacity": capacity, "queues": queues}], fairness="dominant")


def remarks(thousands: int) -> bytes:
    return encoded([{"id": "a", "capacity": {"vcores": 1}}], description=[0] * 1000 * thousands)


def in_partitions(count: int, part: bytes) -> bytes:
    others = [json.loads(part) | {"partition": f"p{number}"} for number in range(count)]
    return encoded(json.loads(part)["subClusters"], partitions=others)


def fair_file(queues: int, parent: str = "p") -> bytes:
    leaves = "".join(f'<queue name="q{number}"/>' for number in range(queues))
    text = f'<allocations><queue name="{parent}">{leaves}</queue></allocations>'
    return json.dumps({"queues": {"us-east": text}}).encode()


def capacity_file(parents: int) -> bytes:
    """One list of 100 children serves every parent."""
    names = [f"p{number}" for number in range(parents)]
    settings = {"root.queues": ",".join(names), "root.p0.capacity": "1w"}
    settings |= {f"root.{name}.queues": "${leaves}" for name in names[1:]}
    settings |= {f"root.{name}.capacity": "0w" for name in names[1:]}
    listed = [{"name": f"yarn.scheduler.capacity.{key}", "value": value} for key, value in settings.items()]
    listed.append({"name": "leaves", "value": ",".join(f"q{number}" for number in range(100))})
    return json.dumps({"queues": {"us-east": json.dumps({"property": listed})}}).encode()


@cache
def endless() -> bytes:
    """Its linear programs take many minutes, so a test that fails to stop it runs out of patience."""
    dice = random.Random(1)

    def amounts(most: int) -> dict[str, int]:
        return {f"r{number}": dice.randrange(1, most) for number in range(16)}

    sites: list[Any] = [
        {"id": f"s{number}", "capacity": amounts(100_000), "queues": []} for number in range(50)
    ]
    for leaf in range(8000):
        for site in dice.sample(sites, 8):
            guaranteed = {"r0": dice.randrange(1, 100)}
            site["queues"].append({"name": f"q{leaf}", "guaranteed": guaranteed, "pending": amounts(50_000)})
    return encoded(sites, fairness="dominant")


SHAPES: dict[str, tuple[str, Callable[[int], bytes]]] = {
    "a product": ("", sparse),
    "a product laid over the fleet": ("body=overlay&compare=true", partial(sparse, sites=900)),
    "queues alone": ("fairness=dominant", lambda size: sparse(10 * size, sites=1, resources=1)),
    "many resources": ("compare=true", partial(sparse, sites=1, resources=64)),
    "load everywhere": ("without=s3&without=s4", dense),
    "load everywhere, compared": ("compare=true", dense),
    "long ids": ("", partial(dense, site_name="s" * 5000)),
    "long paths": ("", long_paths),
    "long paths, compared": ("compare=true", long_paths),
    "a long resource name": ("", long_resource),
    "a deep tree": ("", deep),
    "a product in many partitions": ("without=s1", lambda size: in_partitions(size, sparse(10, sites=100))),
    "load in many partitions": ("compare=true", lambda size: in_partitions(size, dense(20))),
    "many partitions laid over the fleet": (
        "body=overlay&without=us-east",
        lambda size: in_partitions(size, sparse(50, sites=20)),
    ),
    "a file of queues": ("body=files&compare=true", lambda size: fair_file(100 * size)),
    "a file of long paths": ("body=files", lambda size: fair_file(10 * size, parent="p" * 10_000)),
    "a file that repeats a variable": ("body=files", capacity_file),
    "values that mean nothing": ("", remarks),
}


class CostTest(LimitsCase):
    def test_a_small_body_for_a_huge_federation_is_refused_before_it_is_allocated(self) -> None:
        service = self.serve()
        before = memory(service, "VmHWM")
        for query, body in (("", sparse(4000)), ("body=overlay", sparse(3000)), ("", long_paths(20_000))):
            self.assert_refused(
                service.request("POST", f"/v1/solve?{query}", body), 413, "--max-what-if-memory"
            )
        self.assertLess(memory(service, "VmHWM") - before, 32 * MIB)

    def test_no_shape_takes_more_than_the_limit(self) -> None:
        for name, (query, shape) in SHAPES.items():
            with self.subTest(name):
                # Its replies are too large to hold to the contract quickly.
                service = RunningService(
                    "--scenario", self.file, "--max-what-if-memory=48Mi", "--what-if-timeout=1h"
                )
                self.addCleanup(service.stop)
                before, size, answered = memory(service, "VmHWM"), 8, 0
                while (reply := service.request("POST", f"/v1/solve?{query}", shape(size))).status == 200:
                    size, answered = size * 3 // 2, answered + 1
                    self.assertLess(memory(service, "VmHWM") - before, 48 * MIB, size)
                self.assert_refused(reply, 413, "--max-what-if-memory")
                self.assertGreater(answered, 0)

    def test_a_large_fleet_has_a_larger_limit(self) -> None:
        body = sparse(300)
        self.assertEqual(self.serve().request("POST", "/v1/solve", body).status, 413)
        self.file.write_bytes(body)
        service = self.serve()
        for query, sent in (("without=s1&compare=true", b""), ("fairness=dominant", body)):
            self.assertEqual(service.request("POST", f"/v1/solve?{query}", sent).status, 200, query)
        self.assertEqual(service.request("POST", "/v1/solve", sparse(4000)).status, 413)

    def test_only_the_partitions_that_are_solved_count(self) -> None:
        self.file.write_bytes(in_partitions(5, long_paths(10)))
        # Each partition's paths are 600 kB of JSON, which is reckoned four times.
        service = self.serve("--max-what-if-memory=8Mi")
        self.assert_refused(service.request("POST", "/v1/solve"), 413, "--max-what-if-memory")
        self.assertEqual(service.request("POST", "/v1/solve?partition=p1").status, 200)

    def test_the_limit_grows_with_every_partition(self) -> None:
        def limit(others: int) -> int:
            self.file.write_bytes(in_partitions(others, long_paths(200)))
            service = self.serve()
            error = service.request("POST", "/v1/solve", sparse(4000)).json()["error"]
            service.stop()
            return int(re.findall(r"a what-if has (\d+) MiB", error)[0])

        self.assertAlmostEqual(limit(2), 3 * limit(0), delta=3)

    def test_a_reply_that_is_not_read_keeps_its_place_and_then_its_memory_comes_back(self) -> None:
        service = self.serve(*PATIENT, *ROOMY)
        before = memory(service, "VmRSS")
        connection = self.send(service, post(long_paths(1500)))
        wait_for("the reply to begin", lambda: is_readable(connection))
        self.assertGreater(memory(service, "VmRSS") - before, 64 * MIB)
        self.assertEqual(service.request("POST", "/v1/solve").status, 429)
        connection.close()
        wait_for("the memory", lambda: memory(service, "VmRSS") - before < 16 * MIB)
        self.assertEqual(service.request("POST", "/v1/solve").status, 200)


class StopTest(LimitsCase):
    def assert_idle_again(self, service: CheckedService, before: int) -> None:
        """Its one place for a what-if is free only once the work has ended."""
        wait_for("the place", lambda: service.request("POST", "/v1/solve").status == 200)
        wait_for("the memory", lambda: memory(service, "VmRSS") - before < 24 * MIB)

    def test_every_kind_of_long_work_is_stopped_when_its_time_is_up(self) -> None:
        service = self.serve(*ROOMY, "--what-if-timeout=2s")
        before = memory(service, "VmRSS")
        for query, body in (
            ("", endless()),
            ("&".join(f"without=s{number}" for number in range(1, 500)), dense(100, sites=1000)),
        ):
            self.assert_refused(service.request("POST", f"/v1/solve?{query}", body), 422, "--what-if-timeout")
            self.assert_idle_again(service, before)

    def test_it_is_stopped_when_its_client_has_gone(self) -> None:
        service = self.serve(*ROOMY, "--what-if-timeout=1h")
        before = memory(service, "VmRSS")
        connection = self.send(service, post(endless()))
        wait_for("the solve to be well under way", lambda: processor_seconds(service) > 3)
        self.assertGreater(memory(service, "VmRSS") - before, 128 * MIB)
        service.get("/v1/weights")
        self.assertFalse(is_readable(connection))
        connection.close()
        self.assert_idle_again(service, before)

    def test_a_client_that_has_only_finished_sending_gets_its_whole_reply(self) -> None:
        service = self.serve(*ROOMY, "--what-if-timeout=1s")
        connection = self.send(service, post(endless()))
        connection.shutdown(socket.SHUT_WR)
        self.assert_refused(service.receive(connection, "POST", "/v1/solve"), 422, "after 1 s")
