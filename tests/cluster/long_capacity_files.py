"""`--queues` beside a real Capacity Scheduler, at length. FEDQ_SEEDS is a range such as 0:400."""

import os

from capacity_case import CapacityCase
from capacity_files import CHANGED_TEMPLATES, CREATING, FLEXIBLE

_LABEL = "accessible-node-labels.fast"


class ManyCapacityFilesTest(CapacityCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.start_release()

    def test_seeded_files(self) -> None:
        self.check_seeds(range(*map(int, os.environ.get("FEDQ_SEEDS", "0:400").split(":"))))

    def test_templates_on_a_label(self) -> None:
        on_label = {
            f"root.old.{_LABEL}.capacity": "30",
            f"root.old.leaf-queue-template.{_LABEL}.capacity": "25",
            f"root.new.{_LABEL}.capacity": "70",
            f"root.new.named.{_LABEL}.capacity": "1w",
            f"root.new.{FLEXIBLE}.template.{_LABEL}.capacity": "4w",
            f"root.new.*.{FLEXIBLE}.leaf-template.{_LABEL}.capacity": "2w",
        }
        self.check_templates(CREATING | on_label, CHANGED_TEMPLATES)

    def test_templates_outside_legacy_mode(self) -> None:
        mixed = {"legacy-queue-mode.enabled": "false", "root.new.named.capacity": "[memory=9000,vcores=9]"}
        self.check_templates(CREATING | mixed, CHANGED_TEMPLATES | {"root.new.team.one.capacity": "30"})
