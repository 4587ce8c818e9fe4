"""POST /v1/solve answers as `solve` and `diff` do, and leaves the state alone."""

import json
from typing import Any

from running_service import PROJECT
from service_case import GET_ROUTES, ServiceCase

OVERLAY = json.dumps({"global": {"queues": [{"name": "search", "max": "20%"}]}})
LOST_SITE = PROJECT / "scenarios/lost-site.json"


class WhatIfTest(ServiceCase):
    def setUp(self) -> None:
        super().setUp()
        self.service = self.serve()
        first = self.state()
        self.addCleanup(lambda: self.assertEqual(self.state(), first))

    def state(self) -> list[object]:
        tags = [self.service.request("GET", target).headers["ETag"] for target in GET_ROUTES]
        return [*tags, self.service.get("/v1/scenario"), self.service.series("fedq_solves_total")]

    def ask(self, query: str, body: str = "") -> Any:
        reply = self.service.request("POST", f"/v1/solve?{query}", body.encode())
        self.assertEqual(reply.status, 200, reply.body)
        return reply.json()

    def test_what_ifs_on_the_current_state(self) -> None:
        for query, body, options in (
            ("without=ap-south", "", ["--without=ap-south"]),
            ("without=ap%2Dsouth&without=eu-west", "", ["--without=ap-south", "--without=eu-west"]),
            ("without=eu-west&without=ap-south", "", ["--without=ap-south", "--without=eu-west"]),
            ("body=overlay", OVERLAY, ["--overlay=-"]),
            ("without=us-east&body=overlay", OVERLAY, ["--overlay=-", "--without=us-east"]),
        ):
            with self.subTest(query):
                self.assertEqual(
                    self.ask(query, body), self.command("solve", self.file, *options, given=body)
                )
                self.assertEqual(
                    self.ask(f"compare=true&{query}", body)["comparison"],
                    self.command("diff", self.file, *options, given=body),
                )

    def test_work_with_nowhere_to_go(self) -> None:
        text = (PROJECT / "scenarios/one-gpu-site.json").read_text()
        work = {
            "queue": "root.train",
            "subCluster": "gpu",
            "want": {"vcores": 20, "yarn.io/gpu": 8},
            "guaranteed": {"vcores": 75, "yarn.io/gpu": 8},
            "reason": "no yarn.io/gpu (east, west)",
        }
        for query in ("without=gpu", "without=gpu&compare=true"):
            self.assertEqual(self.ask(query, text)["unroutableWork"], [work])

    def test_no_question_is_no_change(self) -> None:
        self.assertEqual(self.ask(""), self.service.get("/v1/allocation"))
        self.assertEqual(self.ask("compare=true")["comparison"], self.command("diff", self.file, self.file))

    def test_another_fairness(self) -> None:
        for fairness in ("each", "memory", "dominant"):
            expected = self.command("solve", self.file, f"--fairness={fairness}")
            self.assertEqual(self.ask(f"fairness={fairness}&compare=false"), expected)

    def test_a_whole_scenario(self) -> None:
        text = LOST_SITE.read_text()
        site = json.loads(text)["subClusters"][0]["id"]
        self.assertEqual(self.ask("", text), self.command("solve", LOST_SITE))
        self.assertEqual(
            self.ask(f"without={site}", text), self.command("solve", LOST_SITE, f"--without={site}")
        )
        self.assertEqual(
            self.ask("compare=true", text)["comparison"], self.command("diff", self.file, LOST_SITE)
        )

    def test_a_body_may_come_in_chunks_and_in_any_spelling(self) -> None:
        body = ("// a comment\r\n" + LOST_SITE.read_text()).encode("utf-16")
        chunks = (body[start : start + 7] for start in range(0, len(body), 7))
        self.assertEqual(
            self.service.request("POST", "/v1/solve", chunks).json(), self.command("solve", LOST_SITE)
        )

    def test_a_bad_one_is_refused_with_its_cause(self) -> None:
        for query, body, cause in (
            ("", b'{"subClusters": [', ":1"),
            ("", b"[" * 100_000, "body"),
            ("", b"\xff\x00\xfe", "body"),
            ("", b'{"subClusters": [{"id": "a", "capacity": {"vcores": -1}}]}', "capacity.vcores"),
            ("", OVERLAY.encode(), "subClusters"),
            ("body=overlay", b'{"global": {"queues": [{"name": "nobody", "max": "1%"}]}}', "nobody"),
            ("body=overlay", b"", "overlay"),
            ("body=result", b"{}", "result"),
            ("without=ap-suoth", b"", "ap-south"),
            ("without=us-east&without=eu-west&without=ap-south", b"", "sub-cluster"),
            ("without=%ff", b"", "sub-cluster"),
            ("without=%zz", b"", "%"),
            ("wihtout=ap-south", b"", "wihtout"),
            ("fairness=drf", b"", "drf"),
            ("fairness=each&fairness=dominant", b"", "fairness"),
            ("compare=maybe", b"", "maybe"),
        ):
            with self.subTest(query=query, body=body[:40]):
                self.assert_refused(self.service.request("POST", f"/v1/solve?{query}", body), 400, cause)
