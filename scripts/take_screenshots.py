"""Takes the manual's pictures of the demo's report: .venv/bin/python -m scripts.take_screenshots"""

import tempfile
from pathlib import Path

from tests.support.browsers import launched
from tests.support.process import run_differ

IMAGES = Path(__file__).parents[1] / "docs" / "images"

with tempfile.TemporaryDirectory() as folder, launched("chromium") as browser:
    report = Path(folder, "report.html")
    run_differ("demo", "--format", "html", "--output", report, cwd=folder)
    page = browser.new_page(viewport={"width": 960, "height": 590})
    page.goto(report.as_uri())
    page.screenshot(path=IMAGES / "report.png")
    page.goto(f"{report.as_uri()}#file=include/kiln/image.h")
    page.locator("#picture").screenshot(path=IMAGES / "picture.png")
