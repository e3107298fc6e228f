"""Uses pages in headless Chromium, as a reader would, and keeps screenshots."""

import io
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import cairosvg
from harness import ROOT, built, execute, read_fasta, sheetgram, write_fasta
from matplotlib.image import imread
from selenium.webdriver import ActionChains, Chrome, ChromeOptions, ChromeService, Keys
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.wait import WebDriverWait

HOSTILE_ID = "</script><img/src=x/onerror=document.title=1>"
SHOTS = ROOT / "target/screenshots"
EXAMPLES = read_fasta(ROOT / "examples/proteins.fasta")
T = TypeVar("T")


def write_list(folder: Path) -> Path:
    pieces = {f"piece{at}": EXAMPLES["ubiquitin"][at % 30 : 76 - at % 17] for at in range(996)}
    proteins = {**EXAMPLES, HOSTILE_ID: EXAMPLES["protein-G"], **pieces, "gene": "ACGT" * 9}
    fasta = write_fasta(folder / "in.fasta", proteins)
    execute("sh", "-c", '! "$@"', "sh", built(), "predict", fasta, "--html", folder / "list.html")
    return folder / "list.html"


def record(name: str, pairs: list[tuple[int, int, int]]) -> str:
    """Strand n has five residues from 20n. Each pair has a shift, and the ladder that it leaves."""
    bridges = [
        {"i": 20 * one + rung + shift, "j": 20 * other + rung, "orientation": "parallel"}
        for one, other, shift in pairs
        for rung in range(5)
        if 0 <= rung + shift < 5
    ]
    used = sorted({strand for pair in pairs for strand in pair[:2]})
    strands = [[20 * strand, 20 * strand + 4] for strand in used]
    sequence = EXAMPLES["myoglobin"] * 5
    return json.dumps({"id": name, "sequence": sequence, "strands": strands, "bridges": bridges})


def write_judged(folder: Path) -> Path:
    """A barrel with a shifted and a wrong ladder, and a very wide sheet."""
    ring = [(1, 8, -1)] + [(strand, strand + 1, 1) for strand in range(1, 8)]
    wide = record("wide", [(strand, strand + 1, 0) for strand in range(1, 36)])
    found = [*ring[:-1], (7, 8, 2), (30, 31, 0), (2, 5, 0)]
    (folder / "found").write_text(record("barrel", found) + wide)
    (folder / "truth").write_text(record("barrel", ring) + wide)
    sheetgram("draw", folder / "found", "--truth", folder / "truth", "--html", folder / "true.html")
    return folder / "true.html"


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


class Reader:
    def __init__(self, browser: Chrome) -> None:
        self.browser = browser

    def find(self, selector: str) -> WebElement:
        return self.browser.find_element("css selector", selector)

    def each(self, selector: str, expression: str = "own.textContent") -> list[Any]:
        script = f"return [...document.querySelectorAll(arguments[0])].map((own) => {expression})"
        return list(self.browser.execute_script(script, selector))

    def boxes(self, selector: str) -> list[dict[str, float]]:
        return self.each(selector, "own.getBoundingClientRect().toJSON()")

    def wait(self, condition: Callable[[], T]) -> T:
        return WebDriverWait(self.browser, 60).until(lambda _: condition())

    def sees(self, name: str) -> None:
        self.wait(lambda: self.each("h2") == [name])

    def press(self, *keys: str) -> None:
        ActionChains(self.browser, duration=0).send_keys(*keys).perform()

    def point_at(self, box: dict[str, float]) -> str:
        """The tip for the middle of a box."""
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        event = {"type": "mouseMoved", "x": x, "y": y}
        self.browser.execute_cdp_cmd("Input.dispatchMouseEvent", event)
        return self.find("#tip").text

    def follow(self, link: str) -> None:
        self.browser.execute_script("location.hash = arguments[0]", link)

    def keep(self, name: str) -> None:
        self.browser.save_screenshot(SHOTS / f"{name}.png")


def residues(reader: Reader, _: Path) -> None:
    found = sheetgram("predict", ROOT / "examples/proteins.fasta", "--format", "jsonl").records()[0]
    i, j = found["bridges"][0]["i"], found["bridges"][0]["j"]
    partner = f"{found['sequence'][j - 1]}{j}"
    for picture in ["ladder", "sequence"]:
        assert f"{partner}: " in reader.point_at(reader.boxes(f'.{picture} [data-at="{i}"]')[0])
        assert reader.find(f'.sequence .partner[data-at="{j}"]').is_displayed()
    reader.keep("hover")
    while not reader.each(".sequence:focus"):
        reader.press(Keys.TAB)
    reader.press(Keys.DOWN)
    assert reader.find("#tip").text.startswith("Q41") and reader.each("h2") == ["ubiquitin"]
    reader.press(Keys.HOME, *[Keys.RIGHT] * (i - 1), Keys.ENTER)
    assert reader.find("#tip").text.startswith(partner)


def saving(reader: Reader, folder: Path) -> None:
    """Outside a browser, the arrows keep their colours and no loop is filled with black."""
    reader.find("[data-save=topology]").click()
    reader.wait((saved := folder / "ubiquitin-topology.svg").exists)
    sheetgram("predict", ROOT / "examples/proteins.fasta", "--svg", folder / "svg")
    for file in (saved, folder / "svg/1-ubiquitin-topology.svg"):
        magick = shutil.which("magick") or "convert-im6"
        execute(magick, f"msvg:{file}", f"PNG24:{file.with_suffix('.png')}")
        for picture in (io.BytesIO(cairosvg.svg2png(url=str(file))), file.with_suffix(".png")):
            pixels = imread(picture)[..., :3]
            assert (pixels.max(axis=2) < 0.1).mean() < 0.01, file
            assert (pixels.max(axis=2) - pixels.min(axis=2) > 0.2).mean() > 0.05, file


def links(reader: Reader, _: Path) -> None:
    reader.find('a[href="#3"]').click()
    reader.sees("myoglobin")
    assert "no sheet" in reader.find("main").text and not reader.each(".ladder")
    reader.press(Keys.DOWN)
    reader.sees(HOSTILE_ID)
    assert reader.browser.title == "β-sheets" and not reader.each("img")
    own_link = reader.each("main a", "own.hash")[0]
    for link, name in [("piece7", "piece7"), (own_link, HOSTILE_ID), ("2", "protein-G")]:
        reader.follow(link)
        reader.sees(name)
    for link, message in [("nobody", "no protein"), ("1001", "no protein"), ("gene", "DNA")]:
        reader.follow(link)
        reader.browser.refresh()
        assert message in reader.find("main").text and not reader.each("main svg")
    assert reader.each("#failures summary") == ["Failed: gene"]


def sorting_and_filtering(reader: Reader, _: Path) -> None:
    for is_descending in [True, False]:
        reader.each("nav", "own.scrollTop = 5000")
        reader.find("th:nth-child(3)").click()
        lengths = [int(text) for text in reader.each("td:nth-child(3)")]
        assert len(lengths) == 1000 and lengths == sorted(lengths, reverse=is_descending)
        assert reader.each("nav", "own.scrollTop") == [0]
    reader.find("input").send_keys("PIECE995")
    assert reader.each("tbody tr:not([hidden]) a") == ["piece995"]
    reader.sees("piece995")
    reader.find("input").send_keys("x")
    assert reader.find("main").text == "No protein matches."
    reader.browser.refresh()
    reader.sees("piece995")


def verdicts(reader: Reader, _: Path) -> None:
    reader.keep("verdicts")
    for picture in (".topology", ".ladder"):
        width = "parseFloat(getComputedStyle(own).strokeWidth)"
        right, shifted, wrong = (
            reader.each(f"{picture} .bridge.{verdict}", width)[0]
            for verdict in ("right", "shifted", "wrong")
        )
        assert min(shifted, wrong) > right and "shifted register" in reader.find(picture).text
    crossings = """[...own.parentNode.querySelectorAll(".bridge")].some((other) => other !== own &&
        [...Array(21).keys()].some((step) =>
            other.isPointInStroke(own.getPointAtLength(own.getTotalLength() * step / 20))))"""
    assert not any(reader.each(".topology .bridge, .true-topology .bridge", crossings))


def zooming(reader: Reader, _: Path) -> None:
    cell = '.map .bridge[x="81"][y="100"]'
    reader.each(cell, "own.scrollIntoView({block: 'center'})")
    assert "82 with " in reader.point_at(small := reader.boxes(cell)[0])
    at = {"x": small["x"], "y": small["y"], "deltaX": 0, "deltaY": -50, "modifiers": 2}
    for _turn in range(6):
        reader.browser.execute_cdp_cmd("Input.dispatchMouseEvent", {"type": "mouseWheel", **at})
    reader.wait(lambda: reader.boxes(cell)[0]["width"] > 15)
    box = reader.boxes(cell)[0]
    assert reader.point_at(box).endswith("101\nbridge, parallel, right")
    assert reader.point_at(box | {"x": box["x"] + box["width"]}).endswith("101\nno bridge")
    reader.keep("zoom")
    reader.find(".map").send_keys(Keys.LEFT, *[Keys.RIGHT] * 19, *[Keys.UP] * 19)
    assert reader.find("#tip").text.endswith("101\nbridge, parallel, right")
    assert reader.each(".cursor", "own.getAttribute('transform')") == ["translate(100 81)"]
    reader.find('[data-zoom="0"]').click()
    assert reader.boxes(cell)[0]["width"] < 3


def fitting(reader: Reader, _: Path) -> None:
    reader.follow("wide")
    reader.sees("wide")
    for media in ("print", "screen"):
        reader.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": media})
        [edge] = reader.each("body", "own.clientWidth")
        assert max(box["right"] for box in reader.boxes("main svg")) <= edge
    reader.keep("wide")


def main() -> None:
    SHOTS.mkdir(parents=True, exist_ok=True)
    pages: list[tuple[Callable[[Path], Path], list[Callable[[Reader, Path], None]]]] = [
        (write_list, [residues, saving, links, sorting_and_filtering]),
        (write_judged, [verdicts, zooming, fitting]),
    ]
    with tempfile.TemporaryDirectory() as name, start_browser(Path(name)) as browser:
        for write, checks in pages:
            browser.get(write(Path(name)).as_uri())
            for check in checks:
                check(Reader(browser), Path(name))
            assert not (log := browser.execute("getLog", {"type": "browser"})["value"]), log


if __name__ == "__main__":
    main()
