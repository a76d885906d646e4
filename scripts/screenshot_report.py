"""Photograph the report for the README. Needs the `test` extra, and chromium on the PATH."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from digitfuzz import analyze, load_sample

TARGET = Path(__file__).parents[1] / "figures" / "report.png"


def main() -> None:
    """Analyse the bundled sample, and open its most suspicious digit."""
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        analyze(load_sample()).save(run := Path(folder, "run"))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 900}, offline=True)
        page.goto((run / "report.html").as_uri())
        page.get_by_role("link", name="Start reviewing").click()
        page.mouse.move(0, 0)
        page.wait_for_function("() => !document.querySelector('canvas[width=\"1\"]')")
        page.screenshot(path=TARGET)


if __name__ == "__main__":
    main()
