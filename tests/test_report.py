"""The HTML report, as text and in a real browser."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread
from playwright.sync_api import sync_playwright
from support import IRIS_VALUES, factors, require, write_table

MARKUP = '<img src=x onerror="window.ran=1">'


@pytest.fixture(scope="module")
def browser():
    program = require(shutil.which("chromium") or shutil.which("chromium-browser"), "chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(cli, browser):
    def opened(*arguments, width=1200):
        cli("report", *arguments, "-o", "r.html")
        page, troubles = browser.new_page(viewport={"width": width, "height": 800}), []
        address = Path("r.html").absolute().as_uri()
        page.on("request", lambda request: request.url == address or troubles.append(request.url))
        page.on("console", lambda message: troubles.append(message.text))
        page.on("pageerror", troubles.append)
        page.goto(address)
        assert troubles == []
        return page

    return opened


def test_the_page_holds_every_part(cli):
    cli("report", "iris.csv", "--alpha", 0.01, "-o", "r.html")
    page = Path("r.html").read_text()
    parts = ["4.196675", "92.46%", "parallel analysis", "Scaled loadings", "T² limit", "16 rounds", "delimited text"]
    assert [part for part in parts if part not in page] == []
    assert "pcactl report iris.csv --alpha 0.01 -o r.html" in page
    assert re.findall(r"""(?:src|href)="(?!data:|#)|url\(|@import""", page) == []


@pytest.mark.parametrize("options", ["-k 1", "-k 4 --whiten", "--no-center", "--columns 1", "--model m.json"])
def test_other_fits_have_a_report_too(cli, options):
    cli("fit", "iris.csv", "--save", "m.json")
    cli("report", "iris.csv", *options.split(), "-o", "r.html")
    assert Path("r.html").read_text().count("data-row=") == 150


def test_pointing_at_a_score_shows_its_row(visit):
    page = visit("iris.csv")
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 6
    spot = page.locator("#spots circle").nth(118)
    spot.hover()
    assert page.get_by_role("tooltip").inner_text().splitlines()[:2] == ["row 119", "species: Iris-virginica"]
    # The overlay must lie on the very point that was drawn, in the third group's green.
    page.mouse.move(0, 0)
    assert page.get_by_role("tooltip").is_hidden()
    spot.screenshot(path="spot.png")
    pixels = imread("spot.png")
    red, green, _ = pixels[len(pixels) // 2, pixels.shape[1] // 2, :3]
    assert green > 0.5 > red


@pytest.mark.parametrize("width", [1200, 360])
def test_nothing_overflows_the_window(visit, width):
    write_table("a-file-with-a-long-name" * 3 + ".csv", factors(60, 8, 3), [f"{j}_long" * 9 for j in range(8)])
    page = visit("a-file-with-a-long-name" * 3 + ".csv", "-k", 6, width=width)
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_names_are_never_markup(visit):
    page = visit(write_table("t.csv", IRIS_VALUES, [MARKUP, *"bcd"], g=np.repeat([MARKUP, "</script>", "'"], 50)))
    page.locator("#spots circle").nth(41).hover()
    assert MARKUP in page.get_by_role("tooltip").inner_text()
    assert MARKUP in page.locator("dl").first.inner_text()
    assert page.evaluate("window.ran") is None


def test_print_leaves_out_what_only_a_screen_needs(visit):
    page = visit("iris.csv")
    page.emulate_media(media="print")
    assert page.locator("nav").is_hidden()
    assert page.locator("img").first.is_visible()
