"""What a run keeps of each configuration, in a folder named for its seed."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from testcluster.layout import Amounts
from testcluster.server_folders import write_json

# The folders of replies: once the scheduler has settled, and once all containers have ended after that.
SETTLED = "settled"
PENDING = "pending"

_LEAVES = "leaves.json"


@dataclass(frozen=True)
class Leaf:
    path: str
    container: Amounts
    wanted: int
    """In containers, like the counts below."""
    held_first: int
    """When the last application has arrived, and no container has ended yet."""
    held: int
    """Once the scheduler has settled."""
    held_afresh: int
    """When the emptied nodes have filled again, with all applications asking from the start."""


def write_leaves(folder: Path, leaves: list[Leaf]) -> None:
    write_json(folder / _LEAVES, {"leaves": [asdict(leaf) for leaf in leaves]})


def read_leaves(folder: Path) -> list[Leaf]:
    return [Leaf(**leaf) for leaf in json.loads((folder / _LEAVES).read_text())["leaves"]]


def seeds_in(run: Path) -> list[int]:
    """Those that were recorded to the end."""
    return sorted(int(file.parent.name) for file in run.glob(f"[0-9]*/{_LEAVES}"))
