"""Each route says what the command of the same job says."""

import json
from urllib.parse import quote

import contract
from checked_service import CheckedService
from running_service import PROJECT, wait_for
from service_case import GET_ROUTES, THREE_REGIONS, ServiceCase, one_site

QUANTITIES = ("guaranteed", "max", "used", "pending", "ideal", "preempt")


class RoutesTest(ServiceCase):
    def test_every_bundled_scenario_is_solved_and_replayed_as_by_the_command(self) -> None:
        service = self.serve()
        files = sorted(PROJECT.glob("scenarios/*.json"))
        self.assertTrue(files)
        for file in files:
            with self.subTest(file.name):
                self.change(service, json.loads(file.read_text()))
                replayed = self.command("solve", "-", given=json.dumps(service.get("/v1/scenario")))
                self.assertEqual(replayed["queues"], service.get("/v1/allocation")["queues"])

    def test_fairness_option_holds_for_the_allocation_and_its_replay(self) -> None:
        service = self.serve("--fairness=dominant", "--threads=1")
        expected = self.command("solve", self.file, "--fairness=dominant")
        self.assertEqual(service.get("/v1/allocation"), expected)
        self.assertEqual(self.command("solve", "-", given=json.dumps(service.get("/v1/scenario"))), expected)
        self.assertEqual(
            service.get("/v1/queues/ml.train")["explanation"],
            self.command("explain", self.file, "ml.train", "--fairness=dominant"),
        )

    def test_weights_are_those_of_the_command(self) -> None:
        served = self.serve("--weight-damping=0").get("/v1/weights")["queues"]
        expected = self.command("weights", self.file)["queues"]
        self.assertEqual(served.keys(), expected.keys())
        for queue, shares in expected.items():
            self.assertEqual(served[queue].keys(), shares.keys())
            self.assertAlmostEqual(sum(served[queue].values()), 1, places=9)
            for site, share in shares.items():
                self.assertAlmostEqual(served[queue][site], share, delta=2e-6)

    def test_a_leaf_with_nowhere_to_go_is_named(self) -> None:
        scenario = one_site({"a": 5})
        scenario["subClusters"][0]["draining"] = True
        self.write(scenario)
        service = self.serve()
        weights = service.get("/v1/weights")
        self.assertEqual((weights["queues"], weights["unroutable"]), ({}, ["root.a"]))
        self.assertNotIn("other", weights)
        queue = service.get("/v1/queues/a")
        self.assertIsNone(queue["weights"])
        self.assertIn("draining", queue["unroutable"])

    def test_each_queue_has_its_row_its_weights_and_its_explanation(self) -> None:
        service = self.serve()
        reply = service.get("/v1/weights")
        weights = reply["queues"] | {"root": reply["other"]}
        for row in self.command("solve", self.file)["queues"]:
            path = row["path"]
            with self.subTest(path):
                served = service.get(f"/v1/queues/{path}")
                self.assertEqual(served["queue"], row)
                self.assertEqual(served["explanation"], self.command("explain", self.file, path))
                self.assertEqual(served["weights"], weights.get(path))

    def test_a_queue_is_told_what_holds_it_back_now(self) -> None:
        queue = {"name": "a", "guaranteed": "50%", "used": {"vcores": 10}, "pending": {"vcores": 30}}
        moved = {**queue, "applied": {"vcores": 10}}
        other = {"name": "b", "guaranteed": "50%", "applied": {"vcores": 90}, "used": {"vcores": 90}}
        sites = [("east", [{**queue, "atAmLimit": True}]), ("west", [moved, other])]
        service = self.serve()
        self.change(
            service,
            {
                "subClusters": [
                    {"id": name, "capacity": {"vcores": 100}, "queues": tree} for name, tree in sites
                ]
            },
        )
        for path, subject in (("root.a", "It"), ("root", "root.a")):
            reply = service.get(f"/v1/queues/{path}")
            waits = [(wait["kind"], wait["subCluster"]) for wait in reply["explanation"]["waits"]]
            self.assertEqual(waits, [("amLimit", "east"), ("movedGuarantee", "west")])
            am_limit, guarantee = reply["present"]["causes"]
            self.assertIn("maximum-am-resource-percent", am_limit["advice"])
            self.assertEqual(
                guarantee["places"][0]["text"],
                f"The guarantee of root.a was lowered from 50 to 10 vcores. {subject} uses 10 vcores and "
                "waits for 30. The ideal there is 40, and the ResourceManager alone settles at 10.",
            )

    def test_a_summary_words_the_explanation(self) -> None:
        self.file.write_bytes((PROJECT / "scenarios" / "siblings-borrow-first.json").read_bytes())
        (summary,) = self.serve().get("/v1/queues/research.sim")["summaries"]
        self.assertEqual((summary["resource"], summary["heading"]), ("vcores", "Why its ideal is 60"))
        baseline, borrowed = summary["steps"]
        self.assertEqual((baseline["gained"], borrowed["gained"]), ("+30", "+30"))
        self.assertEqual(borrowed["text"], "It borrows what is spare in root.research.")
        self.assertEqual(borrowed["lenders"]["entries"], [{"queue": "root.research.lab", "amount": "30"}])
        self.assertEqual([stop["text"] for stop in summary["stops"]], ["Sub-cluster main is full at 100."])

    def test_any_name_is_found_when_it_is_percent_encoded(self) -> None:
        names = ["a/b", "a b", "a+b", "50%", "why?#", "été", 'say "<hi>"\\', "two\nlines"]
        self.write(one_site(dict.fromkeys(names, 5)))
        service = self.serve()
        for name in names:
            self.assertEqual(
                service.get("/v1/queues/" + quote(name, safe=""))["queue"]["path"], f"root.{name}"
            )
        self.assertEqual(service.get("/v1/queues/a+b")["queue"]["path"], "root.a+b")

    def test_an_unknown_queue_gets_a_suggestion(self) -> None:
        service = self.serve()
        self.assert_refused(service.request("GET", "/v1/queues/root.ml.trian"), 404, "root.ml.train")
        for path in ("", "%00", "%ff%fe", "..%2f..", "x" * 8000):
            self.assertIn(service.request("GET", "/v1/queues/" + path).status, (400, 404), path)

    def test_the_overview_has_the_numbers_of_the_allocation(self) -> None:
        overview, result = self.serve().get("/v1/overview"), self.command("solve", self.file)

        def named(vector: list[int]) -> dict[str, int]:
            return {
                name: amount for name, amount in zip(overview["resources"], vector, strict=True) if amount
            }

        sites = [one["id"] for one in overview["subClusters"]]
        for queue, row in zip(overview["queues"], result["queues"], strict=True):
            self.assertEqual(
                {key: named(queue[key]) for key in QUANTITIES}, {key: row[key] for key in QUANTITIES}
            )
            self.assertEqual(
                {
                    sites[one["subCluster"]]: named(one["ideal"])
                    for one in queue["cells"]
                    if any(one["ideal"])
                },
                {site: cell["ideal"] for site, cell in row["subClusters"].items() if cell["ideal"]},
            )

    def test_every_documented_route_answers_and_head_leaves_out_only_the_body(self) -> None:
        service = self.serve()
        for template, operations in contract.DOCUMENT["paths"].items():
            target = template.format(path="ml")
            for method in map(str.upper, operations):
                self.assertEqual(service.request(method, target).status, 200, target)
            if "get" in operations:
                with service.connect() as connection:
                    connection.sendall(f"HEAD {target} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
                    head = service.receive(connection, "HEAD", target)
                    self.assertEqual(head.status, 200)
                    self.assertGreater(int(head.headers["Content-Length"]), 0)
                    # A body would be taken for the start of this reply.
                    connection.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
                    self.assertEqual(service.receive(connection, "GET", "/healthz").status, 200)

    def test_other_routes_and_methods_are_refused(self) -> None:
        service = self.serve()
        for target in ("/v1", "/v2/weights", "/v1/weights/", "/v1/apply", "/index.html", "/../etc/passwd"):
            self.assertEqual(service.request("GET", target).status, 404, target)
        for template, operations in contract.DOCUMENT["paths"].items():
            allowed = "GET, HEAD" if "get" in operations else "POST"
            for method in {"GET", "POST", "PUT", "DELETE", "OPTIONS"} - set(allowed.split(", ")):
                reply = service.request(method, template.format(path="ml"))
                self.assertEqual((reply.status, reply.headers["Allow"]), (405, allowed), template)


class ETagTest(ServiceCase):
    def test_an_unchanged_poll_costs_a_304(self) -> None:
        service = self.serve()
        for target in (*GET_ROUTES, "/"):
            tag = service.request("GET", target).headers["ETag"]
            bare = tag.removeprefix("W/")
            for held in (tag, bare, f"W/{bare}", f'"other", {tag}', "*"):
                reply = service.request("GET", target, headers={"If-None-Match": held})
                self.assertEqual((reply.status, reply.headers["ETag"]), (304, tag), (target, held))
            for held in ('"other"', bare[:-2] + '"', ""):
                self.assertEqual(service.request("GET", target, headers={"If-None-Match": held}).status, 200)

    def test_tags_follow_the_content(self) -> None:
        service, twin = self.serve("--weight-damping=0"), self.serve("--weight-damping=0")

        def tags(asked: CheckedService = service) -> list[str]:
            return [asked.request("GET", target).headers["ETag"] for target in GET_ROUTES]

        first = tags()
        self.assertEqual(tags(twin), first)
        self.change(service, one_site({"ml": 5}))
        for target, tag in zip(GET_ROUTES, first, strict=True):
            self.assertEqual(
                service.request("GET", target, headers={"If-None-Match": tag}).status, 200, target
            )
        self.change(service, json.loads(THREE_REGIONS.read_text()))
        wait_for("the first tags", lambda: tags() == first)

    def test_ages_grow_under_one_tag(self) -> None:
        service = self.start("--scenario", self.file, "--interval=1h")
        service.await_ready()

        def ages() -> tuple[float, float]:
            return service.get("/v1/weights")["dataAgeSeconds"], service.sub_clusters("ageSeconds")["us-east"]

        def tags() -> list[str]:
            return [
                service.request("GET", f"/v1/{name}").headers["ETag"] for name in ("weights", "subclusters")
            ]

        first_tags, first_ages = tags(), ages()
        wait_for("both ages to grow", lambda: min(ages()) > max(first_ages) + 0.1)
        self.assertEqual(tags(), first_tags)
