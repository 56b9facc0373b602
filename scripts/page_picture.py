"""Take the README's picture of the server's page. It needs playwright, and chromium on the PATH.

python scripts/page_picture.py [--model M] [--text TEXT]
"""

import argparse
import shutil
import threading
from pathlib import Path

from playwright.sync_api import sync_playwright

from loraparse import Pipeline
from loraparse.server.app import create_app, listen, make_server, url_of

TEXT = "She doesn't like the rain that falls in April.\n\nLes enfants parlent du film qu'ils ont vu hier."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model")
    parser.add_argument("--text", default=TEXT)
    parser.add_argument("--output", type=Path, default=Path(__file__).parents[1] / "docs/images/page.png")
    given = parser.parse_args()
    server = make_server(create_app(Pipeline.load(given.model)))
    with listen(port=0) as listener, sync_playwright() as playwright:
        threading.Thread(target=server.run, args=([listener],), daemon=True).start()
        options = ["--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=options)
        page = browser.new_page(viewport={"width": 1150, "height": 600}, device_scale_factor=1.5)
        page.goto(url_of(listener))
        page.get_by_label("Text", exact=True).fill(given.text)
        page.get_by_role("button", name="Parse").click()
        page.get_by_role("link", name="Download").wait_for(timeout=300_000)
        page.mouse.move(0, 0)
        page.screenshot(path=given.output, full_page=True)


if __name__ == "__main__":
    main()
