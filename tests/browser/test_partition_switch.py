"""The partition switch, in the dashboard and in the report."""

import re
import subprocess
from urllib.parse import quote

import page_case
from labelled_fleet import labelled_fleet, queue, site
from page_case import THREE_REGIONS
from playwright.sync_api import Locator, expect
from running_service import FEDQ, PATIENCE_SECONDS

ODD = "<script>alert(1)</script>&view=what-if#+%"


class Partitions(page_case.PageCase):
    def setUp(self) -> None:
        super().setUp()
        self.switch = self.page.get_by_role("radiogroup", name="Partition")
        self.options = self.switch.locator("label")
        self.summary = self.page.locator("#summary")

    def option(self, label: str) -> Locator:
        return self.switch.get_by_role("radio", name=label)

    def tour(self) -> None:
        """Of the labelled fleet, whose exclusive label is ODD."""
        expect(self.options).to_have_text(["(default)", f"{ODD} ▼ 1 short", "spare"])
        expect(self.names).to_have_text(["root", f"ml→ {ODD}", "web", "etl"])
        self.row("root.ml").click()
        expect(self.detail).to_contain_text(f"its applications run in the partition {ODD}.")
        expect(self.detail.locator(".weights .meter").first).to_contain_text(re.compile(r"west9\d"))
        self.assert_accessible()

        self.detail.get_by_role("button", name=ODD).click()
        expect(self.option(ODD)).to_be_focused()
        expect(self.names).to_have_text(["root", "ml", "web"])
        expect(self.row("root.ml")).to_contain_text("▼ Short 20")
        expect(self.page.locator("#row-count")).to_have_text("3 queues, and 1 with nothing here")
        expect(self.detail).to_contain_text("Why its ideal is 20")
        expect(self.detail).to_contain_text("Where its applications that name this label should go.")
        self.page.reload()
        expect(self.option(ODD)).to_be_checked()
        expect(self.page.get_by_role("heading", level=1)).to_have_text("Three partitions")
        expect(self.detail).to_contain_text("Why its ideal is 20")

        self.option(ODD).focus()
        self.press("ArrowRight")
        expect(self.names).to_have_text(["root", "web", "etl"])
        expect(self.detail).to_contain_text("It has nothing in this partition")
        expect(self.summary).to_contain_text("50 unlabelled")
        expect(self.summary).to_contain_text("Borrowing0 queues")
        expect(self.row("root.etl")).to_contain_text("○ Unlabelled 50")
        self.press("/", "m")
        expect(self.row("root.ml")).to_contain_text("Nothing here")
        self.press("Backspace")
        self.row("root.etl").click()
        expect(self.detail).to_contain_text("50 vcores of what it uses is unlabelled work on idle nodes.")

        self.switch_to("Heat map")
        expect(self.page.locator("#grid").get_by_role("columnheader")).to_have_text(["Queue", "east60"])
        expect(self.row("root.etl").locator(".cell")).to_have_text("○")
        self.assert_accessible()
        self.switch_to("Sub-clusters")
        expect(self.card("east")).to_contain_text(
            re.compile("Shareable.*60 of 60.*Unlabelled work uses 50 vcores")
        )
        expect(self.card("west")).to_contain_text("It has no nodes with this label.")
        expect(self.card("west")).to_contain_text(f"Partitions: (default) and {ODD}")

    def test_every_view_of_the_dashboard_follows_the_switch(self) -> None:
        self.serve("--scenario", self.write(labelled_fleet(ODD)))
        self.tour()

    def test_every_view_of_the_report_follows_the_switch(self) -> None:
        self.page.emulate_media(color_scheme="dark")
        self.open_report(self.write(labelled_fleet(ODD)))
        self.tour()
        self.visit(self.home, "partition=tape")
        expect(self.page.locator("#placeholder")).to_have_text("This report has no such partition.")

    def test_a_fleet_without_labels_has_no_switch(self) -> None:
        self.serve("--scenario", THREE_REGIONS)
        expect(self.row("root.search")).to_be_visible()
        expect(self.page.locator("#partitions")).to_be_hidden()

    def test_a_what_if_is_of_the_chosen_partition(self) -> None:
        self.serve(
            "--scenario", self.write(labelled_fleet(ODD)), place=f"view=what-if&partition={quote(ODD)}"
        )
        self.page.get_by_role("combobox", name="Queue", exact=True).fill("web")
        self.page.get_by_label("Guarantee of").fill("10")
        self.page.get_by_role("button", name="Compare").click()
        # web keeps 10 of the 40 vcores of east, and ml is owed the rest.
        expect(self.shifts("Who gains").locator("th, td")).to_have_text(["root.ml", "20", "30", "+10"])
        expect(self.page.locator("#outcome")).to_contain_text(f"of each leaf in the partition {ODD},")
        self.option("spare").check()
        expect(self.page.locator("#outcome")).to_contain_text("see who gains and who loses")

    def test_a_partition_that_vanishes_shows_no_figures_until_it_returns(self) -> None:
        fleet = labelled_fleet()
        self.serve("--scenario", self.write(fleet), "--interval=50ms", place="partition=gpu&queue=root.ml")
        expect(self.detail).to_contain_text("Why its ideal is 20")
        self.write({"subClusters": fleet["subClusters"]})
        expect(self.options).to_have_text(["(default)", "gpu ✕ Not there"])
        expect(self.page.locator("#placeholder")).to_contain_text("The partition gpu is not there.")
        for part in (self.summary, self.detail, self.page.locator("#grid")):
            expect(part).to_be_hidden()
        self.write(fleet)
        expect(self.detail).to_be_visible()
        expect(self.row("root.ml")).to_contain_text("▼ Short 20")

    def test_the_last_partitions_figures_do_not_stand_in_while_the_service_is_away(self) -> None:
        self.serve("--scenario", self.write(labelled_fleet()))
        expect(self.row("root.etl")).to_be_visible()
        self.context.set_offline(True)
        self.option("gpu").check()
        expect(self.page.locator("#placeholder")).to_contain_text("until the service answers")
        expect(self.summary).to_be_hidden()

    def test_a_large_report_explains_only_the_queues_with_a_stake_in_a_label(self) -> None:
        def write(labels: int, used: int) -> str:
            queues = [queue("busy", "50%", 1), *(queue(f"q{number}", used=used) for number in range(998))]
            part = {"subClusters": [site("east", 1000, *queues)]}
            others = [{"partition": f"p{number}", **part} for number in range(labels)]
            return str(self.write({**part, "partitions": others}))

        # Each of the 21 partitions has 1,000 queues.
        command = [FEDQ, "report", write(20, used=1)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=PATIENCE_SECONDS)
        self.assertEqual((done.returncode, done.stdout), (2, ""))
        self.assertIn("at most 20000 queues, not 21000; pick a partition with --partition", done.stderr)

        write(20, used=0)
        self.open_report(self.folder / "scenario.json", "partition=p19&queue=root.busy")
        expect(self.detail).to_contain_text("Why its ideal is 1")
        self.row("root.q0").click()
        expect(self.detail).to_contain_text("only if they have a guarantee or work there")
