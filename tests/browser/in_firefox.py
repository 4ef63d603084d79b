"""The main journey in Firefox: `make firefox`, with `ARGS=FILE.png` for a picture.

Playwright drives only its own build of Firefox, so this uses Selenium and the one that users get.
Without a display Firefox has no WebGL for the 3D plot, so a server needs `xvfb-run make firefox`.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.support.wait import WebDriverWait

from tests.browser.workbench import PIXEL, SETTLED
from tests.servers import running_server
from tests.studies import TABLE_B


def firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("pdfjs.disabled", True)
    driver = webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver")))
    driver.set_window_size(1400, 1000)
    return driver


def journey(driver, url, folder):
    def find(selector):
        assert driver.execute_script(f"return ({SETTLED})()") is None
        return driver.find_element("css selector", selector)

    def press(within, label):
        named = f".//button[.='{label}' or @aria-label='{label}' or @title='{label}']"
        find(within).find_element("xpath", named).click()

    driver.get(url)
    (folder / "b.csv").write_text(TABLE_B)
    find("#upload-input").send_keys(str(folder / "b.csv"))
    assert find("#finding").text.startswith("6 rows, 3 variables")
    assert len(driver.find_elements("css selector", ".js-plotly-plot")) == 5

    assert not driver.find_elements("css selector", ".no-webgl")

    biplot, mouse = find('[data-view="biplot"] .js-plotly-plot'), ActionBuilder(driver)
    for at, corner in enumerate([(0.2, -1.4), (1.9, -1.4), (1.9, 1.4), (0.2, 1.4), (0.2, -1.3)]):
        pixel = driver.execute_script(f"return ({PIXEL})(...arguments)", biplot, [*corner, "yaxis"])
        mouse.pointer_action.move_to_location(*map(round, pixel))
        if at == 0:
            mouse.pointer_action.pointer_down()
    mouse.pointer_action.pointer_up()
    mouse.perform()
    assert find("#selection strong").text.startswith("3 ")
    if sys.argv[1:]:
        driver.save_full_page_screenshot(sys.argv[1])

    press('[data-view="biplot"]', "Save")
    press("body", "Save PDF")
    WebDriverWait(driver, 30).until(
        lambda _: any(it.read_bytes().startswith(b"%PDF") for it in folder.glob("*.pdf"))
    )


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as scratch,
        running_server() as server,
        firefox(scratch) as browser,
    ):
        journey(browser, server.url, Path(scratch))
    print("The main journey works in Firefox.")
