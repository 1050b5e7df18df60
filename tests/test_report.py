"""The HTML report, as text and in real browsers."""

import gc
import hashlib
import html
import re
import shutil
import socket
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette
from matplotlib.image import imread
from playwright.sync_api import expect, sync_playwright
from sklearn.decomposition import PCA
from support import IRIS, IRIS_NAMES, IRIS_VALUES, factors, numbers, records, require, shell, write_table

import pca_cli
from pca_cli.views.report.rewording import Rewording

THEIRS = PCA().fit(IRIS_VALUES)
SCORES = THEIRS.transform(IRIS_VALUES)
MARKUP = '<img src=x onerror="window.ran=1">'
# Where Bokeh's own scales put these values, in the window.
PLACES = """([name, values]) => {
    const figure = document.getElementById(`${name}-figure`);
    const view = Bokeh.index.roots.find(root => root.frame && figure.contains(root.el));
    const corner = view.el.getBoundingClientRect(), {x_scale, y_scale} = view.frame;
    return values.map(([x, y]) => [corner.left + x_scale.compute(x), corner.top + y_scale.compute(y)]);
}"""


def words(page):
    """What a reader sees."""
    page = re.sub(r"<(script|style)\b.*?</\1>", "", page, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", page)).split())


@pytest.fixture
def read(cli):
    def text(*arguments):
        cli("report", *arguments, "-o", "r.html")
        return words(Path("r.html").read_text("utf-8"))

    return text


def test_the_page_opens_with_its_findings(cli, read):
    text, flagged = read("iris.csv", "--standardize"), cli.json("outliers", "iris.csv", "--standardize")["flagged"]
    findings = text[: text.index("The rows Each point")]
    assert "2 components hold 95.8% of the variance of 4 features: PC1 72.8%, PC2 23.0%." in findings
    assert "PC1 rises with petal_length, petal_width and sepal_length; it falls with sepal_width." in findings
    assert re.search("species goes with PC1, .* 93% .* Iris-virginica is highest and Iris-setosa lowest", findings)
    assert f"{len(flagged)} of 150 rows are over a limit" in findings
    assert all(re.search(f" {term} [A-Z][a-z]+ [a-z]+", text) for term in ("T²", "Q", "sd", "σ", "λ", "α"))


def test_kept_and_recommended_are_told_apart(cli, read):
    table = write_table("t.csv", factors(200, 12, 4))
    assert "This report keeps 2, the usual number for a picture. The data supports 4, with" in read(table)
    assert re.search("keeps 5, as its author chose. The data supports 4, .* PC5 may show little", read(table, "-k", 5))


def test_a_view_never_changes_the_fit(read):
    plain, turned = (read("iris.csv", *view) for view in ([], ["--pcs", "2,3"]))
    assert plain.replace("iris.csv -o", "iris.csv --pcs 2,3 -o") == turned


@pytest.mark.parametrize(
    "options",
    [
        "-k 1",
        "-k 4 --whiten",
        "--no-center",
        "--columns 1",
        "--rotate promax",
        "--robust",
        "--no-robust",
        "--categorical species",
        "--supplementary species,1",
        "--exclude-rows 1-5 --normalize total --label 2",
    ],
)
def test_no_fit_sends_the_reader_to_an_option(read, options):
    text = read("iris.csv", *options.split())
    text, command = text.split("pcactl report")
    assert re.findall(r"--\w+|\B-k\b", text) == []
    assert set(options.split()) <= set(command.split())


def test_long_tables_send_the_reader_to_no_option_either(read):
    x = factors(400, 60, 3) * ([1000] + [1] * 59)
    x[0, 0] = np.nan
    text = read(write_table("t.csv", x, g=[f"g{i % 20}" for i in range(400)]))
    assert "Left out 1 row with missing cells, in x1 (1). " in text
    assert "40 more are in the saved table." in text
    assert "--" not in text


@pytest.mark.parametrize(
    ("note", "for_reader"),
    [
        ("Carried: year. To fit it, use --columns.", "Carried: year."),
        ("Totals vary. If these are counts, PC1 shows that: use --normalize total.", "Totals vary."),
        ("These are the worst 20; see `pcactl outliers`.", "These are the worst 20."),
        ("--exclude-rows kept 2 rows out.", "The author's “exclude-rows” setting kept 2 rows out."),
        ('"a--b" and /home/me/t.csv differ.', '"a--b" and t.csv differ.'),
    ],
)
def test_notes_are_reworded(note, for_reader):
    assert Rewording({"/home/me/t.csv": "t.csv"})(note) == for_reader


def test_under_a_model_it_names_this_file_and_no_folder(cli, read, tmp_path):
    folder = tmp_path / "secret project"
    folder.mkdir()
    model, data = folder / "m.json", write_table(str(folder / "new.csv"), IRIS_VALUES[:9], IRIS_NAMES[:4])
    cli("fit", shutil.copy(IRIS, folder), "--save", model)
    text = read(data, "--model", model)
    assert "new.csv: 9 rows of 4 features. They are scored by the saved model m.json, which was fitted on 150" in text
    assert all(hashlib.sha256(Path(path).read_bytes()).hexdigest() in text for path in (data, model))
    for page in (Path("r.html").read_text("utf-8"), pca_cli.report([data, data]), pca_cli.report(model=model)):
        assert "secret" not in page
        assert tmp_path.name not in page


def test_a_pipe_an_array_and_a_matrix_have_reports_too(read):
    checksum = hashlib.sha256(IRIS_VALUES.tobytes()).hexdigest()
    shell(f"cat {IRIS} | pcactl report -o r.html")
    assert checksum in Path("r.html").read_text("utf-8")
    assert f"SHA-256 of its numbers: {checksum}" in words(pca_cli.report(IRIS_VALUES))
    text = read(write_table("c.csv", np.corrcoef(IRIS_VALUES.T)), "--matrix", "--sample-size", 150)
    assert "There are no rows to show" in text
    assert "2.910818" in text


def test_ten_thousand_rows_take_under_6_mb(cli):
    columns = {"who": [f"a participant called {i}" for i in range(10_000)], "g": ["a", "b"] * 5000}
    cli("report", write_table("t.csv", factors(10_000, 50, 5).round(3), **columns), "-k", 40, "-o", "r.html")
    assert Path("r.html").stat().st_size < 6e6


@pytest.fixture(scope="module")
def browser():
    program = require(shutil.which("chromium") or shutil.which("chromium-browser"), "chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-3d-apis"])


@pytest.fixture
def visit(cli, browser, request):
    """Open a report. It must log nothing and fetch nothing, to the end of the test."""
    troubles = []

    def opened(*arguments, width=1200, scripts=True, touch=False):
        cli("report", *arguments, "-o", "r.html")
        page = browser.new_page(viewport={"width": width, "height": 900}, java_script_enabled=scripts, has_touch=touch)
        request.addfinalizer(page.close)
        address = Path("r.html").absolute().as_uri()
        page.on(
            "request", lambda asked: asked.url.startswith((address, "data:", "blob:")) or troubles.append(asked.url)
        )
        page.on("console", lambda message: troubles.append(message.text))
        page.on("pageerror", troubles.append)
        page.goto(address)
        if scripts:
            expect(page.locator(".explorer:not([data-drawn])")).to_have_count(0, timeout=30_000)
        return page

    yield opened
    assert troubles == []


def places(page, values, figure="scores"):
    page.locator(f"#{figure}-figure .stage").evaluate("stage => stage.scrollIntoView({block: 'center'})")
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return np.array(page.evaluate(PLACES, [figure, np.asarray(values).tolist()]))


def answer(page, place):
    page.mouse.move(*np.rint(place).tolist())
    return page.get_by_role("tooltip").inner_text()


def saved(page, name):
    with page.expect_download() as download:
        page.get_by_role("button", name=name).click()
    download.value.save_as(download.value.suggested_filename)
    return Path(download.value.suggested_filename)


def ranges(page):
    return np.array(page.evaluate("explorers.scores.drawing.ranges"))


def test_the_reader_chooses_axes_and_colours_and_saves_what_is_seen(visit):
    page = visit("iris.csv")
    (place,) = places(page, SCORES[[118], :2])
    assert answer(page, place).splitlines()[:3] == ["row 119", "species: Iris-virginica", "PC1: 3.7947"]
    page.mouse.move(0, 0)
    page.screenshot(path="seen.png")
    red, green, _ = imread("seen.png")[int(place[1]), int(place[0]), :3]
    assert green > 0.5 > red  # the point that answers is the one that is drawn there, in the third group's green
    figure = page.locator("#scores-figure")
    figure.get_by_label(re.compile("^Up")).select_option(label="PC4 (0.52%)")
    figure.get_by_label("Equal units").uncheck()
    figure.get_by_label("Colour by").select_option(label="Q")
    expect(figure).to_have_attribute("data-drawn", "PC1 (92.46%) | PC4 (0.52%)")
    page.evaluate("explorers.scores.busy")
    assert f"PC4: {SCORES[118, 3]:.5g}" in answer(page, places(page, SCORES[[118]][:, [0, 3]])[0]).splitlines()
    figure.get_by_label("Colour by").select_option(label="species")
    texts = [text.text for text in ElementTree.parse(saved(page, "Save SVG: the scores")).iterfind(".//{*}text")]
    assert {"PC4 (0.52%)", "Iris-setosa"} <= set(texts)
    for name in ("Save PNG: the outliers", "Save PNG: The loadings on PC1"):
        assert 0.01 < (imread(saved(page, name))[..., :3].min(axis=2) < 0.7).mean() < 0.5


@pytest.mark.parametrize("rows", [6000, 100_000])
def test_every_outer_point_answers_with_its_own_name(visit, rows):
    x = factors(rows, 4, 2).round(4)
    scores = PCA(2).fit_transform(x)
    page = visit(write_table("t.csv", x, who=[f"n{i}" for i in range(rows)]))
    outermost = np.argsort(-(scores**2 / scores.var(axis=0)).sum(axis=1))[:20]
    for row, place in zip(outermost, places(page, scores[outermost]), strict=True):
        assert re.search(rf"\bn{row}\b", answer(page, place))
    assert page.evaluate("explorers.scores.drawing.drawn.length") < 15_000
    # One from the thick of the cloud, where it may be covered until zoomed in on.
    inner = int(np.hypot(*scores.T).argmin())
    page.get_by_label("Find a row").fill(f"n{inner}")
    for _ in range(10):
        page.get_by_label("Zoom in on the scores").click()
    assert answer(page, places(page, scores[[inner]])[0]).startswith(f"n{inner} (row {inner + 1})")


def test_it_works_by_keyboard(visit):
    page = visit(write_table("t.csv", IRIS_VALUES, who=["Šebrle", *(f"n{i}" for i in range(2, 151))]))
    details, home = page.locator("#scores-figure .details"), ranges(page)
    page.get_by_label("Find a row").focus()
    page.keyboard.type("sebr")
    expect(details).to_contain_text("Šebrle (row 1)")
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    page.keyboard.press("+")
    assert ranges(page).mean(axis=1) == pytest.approx(SCORES[0, :2])
    assert np.ptp(ranges(page), axis=1) == pytest.approx(np.ptp(home, axis=1) / 1.6)
    page.keyboard.press("ArrowRight")
    assert ranges(page)[0].mean() > SCORES[0, 0] + 0.1
    for key in ("0", "Escape", "n"):
        page.keyboard.press(key)
    assert ranges(page) == pytest.approx(home)
    expect(details).to_contain_text("n119 (row 119)")


def test_the_pointer_drags_and_after_a_click_zooms(visit):
    page = visit("iris.csv")
    home, (place,) = ranges(page), places(page, [(0, 0)])
    page.mouse.move(*place)
    page.mouse.down()
    page.mouse.move(place[0] + 100, place[1], steps=4)
    page.mouse.up()
    moved = ranges(page)
    assert moved[0, 0] < home[0, 0] - 1
    page.mouse.wheel(0, -200)
    page.wait_for_timeout(300)
    assert np.ptp(ranges(page)[0]) < 0.9 * np.ptp(moved[0])


def test_a_finger_scrolls_the_page_until_it_taps_a_point(visit):
    page = visit("iris.csv", width=360, touch=True)
    fingers, (place,) = page.context.new_cdp_session(page), places(page, SCORES[[118], :2])
    home, top = ranges(page), page.evaluate("scrollY")

    def swipe():
        for step, kind in enumerate(["touchStart", *["touchMove"] * 5, "touchEnd"]):
            touches = [] if kind == "touchEnd" else [{"x": 200, "y": place[1] - 12 * min(step, 4)}]
            fingers.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
            page.wait_for_timeout(200 if step > 3 else 20)  # a finger that lifts while it moves would fling the page

    swipe()
    assert page.evaluate("scrollY") > top
    assert ranges(page) == pytest.approx(home)
    page.touchscreen.tap(*places(page, SCORES[[118], :2])[0])
    expect(page.locator("#scores-figure .details")).to_contain_text("row 119")
    swipe()
    assert ranges(page)[1, 0] < home[1, 0]


def test_whole_tables_can_be_saved(cli, visit):
    x = factors(500, 60, 3)
    x[6, 2] = np.nan
    page = visit(write_table("t.csv", x, who=[f"n{i}" for i in range(500)]), "-k", 3)
    theirs, whole = PCA(svd_solver="full").fit(np.delete(x, 6, 0)), np.arange(500) != 6
    text = saved(page, "Save all scores").read_text()
    assert [row["who"] for row in records(text)] == [f"n{i}" for i in range(500)]
    assert numbers(text)[whole] == pytest.approx(theirs.transform(x[whole])[:, :6], abs=1e-9)
    assert np.isnan(numbers(text)[6]).all()
    variances = theirs.explained_variance_ * 498 / 499
    loadings = numbers(saved(page, "Save all loadings").read_text())
    assert loadings == pytest.approx(theirs.components_[:6].T * variances[:6] ** 0.5, abs=1e-9)
    assert numbers(saved(page, "Save all variances").read_text(), ["eigenvalue"])[:, 0] == pytest.approx(variances)
    flagged = records(saved(page, "Save all flagged rows").read_text())
    expected = {row["name"]: row["t2"] for row in cli.json("outliers", "t.csv", "-k", 3)["flagged"]}
    assert {row["name"]: float(row["T2"]) for row in flagged} == pytest.approx(expected)
    assert len(flagged) > 20
    page.get_by_label("Find a row").fill("n6")
    expect(page.locator("#scores-figure .details")).to_contain_text("could not be scored")


def test_names_are_never_markup_mathematics_or_formulas(visit):
    groups = [MARKUP, "</script><!--", "$$x^2$$"]
    who = ['=HYPERLINK("x"),', *(f"$${i}$$" for i in range(2, 151))]
    table = write_table(
        "t.csv", IRIS_VALUES, [MARKUP, "@SUM(1)", "$$c$$", "d"], who=who, **{"$$g$$": np.repeat(groups, 50)}
    )
    page = visit(table, "--title", MARKUP, "--centroids", "--annotate", "who")
    assert MARKUP in answer(page, places(page, SCORES[[41], :2])[0])
    assert page.locator("h1").inner_text() == MARKUP
    assert page.locator("#scores-figure .key button").count() == 3
    texts = [text.text for text in ElementTree.parse(saved(page, "Save SVG: the scores")).iterfind(".//{*}text")]
    assert {"$$g$$", "$$x^2$$", "$$119$$"} <= set(texts)
    assert records(saved(page, "Save all scores").read_text())[0]["who"] == f"'{who[0]}"
    assert records(saved(page, "Save all loadings").read_text())[1]["feature"] == "'@SUM(1)"
    assert page.evaluate("window.ran") is None


def test_the_page_s_ellipses_are_those_of_plot(visit):
    page = visit("iris.csv", "--ellipses")
    outlines = page.evaluate("explorers.scores.view.outlines.map(({x, y}) => [x, y])")
    for outline, patch in zip(outlines, pca_cli.plot("scores", IRIS, ellipses=True).axes[0].patches, strict=True):
        assert np.ptp(outline, axis=1) == pytest.approx(np.ptp(patch.get_xy(), axis=0), rel=2e-3)


@pytest.mark.parametrize("scripts", [True, False])
def test_a_phone_needs_no_sideways_scrolling_and_no_script(visit, scripts):
    name = write_table("a-file-with-a-long-name" * 3 + ".csv", factors(60, 8, 3), [f"{j}_long" * 9 for j in range(8)])
    page = visit(name, "-k", 6, width=360, scripts=scripts)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    scales = page.locator("img:visible").evaluate_all("all => all.map(image => image.width / image.naturalWidth)")
    assert len(scales) == (8 if scripts else 11)
    assert min(scales) >= 1  # so that its text is as large as it was drawn
    assert page.locator("table:visible").count() >= 5
    assert (page.locator("button:visible").count() > 0) == scripts


def test_print_loses_no_column(cli, visit):
    require(shutil.which("pdftotext"), "pdftotext")
    table = write_table("t.csv", factors(80, 14, 5) * 1000, [f"a feature with a long name, {j}" for j in range(14)])
    visit(table, "-k", 11).pdf(path="r.pdf", format="A4", prefer_css_page_size=True)
    printed = subprocess.run(["pdftotext", "-layout", "r.pdf", "-"], capture_output=True, text=True, check=True).stdout
    found = cli.json("loadings", table, "-k", 11)
    assert {f"{value:.6f}" for value in (*np.ravel(found["loadings"]), *found["communalities"])} <= set(printed.split())
    assert "Save" not in printed


@pytest.fixture
def firefox(tmp_path):
    program = require(shutil.which("firefox-esr") or shutil.which("firefox"), "Firefox")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    downloads = {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path)}
    client = Marionette(
        bin=str(Path(program).resolve()), port=port, headless=True, prefs=downloads, workspace=str(tmp_path)
    )
    client.start_session()
    yield client
    client.cleanup()
    gc.collect()  # its profile cleans up when it is deleted, and cannot while Python shuts down


def test_firefox_draws_answers_searches_and_saves(cli, firefox):
    cli("report", write_table("t.csv", IRIS_VALUES, who=[f"<b>{i}" for i in range(1, 151)]), "-o", "r.html")
    firefox.navigate(Path("r.html").absolute().as_uri())
    wait = Wait(firefox, timeout=30)

    def find(selector):
        return firefox.find_element(By.CSS_SELECTOR, selector)

    wait.until(lambda _: len(firefox.find_elements(By.CSS_SELECTOR, "[data-drawn]")) == 3)
    find("#scores-figure select").send_keys("PC3")
    wait.until(lambda _: find("#scores-figure").get_attribute("data-drawn").startswith("PC3"))
    find("#scores-figure input[type=search]").send_keys("<b>132")
    assert find("#scores-figure .details").text.startswith("<b>132 (row 132)")
    script = f"document.querySelector('.stage').scrollIntoView(); return ({PLACES})(arguments[0])"
    (place,) = firefox.execute_script(script, [["scores", [SCORES[15, [2, 1]].tolist()]]], sandbox=None)
    firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"}).pointer_move(*map(round, place)).perform()
    assert find("[role=tooltip]").text.startswith("<b>16 (row 16)")
    find("[data-table=scores]").click()
    find("[aria-label='Save PNG: the scores']").click()
    files = [Path("t-scores.csv"), Path("t-scores.png")]
    wait.until(lambda _: all(file.exists() and file.stat().st_size for file in files))
    assert numbers(files[0].read_text()) == pytest.approx(SCORES, abs=1e-9)
    assert 0.01 < (imread(files[1])[..., :3].min(axis=2) < 0.7).mean() < 0.5
