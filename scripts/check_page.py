"""Uses a page of 1,000 proteins in headless Chromium, as a reader would, and keeps screenshots."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar
from xml.etree import ElementTree

from harness import ROOT, read_fasta, sheetgram, write_fasta
from selenium.webdriver import ActionChains, Chrome, ChromeOptions, ChromeService, Keys
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.wait import WebDriverWait

HOSTILE_ID = "</script><img/src=x/onerror=document.title=1>"
SHOTS = ROOT / "target/screenshots"
T = TypeVar("T")


def write_page(folder: Path) -> Path:
    examples = read_fasta(ROOT / "examples/proteins.fasta")
    pieces = {f"piece{at}": examples["ubiquitin"][at % 30 : 76 - at % 17] for at in range(996)}
    proteins = {**examples, HOSTILE_ID: examples["protein-G"], **pieces}
    sheetgram("predict", write_fasta(folder / "in.fasta", proteins), "--html", folder / "page.html")
    return folder / "page.html"


def start_browser(downloads: Path) -> Chrome:
    options = ChromeOptions()
    options.binary_location = shutil.which("chromium") or sys.exit("chromium is not on the PATH")
    flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync"]
    flags += ["disable-background-networking", "disable-component-update", "window-size=1500,1000"]
    for flag in flags + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    driver = shutil.which("chromedriver") or sys.exit("chromedriver is not on the PATH")
    return Chrome(options, ChromeService(driver))


def check(browser: Chrome, folder: Path) -> None:
    def find(selector: str) -> WebElement:
        return browser.find_element("css selector", selector)

    def texts(selector: str) -> list[str]:
        script = "return [...document.querySelectorAll(arguments[0])].map((own) => own.textContent)"
        return list(browser.execute_script(script, selector))

    def wait(condition: Callable[[], T]) -> T:
        return WebDriverWait(browser, 60).until(lambda _: condition())

    record = sheetgram("predict", ROOT / "examples/proteins.fasta", "--format", "jsonl").records()[
        0
    ]
    i, j = record["bridges"][0]["i"], record["bridges"][0]["j"]
    for picture in ["ladder", "sequence"]:
        ActionChains(browser).move_to_element(find(f'.{picture} [data-at="{i}"]')).perform()
        assert f"{record['sequence'][j - 1]}{j}: " in find("#tip").text
        assert find(f'.sequence .partner[data-at="{j}"]').is_displayed()
    browser.save_screenshot(SHOTS / "hover.png")

    find("[data-save=topology]").click()
    wait((folder / "ubiquitin-topology.svg").exists)
    assert ElementTree.parse(folder / "ubiquitin-topology.svg").find(".//{*}style") is not None

    find('a[href="#3"]').click()
    wait(lambda: texts("h2") == ["myoglobin"])
    assert "no sheet" in find("main").text and not texts(".ladder")
    browser.save_screenshot(SHOTS / "no-sheet.png")
    ActionChains(browser).send_keys(Keys.DOWN).perform()
    wait(lambda: texts("h2") == [HOSTILE_ID])
    assert browser.title == "β-sheets" and not texts("img")

    for is_descending in [True, False]:
        find("th:nth-child(3)").click()
        lengths = [int(text) for text in texts("td:nth-child(3)")]
        assert len(lengths) == 1000 and lengths == sorted(lengths, reverse=is_descending)
    browser.save_screenshot(SHOTS / "sorted.png")
    find("input").send_keys("PIECE995")
    assert texts("tbody tr:not([hidden]) a") == ["piece995"]
    find("tbody tr:not([hidden])").click()
    wait(lambda: texts("h2") == ["piece995"])
    browser.refresh()
    wait(lambda: texts("h2") == ["piece995"])
    assert not (messages := browser.execute("getLog", {"type": "browser"})["value"]), messages


def main() -> None:
    SHOTS.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as name, start_browser(Path(name)) as browser:
        browser.get(write_page(Path(name)).as_uri())
        check(browser, Path(name))


if __name__ == "__main__":
    main()
