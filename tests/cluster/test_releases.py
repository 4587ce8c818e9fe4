"""The test cluster refuses what a release of Hadoop cannot do, before it starts anything."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from running_service import PROJECT

REFUSALS = {
    "--hadoop 3.2.4": '"3.2.4" is not a release of Hadoop 2.7, 2.10, 3.1, 3.3, 3.4, 3.5',
    "--hadoop 3": '"3" is not a release',
    "--hadoop 3.3 --no-fedq": "on Hadoop 3.3.6 the test cluster has no Router",
    "--hadoop 3.5 --node-manager west": "on Hadoop 3.5.0 the test cluster has no real NodeManager",
    "--hadoop 3.1.4 --store west=fs": "on Hadoop 3.1.4 the test cluster has no fs store",
    "--hadoop 2.7 --store west=zk": "no zk store; choose from file",
    "--hadoop 2.10 --queues west=absolute": "no queues in absolute mode; choose from percentage",
    "--hadoop 3.3 --queues east=weight": "no queues in weight mode",
    "--only south --node-manager west": "needs the Router and a ResourceManager of west",
}


class ReleasesTest(unittest.TestCase):
    def test_each_refusal_names_its_cause(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory())) / "cluster"
        command = [str(PROJECT / "tools" / "cluster" / "run"), "--dir", str(folder)]
        self.addCleanup(subprocess.run, [*command, "stop"], check=True)
        for options, words in REFUSALS.items():
            with self.subTest(options):
                done = subprocess.run([*command, "start", *options.split()], capture_output=True, text=True)
                self.assertEqual(done.returncode, 1)
                self.assertIn(words, done.stderr)
                self.assertFalse(folder.exists())
