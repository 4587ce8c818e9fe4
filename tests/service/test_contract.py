"""The contract is valid OpenAPI, and the check that all other tests lean on can fail."""

import json
import unittest
from email.message import Message

import contract
from openapi_spec_validator import validate
from openapi_spec_validator.readers import read_from_filename
from running_service import PROJECT, Reply

WEIGHTS = {
    "version": 1,
    "ageSeconds": 0,
    "dataAgeSeconds": 1.5,
    "queues": {"root.a": {"east": 1}},
    "parents": {},
    "rules": [],
    "subClusters": {"east": {"resources": ["vcores"]}},
}


def reply(status: int, body: object, **headers: str) -> Reply:
    message = Message()
    for name, value in {
        "Content-Type": "application/json",
        **contract.AGAINST_OTHER_PAGES,
        **headers,
    }.items():
        message[name] = value
    return Reply(status, message, json.dumps(body).encode())


class ContractTest(unittest.TestCase):
    def test_the_file_is_valid_openapi(self) -> None:
        document, address = read_from_filename(str(PROJECT / "docs/openapi.yaml"))
        validate(document, base_uri=address)

    def test_whatever_strays_from_it_is_a_fault(self) -> None:
        contract.check("GET", "/v1/weights", reply(200, WEIGHTS, ETag="x"))
        strays = [
            ("/v1/weights", reply(200, WEIGHTS), "lacks {'etag'}"),
            ("/v1/weights", reply(200, WEIGHTS, ETag="x", Server="y"), "{'server'} is not documented"),
            ("/v1/weights", reply(200, WEIGHTS | {"more": 1}, ETag="x"), "'more' was unexpected"),
            ("/v1/weights", reply(200, WEIGHTS | {"queues": {"a": {"b": 2}}}, ETag="x"), "maximum"),
            ("/v1/weights", reply(200, WEIGHTS | {"ageSeconds": float("nan")}, ETag="x"), "not JSON"),
            ("/healthz", reply(400, {"error": "x"}, **{"x-frame-options": "SAMEORIGIN"}), "DENY"),
            ("/v1/weights", reply(418, {"error": "tea"}), "status is not documented"),
            ("/v1/weights", reply(400, {"error": ""}), "error"),
            ("/v1/scenario", reply(200, {"subClusters": [{"id": "a"}]}, ETag="x"), "capacity"),
            ("/v1/more", reply(200, WEIGHTS, ETag="x"), "status is not documented"),
        ]
        for target, stray, cause in strays:
            with self.subTest(cause), self.assertRaises(AssertionError) as raised:
                contract.check("GET", target, stray)
            self.assertIn(cause, str(raised.exception))
