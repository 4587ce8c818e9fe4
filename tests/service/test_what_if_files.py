"""POST /v1/solve?body=files answers as --queues does."""

import json
from typing import Any

import contract
from jsonschema import Draft202012Validator
from service_case import ServiceCase

PREFIX = "yarn.scheduler.capacity.root."
FAIR = '<allocations><queue name="süd"><weight>3</weight></queue><queue name="b"/></allocations>'
STORED = json.dumps(
    {
        "property": [
            {"name": PREFIX + key, "value": value}
            for key, value in (("queues", "a,b"), ("a.capacity", "10"), ("b.capacity", "90"))
        ]
    }
)
SITES = [
    {
        "id": site,
        "capacity": {"memory-mb": 1000},
        "queues": [{"name": "b", "guaranteed": "100%", "pending": {"memory-mb": 2000}}],
    }
    for site in ("east", "west")
]
MORE_NODES = json.dumps({"subClusters": [{"id": "north", "capacity": {"memory-mb": 4000}}]})


class FilesTest(ServiceCase):
    def setUp(self) -> None:
        super().setUp()
        self.write({"subClusters": SITES})
        self.service = self.serve()

    def ask(self, query: str, body: object) -> Any:
        Draft202012Validator(contract.DOCUMENT["components"]["schemas"]["WhatIfFiles"]).validate(body)
        reply = self.service.request("POST", f"/v1/solve?body=files&{query}", json.dumps(body).encode())
        self.assertEqual(reply.status, 200, reply.body)
        return reply.json()

    def test_files_an_overlay_and_a_loss_together(self) -> None:
        before = self.service.get("/v1/allocation")
        files = {"east": STORED, "north": FAIR}
        options = ["--overlay=-", "--without=west"]
        for site, text in files.items():
            (self.folder / site).write_text(text, encoding="utf-8")
            options.append(f"--queues={site}={self.folder / site}")
        body = {"queues": files, "overlay": MORE_NODES}
        result = self.ask("without=west", body)
        # 90% of the east's 1,000 and a quarter of the north's 4,000.
        self.assertEqual(
            {row["path"]: row["guaranteed"]["memory-mb"] for row in result["queues"]},
            {"root": 5000, "root.a": 100, "root.b": 1900, "root.süd": 3000},
        )
        expected = self.command("solve", self.file, *options, given=MORE_NODES)
        # The service has no path for a file.
        expected["warnings"] = [
            text.replace(f"{self.folder}/", "the file of ") for text in expected["warnings"]
        ]
        self.assertEqual(result, expected)
        self.assertEqual(
            self.ask("without=west&compare=true", body)["comparison"],
            self.command("diff", self.file, *options, given=MORE_NODES),
        )
        self.assertEqual(self.service.get("/v1/allocation"), before)

    def test_a_text_is_not_decoded_again_by_what_it_declares(self) -> None:
        expected = self.ask("", {"queues": {"east": FAIR}})
        for start in (
            "\ufeff",
            *(f'<?xml version="1.0" encoding="{name}"?>' for name in ("latin1", "UTF-16")),
        ):
            self.assertEqual(self.ask("", {"queues": {"east": start + FAIR}}), expected, start)

    def test_a_bad_one_is_refused_with_its_cause(self) -> None:
        (self.folder / "more.xml").write_text(FAIR, encoding="utf-8")
        including = (
            '<configuration xmlns:xi="http://www.w3.org/2001/XInclude">'
            f'<xi:include href="{self.folder}/more.xml"/></configuration>'
        )
        for body, cause in (
            ({}, "queues"),
            ({"queues": {"eats": FAIR}}, 'did you mean "east"'),
            ({"queues": {"east": json.loads(STORED)}}, "as one string"),
            ({"queues": {"east": FAIR[:-1]}}, "the file of east:1"),
            ({"queues": {"east": STORED.replace("90", "80")}}, "100"),
            ({"queues": {"east": including}}, "more.xml"),
            ({"queues": {"east": '<!DOCTYPE a [<!ENTITY b "c">]>' + FAIR}}, "declares entities"),
            ({"queues": {"east": "\0".join(FAIR)}}, "UTF-8"),
            ({"queues": {}, "overlay": FAIR}, "a scheduler's configuration"),
        ):
            with self.subTest(body):
                reply = self.service.request("POST", "/v1/solve?body=files", json.dumps(body).encode())
                self.assert_refused(reply, 400, cause)
