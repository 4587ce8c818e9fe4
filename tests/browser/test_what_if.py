"""The what-if, solved by the real service."""

import page_case
from fleets import two_teams
from page_case import THREE_REGIONS
from playwright.sync_api import expect

PINNED = "<img src=x onerror=alert(1)>"
PINNED_FLEET = two_teams(PINNED) | {"global": {"queues": [{"name": PINNED, "allowed": ["east"]}]}}
UNROUTABLE = f"root.{PINNED}: 100 vcores from east. Why: not allowed (west)."


class WhatIf(page_case.PageCase):
    def change(self, queue: str, amount: str) -> None:
        self.page.get_by_role("combobox", name="Queue", exact=True).fill(queue)
        self.page.get_by_label("Guarantee of").fill(amount)

    def compare(self) -> None:
        self.page.get_by_role("button", name="Compare").click()

    def expect_shifts(self, title: str, *cells: str) -> None:
        expect(self.shifts(title).locator("th, td")).to_have_text(list(cells))

    def test_a_lost_site_costs_both_teams_half(self) -> None:
        site = "<script>alert(1)</script>&without=west"
        service = self.serve("--scenario", self.write(two_teams(east=site)), place="view=what-if")
        before = service.get("/v1/allocation")
        self.page.get_by_role("checkbox", name=site).check()
        self.compare()
        expect(self.page.locator("#outcome h2")).to_have_text(f"If {site} is lost")
        self.expect_shifts("Who loses", "root.prod", "100", "50", "−50", "root.dev", "100", "50", "−50")
        expect(self.page.get_by_role("heading", name="Who loses")).to_contain_text("2 queues, 100 in all")
        expect(self.page.get_by_text("Nobody gains.")).to_be_visible()
        self.assertEqual(service.get("/v1/allocation"), before)

    def test_work_with_nowhere_to_go_is_listed(self) -> None:
        self.serve("--scenario", self.write(PINNED_FLEET), place="view=what-if")
        self.page.get_by_role("checkbox", name="east").check()
        self.compare()
        expect(self.page.get_by_role("region", name="Nowhere to go").locator("li")).to_have_text([UNROUTABLE])
        self.expect_shifts("Who loses", f"root.{PINNED}", "100", "0", "−100")
        self.assert_accessible()

    def test_a_report_lists_it_too(self) -> None:
        self.open_report(self.write(PINNED_FLEET), options=["--without=east"])
        self.page.get_by_text("Work of 1 queue has nowhere to go").click()
        expect(self.page.get_by_text(UNROUTABLE)).to_be_visible()
        self.assert_accessible()

    def test_a_moved_guarantee_has_a_winner_and_a_loser(self) -> None:
        prod = "<script>alert(1)</script>"
        self.serve("--scenario", self.write(two_teams(prod)), place="view=what-if")
        self.change(prod, "60")
        self.page.get_by_role("button", name="Add another").click()
        self.change("root.dev", "70%")
        self.compare()
        self.expect_shifts("Who loses", f"root.{prod}", "100", "60", "−40")
        self.expect_shifts("Who gains", "root.dev", "100", "140", "+40")
        self.assert_accessible()

        self.shifts("Who gains").get_by_role("button").click()
        expect(self.detail).to_contain_text("Why its ideal is 100")
        self.page.get_by_role("button", name="Clear").click()
        expect(self.shifts("Who gains")).to_have_count(0)

    def test_says_what_is_wrong_with_a_question(self) -> None:
        self.serve("--scenario", THREE_REGIONS, place="view=what-if")
        alert = self.page.locator("#outcome").get_by_role("alert")
        for queue, amount, message in [
            ("", "", "Tick a sub-cluster, change a guarantee, or choose a file."),
            ("nobody", "1 TiB", "There is no queue nobody."),
            ("search", "300", "with its unit"),
        ]:
            self.change(queue, amount)
            self.compare()
            expect(alert).to_contain_text(message)
        self.change("search", "100.5 TiB")
        self.compare()
        expect(self.shifts("Guarantees that change").first).to_contain_text("−149.5 TiB")
        expect(alert).to_be_empty()

        for site in self.page.get_by_role("checkbox").all():
            site.check()
        self.compare()
        expect(alert).to_contain_text("sub-cluster")
        expect(self.shifts("Who loses")).to_have_count(0)

    def test_a_schedulers_file_moves_the_guarantees(self) -> None:
        self.serve("--scenario", self.write(two_teams("prüf")), place="view=what-if")
        # In the east 10 : 90 in place of 50 : 50, so 60 and 140 of the 200.
        text = (
            '<?xml version="1.0" encoding="ISO-8859-1"?><allocations>'
            "<defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy>"
            '<queue name="prüf"/><queue name="dev"><weight>9</weight></queue></allocations>'
        )
        chooser = self.page.get_by_label("capacity-scheduler.xml or allocation file")
        for site, content in (("west", b"<html/>"), ("east", text.encode("latin-1"))):
            self.page.get_by_label("In the sub-cluster").select_option(site)
            chooser.set_input_files({"name": "<b>.xml", "mimeType": "text/xml", "buffer": content})
        self.compare()
        expect(self.page.locator("#outcome")).to_contain_text(
            "the file of west:1: the root element is <html>"
        )
        self.page.get_by_role("button", name="Remove the file of west").click()
        self.compare()
        expect(self.page.locator("#outcome h2")).to_have_text("If east has the queues of <b>.xml")
        self.expect_shifts("Who loses", "root.prüf", "100", "60", "−40")
        self.expect_shifts("Who gains", "root.dev", "100", "140", "+40")
        self.page.get_by_role("button", name="Clear").click()
        expect(self.page.locator("#queue-files li")).to_have_count(0)
