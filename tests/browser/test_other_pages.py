"""What a page from elsewhere can do with the service, and the dashboard behind a proxy."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import page_case
from page_case import THREE_REGIONS
from playwright.sync_api import expect
from running_service import RunningService

# Chromium sends every name under localhost to loopback, as it would a name that was rebound.
OTHER_NAME = "other.localhost"


class OtherPages(page_case.PageCase):
    def start(self, *options: str) -> RunningService:
        self.service = RunningService("--scenario", THREE_REGIONS, *options)
        self.addCleanup(self.service.stop)
        return self.service

    def start_site(self) -> int:
        """It has an empty page, and under /fedq it is a proxy that puts the service's address in Host."""
        test = self

        class Handler(BaseHTTPRequestHandler):
            def answer(self) -> None:
                status, kind, body = 200, "text/html", b"<!doctype html><body>"
                if self.path.startswith("/fedq/"):
                    passed = {name: value for name, value in self.headers.items() if name != "Host"}
                    sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                    reply = test.service.request(self.command, self.path.removeprefix("/fedq"), sent, passed)
                    status, kind, body = reply.status, reply.headers["Content-Type"], reply.body
                self.send_response_only(status)
                self.send_header("Content-Type", kind)
                self.end_headers()
                self.wfile.write(body)

            do_GET = do_POST = answer

        server = self.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        self.addCleanup(server.shutdown)
        return server.server_port

    def test_a_rebound_name_reads_nothing(self) -> None:
        self.visit(f"http://{OTHER_NAME}:{self.start().port}/", "")
        expect(self.page.locator("body")).to_contain_text(f"--allow-host {OTHER_NAME}")
        self.assertEqual(self.page.evaluate("async () => (await fetch('/v1/scenario')).status"), 403)

    def test_another_page_can_neither_frame_it_nor_ask_a_what_if(self) -> None:
        service, site = self.start(), f"http://127.0.0.1:{self.start_site()}"
        # This tab is the other page's, so its faults are expected.
        other = self.context.new_page()
        other.goto(site)
        frame = """(src) => new Promise((loaded) => document.body.append(
            Object.assign(document.createElement("iframe"), {src, onload: () => loaded()})))"""
        for address in (
            f"{site}/control",
            *(service.url + target for target in ("/", "/v1/scenario", "/nothing")),
        ):
            other.evaluate(frame, address)
        shown = [one.evaluate("location.protocol") for one in other.frames[1:]]
        self.assertEqual(shown, ["http:", "chrome-error:", "chrome-error:", "chrome-error:"])

        post = "(url) => fetch(url, {method: 'POST', mode: 'no-cors'}).then(() => {}, () => {})"
        other.evaluate(post, f"{service.url}/v1/solve")
        self.assertIn(b'fedq_http_replies_total{code="403"} 1\n', service.request("GET", "/metrics").body)

    def test_the_dashboard_works_behind_a_proxy_once_that_is_allowed(self) -> None:
        proxy = f"{OTHER_NAME}:{self.start_site()}"

        def ask_through_it(*options: str) -> None:
            self.start(*options)
            self.page.goto("about:blank")
            self.visit(f"http://{proxy}/fedq/", "")
            expect(self.names).to_have_count(8)
            self.switch_to("What if")
            self.page.get_by_role("checkbox", name="us-east").check()
            self.press("Enter")

        ask_through_it()
        expect(self.page.locator("body")).to_contain_text(f"--allow-host {proxy},")
        ask_through_it(f"--allow-host={proxy}")
        expect(self.page.locator("#outcome h2")).to_have_text("If us-east is lost")
