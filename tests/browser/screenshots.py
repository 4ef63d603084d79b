"""Redraws the pictures in docs/images: `make screenshots`."""

from tests.browser.chromium import chromium
from tests.browser.workbench import Workbench
from tests.servers import ROOT, running_server

# Each picture's link and window size.
PICTURES = {
    "overview": ("?example=penguins", 1366, 690),
    "editor": ("?example=penguins&width=85", 1280, 720),
    "outliers": ("?example=process&tab=outliers", 1280, 720),
    "learn": ("?example=digits&tab=learn&learn.lesson=eigenfaces", 1280, 740),
    "kinds": ('?example=spectra&transform=["snv"]', 1280, 720),
    "groups": ("?example=penguins&tab=groups", 1280, 720),
}


def main():
    with running_server() as server, chromium() as browser:
        for name, (query, width, height) in PICTURES.items():
            page = browser.new_page(viewport={"width": width, "height": height})
            workbench = Workbench(page, server.url).open(query)
            if name == "editor":
                workbench.edit_figure("biplot")
            if name == "kinds":
                workbench.click("See before and after")
                page.evaluate("scrollTo(0, 0)")
            page.wait_for_timeout(1000)  # for the formulas to be typeset
            page.screenshot(path=ROOT / "docs" / "images" / f"{name}.png")


if __name__ == "__main__":
    main()
