"""--fairness reaches all that is served, as if the scenario had stated it."""

import json

from running_service import FEDQ
from service_case import GET_ROUTES, ServiceCase, run


def crossed(fairness: str) -> object:
    """By memory east is the better place, and by vcores west."""
    queues = [{"name": "ml", "guaranteed": "100%", "pending": {"memory-mb": 10, "vcores": 10}}]
    sites = [
        {"id": site, "capacity": {"memory-mb": memory, "vcores": vcores}, "queues": queues}
        for site, memory, vcores in (("east", 9000, 100), ("west", 1000, 900))
    ]
    return {"fairness": fairness, "subClusters": sites}


class FairnessOptionTest(ServiceCase):
    def served(self, stated: str, *options: str) -> dict[str, object]:
        self.write(crossed(stated))
        service = self.serve(*options)
        replies = {target: service.get(target) for target in GET_ROUTES}
        replies["/v1/weights"] = replies["/v1/weights"]["queues"]
        replies["what-if"] = service.request("POST", "/v1/solve?without=west").json()
        overlay = json.dumps({"fairness": "dominant"}).encode()
        replies["overlay"] = service.request("POST", "/v1/solve?body=overlay", overlay).json()
        service.stop()
        return replies

    def test_the_service(self) -> None:
        each, memory = self.served("each"), self.served("memory")
        self.assertNotEqual(each["/v1/weights"], memory["/v1/weights"])
        self.assertEqual(self.served("each", "--fairness=memory"), memory)
        self.assertEqual(self.served("memory", "--fairness=each"), each)

    def test_the_report(self) -> None:
        def report(stated: str, *options: str) -> str:
            done = run(FEDQ, "report", "-", *options, given=json.dumps(crossed(stated)))
            self.assertEqual(done.returncode, 0, done.stderr)
            return done.stdout[done.stdout.index('{"overview":') :]

        self.assertEqual(report("each", "--fairness=memory"), report("memory"))
