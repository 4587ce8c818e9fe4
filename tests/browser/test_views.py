"""What the dashboard and the report both show. Each test runs on both."""

import json
import re
from pathlib import Path

import page_case
from fleets import load, many_queues, two_teams
from page_case import THREE_REGIONS
from playwright.sync_api import expect

SCRIPT = "</script><script>alert(1)</script>"
IMAGE = '<!--<img src=x onerror=alert(2)>"?a=%2F&b+c#d'
SITE = "<script>alert(3)</script>&without=west"


class DashboardViews(page_case.PageCase):
    def show(self, scenario: Path, place: str = "") -> None:
        self.serve("--scenario", scenario, place=place)

    def test_tree_shows_figures_and_bars_of_the_chosen_resource(self) -> None:
        self.show(THREE_REGIONS)
        etl = self.row("root.analytics.etl")
        expect(etl.locator(".figure")).to_have_text(["300 TiB", "130 TiB", "150 TiB", "280 TiB", "1,000 TiB"])
        expect(etl).to_contain_text("▼ Short 150 TiB")
        expect(self.row("root.search")).to_contain_text("▲ Borrowing 200 TiB")
        used = etl.locator("i.used").evaluate("(bar) => bar.offsetWidth")
        middle = "(mark) => mark.offsetLeft + mark.offsetWidth / 2"
        ideal, guaranteed = (etl.locator(mark).evaluate(middle) for mark in ("i.ideal", "i.guaranteed"))
        self.assertAlmostEqual(used / guaranteed, 130 / 300, delta=0.01)
        self.assertAlmostEqual(ideal / guaranteed, 280 / 300, delta=0.01)

        self.page.get_by_label("Resource").select_option("yarn.io/gpu")
        expect(self.row("root.ml.train").locator(".figure")).to_have_text(["528", "384", "128", "512", "704"])

    def test_search_and_filter_keep_the_ancestors_and_survive_a_reload(self) -> None:
        self.show(THREE_REGIONS)
        self.page.get_by_label("Show").select_option("borrowing")
        expect(self.names).to_have_text(["root", "analytics", "adhoc", "search"])
        self.page.get_by_label("Search queues").fill("ADH")
        expect(self.names).to_have_text(["root", "analytics", "adhoc"])
        self.page.reload()
        expect(self.names).to_have_text(["root", "analytics", "adhoc"])
        self.page.get_by_label("Search queues").fill("nothing")
        expect(self.page.get_by_text("No queue matches.")).to_be_visible()

    def test_heat_map_marks_with_signs_and_a_click_explains(self) -> None:
        self.show(self.write(two_teams()))
        self.switch_to("Heat map")
        # prod's guarantee of 100 fits only in the east, so dev has to give up all of that.
        expect(self.row("root.prod").locator(".cell")).to_have_text(["▼ 80", ""])
        expect(self.row("root.dev").locator(".cell")).to_have_text(["▲ 80", "△"])
        self.row("root.prod").get_by_text("▼ 80").click()
        expect(self.detail).to_contain_text(
            "It is short of 80 vcores: waiting work within guarantee and ideal."
        )
        expect(self.detail).to_contain_text("Why its ideal is 100")
        expect(self.detail).to_contain_text("With each ResourceManager acting alone, it gets 50.")
        shares = self.detail.locator(".weights .meter > span + span").all_inner_texts()
        self.assertAlmostEqual(sum(float(share.rstrip("%")) for share in shares), 100, delta=0.2)

    def test_a_starved_queue_is_told_what_holds_it_back_and_who_cannot_be_preempted(self) -> None:
        fleet = two_teams()
        fleet["subClusters"][0]["queues"][1]["preemptable"] = False
        self.show(self.write(fleet), "queue=root.prod")
        causes = self.detail.locator(".cause")
        # Alone, the east gives prod its local 50, so dev is 30 above its part. The ideal gives prod all 100.
        expect(causes.get_by_role("heading")).to_have_text(["Preemption is off", "Local guarantee"])
        expect(causes.first).to_contain_text("east: Queues that cannot be preempted hold 30 vcores more")
        expect(causes.last).to_contain_text(
            "The ideal there is 100, and the ResourceManager alone settles at 50."
        )
        expect(causes.last).to_contain_text("Run fedq apply")
        expect(self.detail).not_to_contain_text("all that it wants")
        expect(self.page.locator("#summary")).to_contain_text("preemption is off for all of it")
        self.assert_accessible()
        causes.first.get_by_text("Who holds it").click()
        causes.first.get_by_role("button", name="root.dev").click()
        expect(self.detail).to_contain_text("Preemption is off for 80 of what it should give back.")
        expect(self.detail).to_contain_text("Nothing: it has all that it wants.")

    def test_heat_map_shortens_its_figures_to_fit(self) -> None:
        self.show(THREE_REGIONS, "view=heat-map")
        cells = self.row("root.search").locator(".cell")
        expect(cells).to_have_text(["▲ 78.71 TiB", "▲ 111.4 TiB", "▲ 2.21 TiB"])
        self.page.set_viewport_size({"width": 375, "height": 900})
        expect(cells).to_have_text(["▲ 79T", "▲ 111T", "▲ 2.2T"])
        expect(cells.last).to_be_in_viewport(ratio=1)

    def test_explains_in_shares_under_dominant_fairness(self) -> None:
        self.show(self.write({**two_teams(), "fairness": "dominant"}), "queue=root.prod")
        expect(self.detail).to_contain_text("Why its share is 50%")

    def test_explains_memory_for_a_resource_that_follows_it(self) -> None:
        scenario = {**json.loads(THREE_REGIONS.read_text(encoding="utf-8")), "fairness": "memory"}
        self.show(self.write(scenario), "queue=root.search&resource=vcores")
        expect(self.detail).to_contain_text("Why its ideal is 257.7 TiB")
        expect(self.detail).to_contain_text("The other resources follow memory")
        self.page.get_by_label("Resource").select_option("memory-mb")
        expect(self.detail).not_to_contain_text("The other resources follow memory")

    def test_an_explanation_lists_who_fills_a_limit_and_links_to_the_holder(self) -> None:
        team = {"name": "team", "guaranteed": "30%", "children": [{"name": "job", **load(0, 100)}]}
        queues = [team, {"name": "prod", "guaranteed": "70%", **load(0, 100)}]
        sub_cluster = {"id": "main", "capacity": {"vcores": 100}, "queues": queues}
        self.show(self.write({"subClusters": [sub_cluster]}), "queue=root.team.job")
        expect(self.detail.locator(".steps b")).to_have_text(["+30"])
        expect(self.detail).to_contain_text("Sub-cluster main is full at 100.")
        self.detail.get_by_text("Who holds most of it").click()
        expect(self.detail.locator(".stops .amounts li > *")).to_have_text(
            ["root.prod", "70", "root.team.job", "30"]
        )
        holder = self.detail.get_by_text("Its guarantee is enforced")
        expect(holder).to_have_text("Its guarantee is enforced only as part of the guarantee of root.team.")
        holder.get_by_role("button").click()
        expect(self.detail.get_by_role("heading", level=2)).to_have_text("root.team")

    def test_each_of_many_queues_has_its_own_explanation(self) -> None:
        queues = [{"name": f"q{wanted}", **load(0, wanted)} for wanted in range(1, 71)]
        self.show(
            self.write({"subClusters": [{"id": "main", "capacity": {"vcores": 5000}, "queues": queues}]})
        )
        # A report packs 32 queues together.
        for wanted in (1, 31, 32, 33, 64, 70):
            self.visit(self.home, f"queue=root.q{wanted}")
            expect(self.detail.locator(".explanation h3").first).to_have_text(f"Why its ideal is {wanted}")

    def test_names_like_markup_stay_text(self) -> None:
        self.show(self.write({**two_teams(SCRIPT, IMAGE, SITE), "name": SCRIPT}))
        expect(self.page.get_by_role("heading", level=1)).to_have_text(SCRIPT)
        expect(self.names).to_have_text(["root", SCRIPT, IMAGE])
        self.switch_to("Heat map")
        expect(self.page.get_by_role("columnheader").nth(1)).to_contain_text(SITE)
        for name in (SCRIPT, IMAGE):
            self.names.get_by_text(name).click()
            expect(self.detail.get_by_role("heading", level=2)).to_have_text(f"root.{name}")
            expect(self.detail).to_contain_text("Why its ideal is 100")
            expect(self.detail.locator("tbody th").first).to_have_text(SITE)
        self.switch_to("Sub-clusters")
        expect(self.card(SITE).get_by_role("heading")).to_have_text(SITE)
        expect(self.page.locator("script")).to_have_count(2)
        expect(self.page.locator("img")).to_have_count(0)

    def test_draws_only_what_is_in_sight_of_2000_queues(self) -> None:
        self.show(self.write(many_queues()), "view=heat-map")
        expect(self.page.locator("#row-count")).to_have_text("2,041 queues")
        self.page.get_by_role("treegrid").focus()
        self.press("End", "ArrowRight", "End")
        cursor = self.page.locator(".cursor")
        expect(cursor).to_have_attribute("title", re.compile("in site29: used 1, pending 49"))
        expect(cursor).to_be_in_viewport()
        expect(self.row("root.team39.job49")).to_be_in_viewport()
        self.assertLess(self.page.get_by_role("gridcell").count(), 1000)
        self.page.get_by_role("button", name="Collapse all").click()
        expect(self.names.last).to_have_text("team39")


class ReportViews(DashboardViews):
    def show(self, scenario: Path, place: str = "") -> None:
        self.open_report(scenario, place)

    def test_is_one_file_without_the_what_if(self) -> None:
        self.show(THREE_REGIONS, "view=what-if&queue=root.search")
        expect(self.detail).to_contain_text("Why its ideal is 257.7 TiB")
        expect(self.page.get_by_role("tab")).to_have_text(["Queues", "Heat map", "Sub-clusters"])
        self.assertEqual(self.requests, [self.home])
