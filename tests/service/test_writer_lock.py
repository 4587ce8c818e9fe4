"""Of two services with --apply-every, one writes. tests/cluster has the runs that change something."""

import shutil
from typing import Any

from checked_service import CheckedService
from running_service import wait_for
from service_case import ServiceCase


def outcome(service: CheckedService) -> Any:
    return service.get("/v1/subclusters").get("apply", {}).get("outcome")


class WriterLockTest(ServiceCase):
    def start_applying(self, period: str) -> CheckedService:
        """Its ResourceManager refuses connections, so a run that gets past the lock fails."""
        rm = f"--rm=east={self.refusing_url()}"
        service = self.start(rm, f"--apply-every={period}", "--state-dir", self.folder / "state")
        wait_for("a first run", lambda: outcome(service))
        return service

    def test_the_standby_takes_over_from_a_writer_that_ends(self) -> None:
        first, second = self.start_applying("1h"), self.start_applying("50ms")
        self.assertEqual((outcome(first), outcome(second)), ("failed", "standby"))
        first.stop()
        wait_for("the standby to run", lambda: outcome(second) == "failed")

    def test_a_writer_whose_lock_file_was_replaced_stands_by(self) -> None:
        first = self.start_applying("1h")
        shutil.rmtree(self.folder / "state")
        second = self.start_applying("1h")
        self.assertEqual((outcome(first), outcome(second)), ("failed", "failed"))
        first.reload()  # A reload starts a run.
        wait_for("the first to stand by", lambda: outcome(first) == "standby")
