"""A scenario with two node labels beside the default partition."""

from typing import Any


def queue(name: str, guaranteed: str = "0%", used: int = 0, pending: int = 0, **more: Any) -> dict[str, Any]:
    load = {"used": {"vcores": used}, "pending": {"vcores": pending}}
    return {"name": name, "guaranteed": guaranteed, **load, **more}


def site(name: str, vcores: int, *queues: dict[str, Any], **more: Any) -> dict[str, Any]:
    return {"id": name, "capacity": {"vcores": vcores}, "queues": list(queues), **more}


def labelled_fleet(gpu: str = "gpu") -> dict[str, Any]:
    """
    In the default partition web uses 30 and etl 50 of 200 vcores, and nobody waits.

    `gpu` is exclusive, and ml's default label. ml and web are each guaranteed 40 of its 80 vcores, and both
    want the 40 of east, which web holds. So each should have 20, and ml is short of 20. etl has no access.

    `spare` is shareable, and only east has it. web uses 10 of its 60 vcores, and etl's unlabelled work 50.
    """

    def default(name: str, web: int, etl: int) -> dict[str, Any]:
        ml = queue("ml", "20%", defaultLabel=gpu)
        return site(name, 100, ml, queue("web", "40%", web), queue("etl", "40%", etl))

    def exclusive(name: str, load: int) -> dict[str, Any]:
        return site(name, 40, queue("ml", "50%", 0, load), queue("web", "50%", load), queue("etl", max="0%"))

    guests = queue("ml", unlabelled=True), queue("etl", used=50, unlabelled=True)
    shareable = [site("east", 60, queue("web", "100%", 10), *guests, shareable=True), site("west", 0)]
    return {
        "name": "Three partitions",
        "subClusters": [default("east", 30, 0), default("west", 0, 50)],
        "partitions": [
            {"partition": gpu, "subClusters": [exclusive("east", 40), exclusive("west", 0)]},
            {"partition": "spare", "subClusters": shareable},
        ],
    }
