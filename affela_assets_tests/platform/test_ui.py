"""The Dagster UI in a real browser, with the real daemon."""

import pytest
from playwright.sync_api import expect

from affela_assets_tests.platform.browser import CHROMIUM, browser_page, materialize, running_ui
from affela_assets_tests.platform.harness import until

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")
expect.set_options(timeout=120_000)


def test_from_the_graph_to_sql(done):
    done.path.with_name("broken.yaml").write_text("dimensons: [2]")
    for receipt in done.folder.partitions.glob("tiny/samples/*.json"):
        receipt.unlink()

    def launched(asset):
        return done.sql(f"FROM lineage WHERE asset = '{asset}' AND dagster_run IS NOT NULL")

    with running_ui(done) as url, browser_page(url) as page:
        page.goto("/asset-groups")
        for study in ("demo", "tiny", "broken"):
            expect(page.get_by_text(study, exact=True).first).to_be_visible()

        materialize(page, "samples", "Launch backfill")
        until(lambda: len(launched("samples")) == 2)
        assert done.sql("SELECT count(*) FROM samples") == [(240,)]
        page.goto("/assets/tiny/samples?view=checks")
        expect(page.get_by_text("0 points outside their box").first).to_be_visible()

        for receipt in done.folder.partitions.glob("tiny/figures/*.json"):
            receipt.unlink()
        materialize(page, "figures", "Launch 1 run", all_but=3)
        [(_, figure, *_)] = until(lambda: launched("figures"))
        page.goto(f"/assets/tiny/figures?view=partitions&partition={figure}")
        page.get_by_role("row", name="figure 1").get_by_text("Show Markdown").click()
        picture = page.get_by_role("img", name="figure", exact=True)
        expect(picture).to_be_visible()
        assert picture.evaluate("image => image.naturalWidth") > 500
