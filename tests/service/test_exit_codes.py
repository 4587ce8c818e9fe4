"""What no restart mends exits with 2, and a failure at run time with 4."""

import re

from running_service import FEDQ, PROJECT
from service_case import ServiceCase, one_site, run

UNIT = PROJECT / "tools/package/fedq.service"


class ExitCodeTest(ServiceCase):
    def test_a_busy_port_is_named_and_the_unit_restarts_after_it(self) -> None:
        address = f"127.0.0.1:{self.serve().port}"
        self.assert_does_not_start(address, "--scenario", self.file, "--listen", address, code=4)
        restarting = re.findall(
            r"^(?:Restart|RestartPrevent\w+|StartLimit\w+)=.*", UNIT.read_text(), re.MULTILINE
        )
        self.assertEqual(
            restarting, ["StartLimitIntervalSec=0", "Restart=on-failure", "RestartPreventExitStatus=2"]
        )

    def test_a_wrong_path_is_bad_usage_and_a_failing_device_is_not(self) -> None:
        # Reading its own memory from address 0 gives a process an input/output error.
        for file, code in ((self.folder / "none", 2), (self.folder, 2), ("/proc/self/mem", 4)):
            for arguments in (["--scenario"], ["--config"], ["--scenario", self.file, "--token-file"]):
                with self.subTest(file=file, option=arguments[-1]):
                    self.assert_does_not_start(str(file), "--listen=127.0.0.1:0", *arguments, file, code=code)
        for output, code in ((self.folder / "none/out", 2), (self.folder, 2), ("/dev/full", 4)):
            self.assertEqual(run(FEDQ, "solve", self.file, "-o", output).returncode, code, output)

    def test_a_scenario_that_does_not_suit_its_options_is_bad_usage(self) -> None:
        self.write(one_site({"a": 1}))
        self.assert_does_not_start(
            "memory-mb", "--scenario", self.file, "--listen=127.0.0.1:0", "--fairness=memory"
        )

    def test_a_lack_of_memory_is_no_bad_input(self) -> None:
        sites = one_site({f"q{number}": 1 for number in range(40_000)})["subClusters"]
        self.write({"subClusters": sites + [{"id": f"s{number}", "capacity": {}} for number in range(999)]})
        done = run(
            "prlimit", f"--as={1 << 30}", FEDQ, "serve", "--scenario", self.file, "--listen=127.0.0.1:0"
        )
        self.assertEqual(done.returncode, 4, done.stderr)
        self.assertIn("memory", done.stderr)
