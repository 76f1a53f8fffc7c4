"""`affela ui` on a free loopback port, and a headless Chromium that reaches nothing else."""

import shutil
import socket
from contextlib import contextmanager, suppress
from urllib.request import ProxyHandler, build_opener

from affela_assets_tests.platform.harness import until

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def answers(url):
    with suppress(OSError), build_opener(ProxyHandler({})).open(f"{url}/server_info", timeout=5):
        return True
    return False


@contextmanager
def running_ui(lab):
    """Yields its address."""
    port = free_port()
    with (
        (lab.folder.root / "ui.log").open("w") as log,
        lab.start("ui", "--port", port, stdout=log, stderr=log) as process,
    ):
        url = f"http://127.0.0.1:{port}"
        until(lambda: answers(url) or process.poll() is not None)
        yield url


@contextmanager
def browser_page(url):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page = browser.new_page(base_url=url, viewport={"width": 1500, "height": 1000})
        page.set_default_timeout(180_000)
        yield page
        browser.close()


def materialize(page, asset):
    """A backfill of all the partitions of an asset whose inputs are there."""
    page.goto(f"/assets/tiny/{asset}?view=partitions")
    page.get_by_role("button", name="Materialize").first.click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("button", name="All", exact=True).click()
    dialog.get_by_role("button", name="Launch backfill").click()
