"""Labelled load has metrics of its own, and leaves every sum over the default partition's as it was."""

import re

from checked_service import CheckedService
from labelled_fleet import labelled_fleet, queue, site
from running_service import replace_file, wait_for
from service_case import ServiceCase, run
from test_metrics import ODD


def amount_lines(service: CheckedService) -> list[str]:
    text = service.request("GET", "/metrics").body.decode()
    return re.findall(r"^fedq_(?:queue_|cell_|sub_cluster_capacity).*", text, re.MULTILINE)


class PartitionMetricsTest(ServiceCase):
    def test_the_old_names_are_as_they_would_be_without_labels(self) -> None:
        fleet = labelled_fleet()
        self.write(fleet)
        service = self.serve("--cell-metrics")
        with_labels = amount_lines(service)
        del fleet["partitions"]
        self.change(service, fleet)
        self.assertEqual(with_labels, amount_lines(service))
        self.assertIn('fedq_queue_used{queue="root",resource="vcores",leaf="false"} 80', with_labels)
        self.assertNotIn(b"fedq_partition_", service.request("GET", "/metrics").body)

    def test_a_label_has_the_allocations_numbers_for_the_queues_that_have_something_there(self) -> None:
        self.write(labelled_fleet(ODD))
        service = self.serve("--cell-metrics")
        done = run("promtool", "check", "metrics", given=service.request("GET", "/metrics").body.decode())
        self.assertEqual((done.returncode, done.stdout + done.stderr), (0, ""))
        rows = {
            (other["partition"], row["path"]): row
            for other in self.command("solve", self.file)["partitions"]
            for row in other["queues"]
        }
        del rows[ODD, "root.etl"], rows["spare", "root.ml"]
        for quantity in ("guaranteed", "max", "used", "pending", "ideal", "preempt"):
            self.assertEqual(
                service.series(f"fedq_partition_queue_{quantity}", "partition", "queue"),
                {key: row[quantity].get("vcores", 0) for key, row in rows.items()},
            )
        self.assertEqual(service.series("fedq_partition_cell_used", "partition", "queue").keys(), rows.keys())
        self.assertEqual(
            service.series("fedq_partition_cell_preempt", "sub_cluster", partition=ODD, queue="root.web"),
            {("east",): 20, ("west",): 0},
        )
        self.assertEqual(
            service.series("fedq_partition_queue_unlabelled", "partition", "queue"),
            {("spare", "root"): 50, ("spare", "root.web"): 0, ("spare", "root.etl"): 50},
        )
        self.assertEqual(
            service.series("fedq_partition_sub_cluster_capacity", "partition", "sub_cluster"),
            {(ODD, "east"): 40, (ODD, "west"): 40, ("spare", "east"): 60, ("spare", "west"): 0},
        )
        self.assertEqual(
            service.series("fedq_partition_queue_short", "partition", "queue"),
            {(ODD, "root.ml"): 20, (ODD, "root.web"): 0, ("spare", "root.web"): 0},
        )

    def test_short_is_left_out_only_in_the_partition_where_the_load_is_not_known(self) -> None:
        fleet = labelled_fleet()
        fleet["partitions"][1]["subClusters"].append(site("north", 10, queue("only", "100%", 5)))
        self.write(fleet)
        service = self.serve()
        self.assertIn(("root.only",), service.series("fedq_partition_queue_short", "queue"))
        replace_file(self.file, "{")
        wait_for("stale data", lambda: service.sub_clusters("state")["north"] == "stale")
        # ml has work only on gpu, and every other leaf wherever it has a guarantee.
        self.assertEqual(service.series("fedq_queue_short", "queue"), {("root.ml",): 0})
        self.assertEqual(service.series("fedq_partition_queue_short", "partition", "queue"), {})
