"""`--queues` beside a real Capacity Scheduler, on many seeded files. FEDQ_SEEDS is a range such as 0:400."""

import os

from capacity_case import CapacityCase


class ManyCapacityFilesTest(CapacityCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.start_release()

    def test_seeded_files(self) -> None:
        self.check_seeds(range(*map(int, os.environ.get("FEDQ_SEEDS", "0:400").split(":"))))
