"""The weights' reply has every partition, in little space, and stays readable for an earlier jar."""

import json
from typing import Any

from running_service import PROJECT
from service_case import ServiceCase

EARLIER = PROJECT / "bindings/java/src/test/resources/written-by-15d8a4b"
BARRED = {"unlabelled": True}


def site(name: str, memory: int, queues: dict[str, Any], **marks: bool) -> dict[str, Any]:
    cells = [{"name": queue, **own} for queue, own in queues.items()]
    return {"id": name, "capacity": {"memory-mb": memory}, "queues": cells, **marks}


class WeightsPartitionsTest(ServiceCase):
    def test_a_partition_lists_only_what_the_top_level_does_not_imply(self) -> None:
        top = {"etl": {}, "train": {"defaultLabel": "gpu"}, "plain": {}, "half": {}, "pay": {}}
        on_label = {"etl": {}, "train": {}, "plain": BARRED, "half": {}, "pay": BARRED}
        gpu = {
            "partition": "gpu",
            "subClusters": [
                site("east", 100, on_label | {"half": BARRED}),
                site("west", 300, on_label, shareable=True),
            ],
            "global": {"queues": [{"name": "pay", "allowed": ["west"]}]},
        }
        sites = [site(name, 100, top, placementRules=name == "east") for name in ("east", "west", "south")]
        self.write({"subClusters": sites, "partitions": [gpu]})
        weights = self.serve().get("/v1/weights")

        labelled = weights["partitions"]["gpu"]
        self.assertEqual(list(labelled["queues"]), ["root.etl", "root.train", "root.half"])
        self.assertAlmostEqual(labelled["queues"]["root.etl"]["west"], 0.75, delta=0.01)
        self.assertEqual(labelled["queues"]["root.half"], {"west": 1})
        self.assertEqual(labelled["unroutable"], ["root.pay"])
        self.assertIn({"queues": ["root.half"], "maxOfZero": ["east"]}, labelled["rules"])
        self.assertIn(
            {"queues": ["root.pay"], "allowed": ["west"], "maxOfZero": ["east", "west"]}, labelled["rules"]
        )
        self.assertEqual(weights["queues"]["root.train"], labelled["queues"]["root.train"] | {"south": 0})
        self.assertEqual(list(weights["partitions"][""]["queues"]), ["root.train"])
        self.assertIn("south", weights["partitions"][""]["queues"]["root.train"])
        labels = dict.fromkeys(("east", "south", "west"), "gpu")
        self.assertEqual(weights["defaultLabels"], [{"queues": ["root.train"], "labels": labels}])

        nodes = {"resources": ["memory-mb"], "labels": ["gpu"], "partitions": {"gpu": ["memory-mb"]}}
        self.assertEqual(
            weights["subClusters"],
            {
                "east": nodes | {"placementRules": True},
                "west": nodes | {"shareable": ["gpu"]},
                "south": {"resources": ["memory-mb"], "labels": []},
            },
        )

    def test_queues_without_access_take_no_space(self) -> None:
        def sites(owner: int | None) -> list[Any]:
            queues = {f"q{number}": {} if owner in (None, number % 20) else BARRED for number in range(200)}
            return [site(f"site{number}", 1000 + number, queues) for number in range(5)]

        labels = [{"partition": f"label{number}", "subClusters": sites(number)} for number in range(5)]
        sizes = []
        for partitions in ([], labels):
            self.write({"subClusters": sites(None), "partitions": partitions})
            sizes.append(len(self.serve().request("GET", "/v1/weights").body))
        # Each label adds 10 rows to the 200.
        self.assertLess(sizes[1], 1.4 * sizes[0])

    def test_all_that_an_earlier_jar_reads_is_as_it_was(self) -> None:
        """That jar passes over the keys that it does not know."""
        scenario = json.loads((EARLIER / "scenario.json").read_text())
        earlier = json.loads((EARLIER / "weights.json").read_text())
        fast = {"partition": "fast", "subClusters": [site("west", 100, {"etl": {}})]}
        self.write(scenario | {"partitions": [fast]})
        weights = self.serve().get("/v1/weights")
        self.assertIn("fast", weights["partitions"])
        earlier["subClusters"]["east"] |= {"labels": []}
        earlier["subClusters"]["west"] |= {"labels": ["fast"], "partitions": {"fast": ["memory-mb"]}}
        for key in earlier.keys() - {"ageSeconds", "dataAgeSeconds"}:
            self.assertEqual(weights[key], earlier[key], key)
