"""The dashboard while its sources change, fail and come back."""

import page_case
from fleets import load, two_teams
from page_case import THREE_REGIONS
from playwright.sync_api import expect
from replayed_rm import ReplayedRm


class Live(page_case.PageCase):
    def replay(self, recording: str) -> ReplayedRm:
        rm = ReplayedRm(recording)
        self.addCleanup(rm.close)
        return rm

    def test_new_load_appears_and_the_user_keeps_their_place(self) -> None:
        fleet = two_teams()
        self.serve("--scenario", self.write(fleet), "--interval=100ms")
        self.row("root.prod").click()
        expect(self.detail).to_contain_text("Why its ideal is 100")
        fleet["subClusters"][0]["queues"][0].update(load(20, 10))
        self.write(fleet)
        expect(self.row("root.prod")).to_contain_text("Short 10")
        expect(self.detail).to_contain_text("Why its ideal is 30")
        self.press("ArrowDown", "Enter")
        expect(self.detail.get_by_role("heading", level=2)).to_have_text("root.dev")

    def test_short_is_one_figure_in_the_table_the_card_the_panel_and_the_metric(self) -> None:
        """The queue lacks 40 of its 50 vcores, but the one GPU that it is owed starts only 10 of them."""

        def amounts(containers: int) -> dict[str, int]:
            return {"memory-mb": 100 * containers, "vcores": 10 * containers, "gpu": containers}

        queues = [
            {"name": "a", "guaranteed": "50%", "used": amounts(1), "pending": amounts(9)},
            {"name": "b", "guaranteed": "50%", "used": amounts(3)},
        ]
        capacity = {"memory-mb": 1000, "vcores": 100, "gpu": 4}
        for fairness, resource, short, text in (
            ("each", "vcores", 10, "10"),
            ("dominant", "vcores", 10, "10"),
            ("memory", "memory-mb", 400, "400 MiB"),
            ("memory", "vcores", 0, ""),
        ):
            with self.subTest(fairness, resource=resource):
                site = {"id": "main", "capacity": capacity, "queues": queues}
                file = self.write({"fairness": fairness, "subClusters": [site]})
                self.page.goto("about:blank")
                self.requests.clear()
                service = self.serve("--scenario", file, place=f"queue=root.a&resource={resource}")
                badge = self.row("root.a").locator(".badge")
                card = self.page.locator(".tile").filter(has_text="Short of guarantee")
                expect(badge).to_have_text(f"▼ Short {text}" if short else "▽ Waiting 90")
                expect(card).to_contain_text(f"1 queueby {text} in all" if short else "0 queues")
                expect(self.detail).to_contain_text(f"It is short of {text}" if short else "It waits for 90")
                series = f'fedq_queue_short{{queue="root.a",resource="{resource}",leaf="true"}} '
                lines = service.request("GET", "/metrics").body.decode().splitlines()
                values = [float(line.removeprefix(series)) for line in lines if line.startswith(series)]
                self.assertEqual(values, [short] if short else [])

    def test_a_stale_sub_cluster_is_marked_in_words_until_it_recovers(self) -> None:
        east, west = self.replay("east"), self.replay("west")
        times = ["--interval=100ms", "--longest-backoff=100ms", "--stale-after=1m"]
        self.serve(f"--rm=east={east.url}", f"--rm=west={west.url}", *times, place="view=sub-clusters")
        for site in ("east", "west"):
            expect(self.card(site)).to_contain_text("Fresh")
        expect(self.card("east")).to_contain_text("AM launch delay")

        west.fails = True
        expect(self.notices).to_contain_text("Stale data: west.")
        expect(self.page.get_by_role("article").first.locator(".card-head")).to_have_text("west! Stale")
        expect(self.card("west").locator("p.error")).to_contain_text("500")
        self.assert_accessible()
        self.switch_to("Heat map")
        expect(self.page.get_by_role("columnheader").filter(has_text="Stale")).to_contain_text("west")

        west.fails = False
        expect(self.page.locator("#summary")).to_contain_text("2 of 2 fresh")
        expect(self.page.get_by_text("Stale").filter(visible=True)).to_have_count(0)

    def test_says_so_when_every_sub_cluster_is_down(self) -> None:
        east = self.replay("east")
        east.fails = True
        self.serve(f"--rm=east={east.url}", "--interval=50ms", "--stale-after=50ms", "--down-after=100ms")
        expect(self.page.locator("#placeholder")).to_contain_text("no solution")
        self.switch_to("Sub-clusters")
        expect(self.card("east")).to_contain_text("Down")
        expect(self.notices).to_contain_text("Down: east.")

    def test_figures_are_called_stale_while_the_service_is_away(self) -> None:
        service = self.serve("--scenario", THREE_REGIONS)
        expect(self.row("root.search")).to_be_visible()
        self.context.set_offline(True)
        expect(self.notices).to_contain_text("The service does not answer.")
        self.context.set_offline(False)
        expect(self.notices).to_have_text("")

        service.stop()
        expect(self.notices).to_contain_text("Everything here is stale")
        expect(self.page.locator("#summary")).not_to_contain_text("fresh")
        expect(self.row("root.search")).to_be_visible()

    def test_asks_for_the_token_and_keeps_it_out_of_addresses(self) -> None:
        token = "a-token-for-this-test-0123456789"
        file = self.folder / "token"
        file.write_text(token + "\n", encoding="utf-8")
        file.chmod(0o600)
        self.serve("--scenario", THREE_REGIONS, "--token-file", file, place="queue=root.search")
        field = self.page.get_by_label("Token", exact=True)
        expect(field).to_be_focused()
        field.fill("wrong")
        self.press("Enter")
        expect(self.page.get_by_role("dialog")).to_contain_text("refused that token")
        expect(self.names).to_have_count(0)
        field.fill(token)
        self.press("Enter")
        expect(self.detail).to_contain_text("Why its ideal is")
        self.page.reload()
        expect(self.detail).to_contain_text("Why its ideal is")
        self.assertNotIn(token, " ".join([self.page.url, *self.requests]))
