"""A test with a browser tab. It fails if the page throws, breaks its own policy or calls another address."""

import atexit
import functools
import json
import re
import subprocess
import tempfile
import unittest
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from chromium import chromium
from playwright.sync_api import Browser, ConsoleMessage, Dialog, Locator, expect
from running_service import FEDQ, PATIENCE_SECONDS, PROJECT, RunningService, replace_file

THREE_REGIONS = PROJECT / "scenarios" / "three-regions.json"
AXE = PROJECT / "tools" / "fedq" / "dashboard" / "node_modules" / "axe-core" / "axe.min.js"

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


@functools.cache
def shared_browser() -> Browser:
    stack = ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(chromium())


class PageCase(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.context = shared_browser().new_context(viewport={"width": 1400, "height": 900})
        self.addCleanup(self.context.close)
        self.context.set_default_timeout(PATIENCE_SECONDS * 1000)
        self.page = self.context.new_page()
        self.home = ""
        self.faults: list[str] = []
        self.requests: list[str] = []
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("dialog", self._note_dialog)
        self.page.on("console", self._note_message)
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.detail = self.page.locator("#detail")
        self.notices = self.page.locator("#notices")
        self.names = self.page.locator("#grid [data-row] .name")

    def tearDown(self) -> None:
        self.assertEqual(self.faults, [])
        self.assertEqual([url for url in self.requests if not url.startswith(self.home)], [])

    def write(self, scenario: dict[str, Any]) -> Path:
        """Always to the same file, so a service that reads it sees a change."""
        file = self.folder / "scenario.json"
        replace_file(file, json.dumps(scenario))
        return file

    def serve(self, *arguments: object, place: str = "") -> RunningService:
        service = RunningService(*arguments)
        self.addCleanup(service.stop)
        self.visit(service.url + "/", place)
        return service

    def open_report(self, scenario: Path, place: str = "", options: Sequence[str] = ()) -> None:
        report = self.folder / "report.html"
        command = [FEDQ, "report", str(scenario), *options, f"--output={report}"]
        subprocess.run(command, check=True, timeout=PATIENCE_SECONDS)
        self.context.set_offline(True)
        self.visit(report.as_uri(), place)

    def visit(self, home: str, place: str) -> None:
        self.home = home
        self.page.goto(f"{home}#{place}")

    def switch_to(self, view: str) -> None:
        self.page.get_by_role("tab", name=view).click()

    def row(self, path: str) -> Locator:
        return self.page.locator("[data-row]").filter(has=self.page.get_by_title(path, exact=True))

    def card(self, sub_cluster: str) -> Locator:
        return self.page.get_by_role("article", name=sub_cluster, exact=True)

    def shifts(self, title: str) -> Locator:
        return self.page.get_by_role("region", name=title).locator("tbody tr")

    def press(self, *keys: str) -> None:
        for key in keys:
            self.page.keyboard.press(key)

    def assert_accessible(self) -> None:
        """By axe's rules for WCAG 2.1 AA, which cover contrast, names and roles."""
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(AXE.read_text(encoding="utf-8"))
        options = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"], "resultTypes": ["violations"]}
        violations = self.page.evaluate("async (options) => (await axe.run(options)).violations", options)
        self.assertEqual([(one["id"], node["html"]) for one in violations for node in one["nodes"]], [])

    def _note_dialog(self, dialog: Dialog) -> None:
        self.faults.append(f"a script ran: {dialog.message}")
        dialog.dismiss()

    def _note_message(self, message: ConsoleMessage) -> None:
        # The browser logs every refused request, and some tests provoke those.
        if message.type == "error" and not re.match("Failed to load resource", message.text):
            self.faults.append(message.text)
