"""One service answers for every partition, and the top level of each reply stays the default one."""

import json
from typing import Any

from labelled_fleet import labelled_fleet, queue, site
from running_service import wait_for
from service_case import RECORDINGS, ServiceCase

PICKING_ROUTES = ("/v1/allocation", "/v1/overview", "/v1/queues/web", "/v1/scenario", "/v1/partitions")


def by_path(reply: Any, key: str) -> dict[str, Any]:
    return {row["path"]: row[key] for row in reply["queues"] if key in row}


class PartitionCase(ServiceCase):
    def setUp(self) -> None:
        super().setUp()
        self.fleet = labelled_fleet()
        self.write(self.fleet)


class RoutesTest(PartitionCase):
    def test_the_allocation_and_the_scenario_carry_all_and_the_parameter_picks_one(self) -> None:
        service = self.serve()
        whole = service.get("/v1/allocation")
        self.assertEqual(whole, self.command("solve", self.file))
        self.assertEqual(whole, self.command("solve", "-", given=json.dumps(service.get("/v1/scenario"))))
        others = whole.pop("partitions")
        self.assertEqual(by_path(others[0], "ideal")["root.ml"], {"vcores": 20})
        for label, expected in zip(("", "gpu", "spare"), (whole, *others), strict=True):
            self.assertEqual(service.get(f"/v1/allocation?partition={label}"), expected)
            scenario = json.dumps(service.get(f"/v1/scenario?partition={label}"))
            self.assertEqual(self.command("solve", "-", given=scenario), expected)
        self.assertEqual(service.get("/v1/overview"), service.get("/v1/overview?partition="))

    def test_the_list_says_where_queues_are_short(self) -> None:
        def entry(label: str, sites: list[str], short_queues: int, **vcores: int) -> dict[str, Any]:
            keys = ("capacity", "used", "unlabelled", "pending", "short")
            amounts = {key: {"vcores": vcores[key]} if key in vcores else {} for key in keys}
            return {"partition": label, "subClusters": sites, "shortQueues": short_queues, **amounts}

        service = self.serve()
        self.assertEqual(
            service.get("/v1/partitions")["partitions"],
            [
                entry("", ["east", "west"], 0, capacity=200, used=80),
                entry("gpu", ["east", "west"], 1, capacity=80, used=40, pending=40, short=20),
                entry("spare", ["east"], 0, capacity=60, used=60, unlabelled=50),
            ],
        )
        both = [
            {"partition": "", "capacity": {"vcores": 100}},
            {"partition": "gpu", "capacity": {"vcores": 40}},
        ]
        spare = {"partition": "spare", "capacity": {"vcores": 60}, "shareable": True}
        self.assertEqual(service.sub_clusters("partitions"), {"east": [*both, spare], "west": both})

    def test_the_overview_marks_default_labels_unlabelled_work_and_queues_with_nothing(self) -> None:
        service = self.serve()
        top, gpu, spare = (service.get(f"/v1/overview?partition={label}") for label in ("", "gpu", "spare"))
        self.assertEqual(
            by_path(top, "defaultLabels"), {"root.ml": [{"partition": "gpu", "subClusters": [0, 1]}]}
        )
        self.assertEqual(
            [list(by_path(one, "absent")) for one in (top, gpu, spare)], [[], ["root.etl"], ["root.ml"]]
        )
        self.assertEqual(by_path(spare, "unlabelled"), {"root": [50], "root.etl": [50]})
        self.assertEqual(
            by_path(spare, "cells")["root"],
            [{"subCluster": 0, "used": [60], "pending": [0], "ideal": [60], "unlabelled": [50]}],
        )

    def test_a_queue_is_explained_and_weighed_in_the_picked_partition(self) -> None:
        service = self.serve()
        plain, default, gpu = (
            service.get(f"/v1/queues/ml{query}") for query in ("", "?partition=", "?partition=gpu")
        )
        self.assertEqual(plain["queue"], default["queue"])
        self.assertEqual(gpu["queue"]["pending"], {"vcores": 40})
        self.assertEqual({wait["subCluster"] for wait in gpu["explanation"]["waits"]}, {"east"})
        # An application that names no label runs on gpu, which is full in the east.
        self.assertGreater(gpu["weights"]["west"], 0.9)
        self.assertEqual(plain["weights"], gpu["weights"])
        self.assertLess(default["weights"]["west"], 0.6)
        self.assertIn("a max of 0", service.get("/v1/queues/etl?partition=gpu")["unroutable"])
        guest = service.get("/v1/queues/etl?partition=spare")["queue"]
        self.assertEqual((guest["ideal"], guest["preempt"]), ({"vcores": 50}, {}))

    def test_a_tag_changes_only_with_its_own_partition(self) -> None:
        service = self.serve("--weight-damping=0")

        def tags(query: str) -> list[str]:
            return [service.request("GET", route + query).headers["ETag"] for route in PICKING_ROUTES]

        spare, gpu = tags("?partition=spare"), tags("?partition=gpu")
        self.assertFalse(set(spare) & set(gpu))
        self.fleet["partitions"][0]["subClusters"][0]["queues"][1]["used"]["vcores"] = 35
        self.change(service, self.fleet)
        self.assertFalse(set(gpu) & set(tags("?partition=gpu")))
        for route, tag in zip(PICKING_ROUTES, spare, strict=True):
            reply = service.request("GET", f"{route}?partition=spare", headers={"If-None-Match": tag})
            self.assertEqual(reply.status, 304, route)

    def test_a_wrong_parameter_never_gives_another_partitions_figures(self) -> None:
        service = self.serve()
        listed = '(did you mean "gpu"?); the partitions are "" (the default one), "gpu", "spare"'
        for method, route in (*(("GET", route) for route in PICKING_ROUTES), ("POST", "/v1/solve")):
            for query, status, cause in (
                ("partition=gpus", 404, listed),
                ("partition=%ff%0a", 404, "is not there"),
                ("partition=gpu&partition=spare", 400, "repeated"),
                ("partitions=gpu", 400, '"partitions"'),
            ):
                with self.subTest(route=route, query=query):
                    self.assert_refused(service.request(method, f"{route}?{query}"), status, cause)
        for route in ("/v1/weights", "/v1/subclusters", "/metrics"):
            self.assert_refused(service.request("GET", f"{route}?partition=gpu"), 400, "takes no partition")
        self.assertEqual(service.get("/v1/overview?_=123"), service.get("/v1/overview"))

    def test_an_unknown_label_may_be_in_a_sub_cluster_that_is_not_read(self) -> None:
        service = self.start(f"--from=east={RECORDINGS / 'east'}", f"--rm=west={self.refusing_url()}")
        service.await_ready()
        reply = service.request("GET", "/v1/overview?partition=tape")
        self.assert_refused(reply, 503, "unless it is in west, which is waiting; the partitions are")

    def test_partitions_come_and_go_with_a_line_in_the_log(self) -> None:
        self.fleet["partitions"][1]["subClusters"][0]["queues"][0]["used"]["vcores"] = 500
        self.write(self.fleet)
        service = self.serve()
        service.await_log('in the partition "spare": .*east')
        service.get("/v1/overview?partition=gpu")
        self.change(service, labelled_fleet("ssd"))
        service.await_log('"ssd" has appeared\n.*"gpu" has gone')
        self.assertEqual(service.request("GET", "/v1/overview?partition=gpu").status, 404)
        self.assertNotIn(b'"gpu"', service.request("GET", "/metrics").body)

    def test_the_option_picks_one_partition_of_a_scenario(self) -> None:
        others = self.command("solve", self.file)["partitions"]
        self.assert_does_not_start('"gpu", "spare"', "--scenario", self.file, "--partition=tape")
        service = self.serve("--partition=gpu")
        self.assertEqual(service.get("/v1/allocation"), others[0])
        self.assertEqual(service.get("/v1/allocation?partition=gpu"), others[0])
        self.assertEqual(service.request("GET", "/v1/allocation?partition=").status, 404)
        self.assertEqual(service.series("fedq_queue_short", "queue"), {("root.ml",): 20, ("root.web",): 0})
        self.assertNotIn(b"fedq_partition_", service.request("GET", "/metrics").body)

        self.write(labelled_fleet("ssd"))
        error = wait_for("the fault", lambda: service.sub_clusters("error")["east"])
        self.assertIn('"gpu" is not there', error)
        self.assertEqual(service.get("/v1/allocation"), others[0])


class WhatIfTest(PartitionCase):
    def setUp(self) -> None:
        super().setUp()
        self.service = self.serve()

    def ask(self, query: str, body: object = None) -> Any:
        reply = self.service.request("POST", f"/v1/solve?{query}", json.dumps(body).encode() if body else b"")
        self.assertEqual(reply.status, 200, reply.body)
        return reply.json()

    def test_a_loss_reaches_every_partition_even_if_one_is_picked(self) -> None:
        whole = self.ask("without=east")
        self.assertEqual(whole, self.command("solve", self.file, "--without=east"))
        self.assertEqual(self.ask("without=east&partition=gpu"), whole.pop("partitions")[0])
        default = self.ask("without=east&partition=")
        self.assertEqual(default, whole)
        # etl's unlabelled work on the lost nodes asks for the default partition.
        self.assertEqual(by_path(default, "pending")["root.etl"], {"vcores": 50})
        self.assertEqual(
            self.ask("without=east&compare=true")["comparison"],
            self.command("diff", self.file, "--without=east"),
        )

    def test_an_overlay_is_for_the_picked_partition(self) -> None:
        overlay = {"global": {"queues": [{"name": "web", "max": {"vcores": 10}}]}}
        rows = self.ask("body=overlay&partition=gpu&compare=true", overlay)["comparison"]["queues"]
        ideals = {
            row["path"]: (change["before"], change["after"])
            for row in rows
            for change in row["changes"]
            if change["quantity"] == "ideal" and "subCluster" not in change
        }
        self.assertEqual(ideals, {"root.ml": (20, 30), "root.web": (20, 10)})
        unpicked = self.ask("body=overlay", overlay)
        self.assertEqual(by_path(unpicked, "ideal")["root.web"], {"vcores": 10})
        self.assertEqual(unpicked["partitions"], self.service.get("/v1/allocation")["partitions"])

    def test_a_comparison_has_the_new_warnings_of_every_partition(self) -> None:
        warnings = self.ask("without=east&compare=true")["warnings"]
        self.assertEqual(len(warnings), 1, warnings)
        self.assertIn(
            'in the partition "spare": root.web has nowhere to run 10 vcores from east', warnings[0]
        )

    def test_a_whole_scenario_may_have_other_labels(self) -> None:
        body = labelled_fleet("ssd")
        self.assertEqual(by_path(self.ask("partition=ssd", body), "ideal")["root.ml"], {"vcores": 20})
        reply = self.service.request("POST", "/v1/solve?partition=gpu", json.dumps(body).encode())
        self.assert_refused(reply, 400, '"ssd", "spare"')

    def test_a_sub_cluster_that_only_a_label_has_can_be_lost(self) -> None:
        self.fleet["partitions"][0]["subClusters"].append(site("north", 20, queue("ml", "100%", 5)))
        self.change(self.service, self.fleet)
        self.assertEqual(
            by_path(self.ask("without=north&partition=gpu"), "pending")["root.ml"], {"vcores": 45}
        )
