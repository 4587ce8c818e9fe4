"""Idle sub-clusters of 20 leaves whose global guarantees swing, so that every run of `apply` has to write."""

import json
import subprocess
from collections.abc import Mapping, Set
from pathlib import Path

from live_case import fedq
from testcluster.layout import SUB_CLUSTERS, QueueSettings

LEAVES = [f"department{number:02}" for number in range(20)]
LOG_LIMIT_BYTES = 0xFFFFF


def _size(name: str, resource: str) -> int:
    return sum(node.size[resource] for node in SUB_CLUSTERS[name].nodes if not node.label)


def even_queues(name: str) -> QueueSettings:
    """In absolute mode, whose values are the longest."""
    memory, vcores = (_size(name, resource) // len(LEAVES) for resource in ("memory-mb", "vcores"))
    return {"root": {}} | {
        f"root.{leaf}": {"capacity": f"[memory={memory},vcores={vcores}]"} for leaf in LEAVES
    }


class Swing:
    def __init__(self, folder: Path, urls: Mapping[str, str], in_percent: bool = False) -> None:
        self.state = folder / "state"
        self._config = folder / "fedq.json"
        self._urls = urls
        self._in_percent = in_percent
        self.promise(0)

    def promise(self, turn: int, frozen: Set[str] = frozenset()) -> None:
        """Every other leaf is promised a tenth more than its sum, and the rest a tenth less."""

        def guarantee(number: int) -> object:
            tenths = 11 if (number + turn) % 2 else 9
            if self._in_percent:
                return f"{10 * tenths / len(LEAVES)}%"
            return {
                resource: sum(_size(name, resource) for name in self._urls) * tenths // (10 * len(LEAVES))
                for resource in ("memory-mb", "vcores")
            }

        config = {
            "version": 1,
            "connection": {"user": "fedq"},
            "polling": {"jmxCache": "2s"},
            "apply": {"stateDir": str(self.state), "minUptime": "0s", "coolDown": "0s"},
            "subClusters": [
                {"id": name, "urls": [url], "frozen": name in frozen} for name, url in self._urls.items()
            ],
            "global": {
                "queues": [
                    {"name": leaf, "guaranteed": guarantee(number)} for number, leaf in enumerate(LEAVES)
                ]
            },
        }
        self._config.write_text(json.dumps(config))

    def run(self, *options: str) -> subprocess.CompletedProcess[str]:
        return fedq("apply", "--config", self._config, "--yes", *options)
