"""Photograph the page for the manual. Needs the `test` extra, and chromium on the PATH."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from digitfuzz import analyze, load

ROOT = Path(__file__).parents[1]


def main() -> None:
    """File a 7 among the 1s, and look at the Overview."""
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        data, run = (
            shutil.copytree(ROOT / "data/writers", Path(folder, "writers")),
            Path(folder, "run"),
        )
        min(data.glob("writer-01/7/*")).rename(data / "writer-01/1/misfiled.png")
        analyze(load(data, pattern="{writer}/{label}/*")).save(run)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1100, "height": 680}, offline=True)
        page.goto((run / "report.html").as_uri())
        page.wait_for_selector(".next")
        page.wait_for_function("() => !document.querySelector('canvas[width=\"1\"]')")
        page.screenshot(path=ROOT / "figures/report.png")


if __name__ == "__main__":
    main()
