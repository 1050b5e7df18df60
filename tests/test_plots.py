"""What the figures contain."""

import logging
import re
from itertools import combinations
from pathlib import Path
from typing import get_args
from xml.etree import ElementTree

import matplotlib
import numpy as np
import polars as pl
import pytest
from matplotlib import font_manager
from matplotlib.image import imread
from matplotlib.path import Path as Line
from PIL import Image
from scipy import stats
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from support import IRIS_LABELS, IRIS_NAMES, IRIS_VALUES, factors, require, shell, write, write_table

import pca_cli
from pca_cli.analysis.ellipses import ellipse, prediction_radius
from pca_cli.plots import catalogue
from pca_cli.plots.spec import Kind

THEIRS = PCA(3).fit(IRIS_VALUES)
SCORES = THEIRS.transform(IRIS_VALUES)
SPECIES = sorted(set(IRIS_LABELS))


@pytest.fixture
def draw(cli, monkeypatch):
    """The figure that `plot` saved."""
    figures, save = [], catalogue.saved
    monkeypatch.setattr(catalogue, "saved", lambda figure, *how: figures.append(figure) or save(figure, *how))

    def drawn(*arguments):
        cli("plot", *arguments, "-o", "f.svg")
        return figures[-1]

    return drawn


def points(axes):
    return np.vstack([np.asarray(collection.get_offsets()) for collection in axes.collections])


def names(owner):
    return [text for text in owner.texts if text.get_text()]


def legend(figure, number=0):
    return [text.get_text() for text in figure.legends[number].get_texts()]


def svg_texts(path="f.svg"):
    return [element.text for element in ElementTree.parse(path).iterfind(".//{*}text")]


@pytest.mark.parametrize("kind", get_args(Kind))
def test_each_kind_is_the_same_each_time_and_nothing_is_clipped(draw, kind):
    figure = draw(kind, "iris.csv")
    first = Path("f.svg").read_bytes()
    draw(kind, "iris.csv")
    assert Path("f.svg").read_bytes() == first
    figure.canvas.draw()
    pixels = np.asarray(figure.canvas.buffer_rgba())
    assert pixels.min() < 100
    assert pixels[[0, -1]].min() == pixels[:, [0, -1]].min() == 255


def test_another_process_draws_the_same_bytes(cli):
    cli("plot", "biplot", "iris.csv", "-o", "here.svg")
    shell("env -u DISPLAY MPLBACKEND=TkAgg pcactl plot biplot iris.csv -o there.svg; cmp here.svg there.svg")


def test_formats_and_dpi(cli):
    cli("plot", "variance", "iris.csv", "-o", "f.pdf")
    assert Path("f.pdf").read_bytes().startswith(b"%PDF")
    for options, width in (([], 1800), (["--dpi", 50], 300)):
        cli("plot", "variance", "iris.csv", "-o", "f.png", *options)
        assert imread("f.png").shape[1] == width
    assert ".svg" in cli.error("plot", "variance", "iris.csv", "-o", "f.jpg", status=2)


@pytest.mark.parametrize("command", ["fit", "compare"])
def test_the_plots_folder(cli, command):
    cli(command, "iris.csv", "--plots", "figures")
    expected = [f"{kind}.{form}" for kind in ("convergence", "scores", "variance") for form in ("png", "svg")]
    assert sorted(path.name for path in Path("figures").iterdir()) == expected


def test_scores_by_label_in_equal_units(draw):
    figure = draw("scores", "iris.csv", "--pcs", "2,3", "--ellipses")
    (axes,) = figure.axes
    assert points(axes) == pytest.approx(SCORES[:, 1:], abs=1e-10)
    assert (axes.get_xlabel(), axes.get_ylabel(), axes.get_aspect()) == ("PC2 (5.30%)", "PC3 (1.72%)", 1)
    assert legend(figure) == SPECIES
    for outline, group in zip(axes.patches, np.split(SCORES[:, 1:], 3), strict=True):
        assert 44 <= outline.get_path().contains_points(group).sum() <= 50


def test_a_saved_model_draws_new_rows(cli, draw):
    cli("fit", "iris.csv", "--save", "m.json")
    figure = draw("scores", write_table("new.csv", IRIS_VALUES[:9], IRIS_NAMES[:4]), "--model", "m.json")
    assert points(figure.axes[0]) == pytest.approx(SCORES[:9, :2], abs=1e-10)


def test_a_numeric_label_gets_a_colour_bar_and_a_marker_its_own_key(draw):
    figure = draw("scores", "iris.csv", "--label", "petal_width", "--marker", "species")
    assert (figure.axes[1].get_ylabel(), figure.axes[1].get_ylim()) == ("petal_width", (0.1, 2.5))
    assert legend(figure) == SPECIES


def test_point_names_do_not_overlap(draw):
    who = [f"athlete {i}" for i in range(40)]
    (axes,) = draw("scores", write_table("t.csv", factors(40, 5, 2), who=who), "--annotate", "who").axes
    assert sorted(text.get_text() for text in names(axes)) == sorted(who)
    assert not any(a.overlaps(b) for a, b in combinations([text.get_window_extent() for text in names(axes)], 2))


def test_the_circle_holds_correlations_with_supplementary_columns_apart(draw):
    (axes,) = draw("circle", "iris.csv", "--supplementary", "petal_width").axes
    expected = np.corrcoef(IRIS_VALUES.T, PCA(2).fit_transform(IRIS_VALUES[:, :3]).T)[:4, 4:]
    tips = sorted(arrow.xy for arrow in axes.texts if not arrow.get_text())
    assert np.array(tips) == pytest.approx(expected[expected[:, 0].argsort()])
    colours = {text.get_text(): text.get_color() for text in names(axes)}
    assert colours["petal_width"] != colours["petal_length"] == colours["sepal_width"]


def test_a_biplot_of_many_features_names_the_strongest(draw):
    x = factors(50, 200, 2)
    theirs = PCA(2, svd_solver="full").fit(x)
    named = [text.get_text() for text in names(draw("biplot", write_table("t.csv", x)).axes[0])]
    assert len(named) <= 10
    assert f"x{(theirs.explained_variance_ @ theirs.components_**2).argmax() + 1}" in named


def test_loadings_are_bars_or_lines_against_the_wavelength(draw):
    bars = draw("loadings", "iris.csv", "--ddof", 1).axes[0].patches
    assert [bar.get_width() for bar in bars] == pytest.approx(
        THEIRS.components_[0] * THEIRS.explained_variance_[0] ** 0.5
    )
    figure = draw("loadings", write_table("t.csv", factors(20, 50, 2), [f"{w} nm" for w in range(900, 1000, 2)]))
    assert figure.axes[0].lines[-1].get_xdata().tolist() == list(range(900, 1000, 2))
    assert figure.axes[-1].get_xlabel() == "Wavelength (nm)"


def test_the_scree_plot_and_convergence(draw):
    (axes,) = draw("variance", "iris.csv").axes
    assert [bar.get_height() for bar in axes.patches][:3] == pytest.approx(THEIRS.explained_variance_ratio_)
    assert axes.lines[0].get_ydata()[:3] == pytest.approx(THEIRS.explained_variance_ratio_.cumsum())
    (axes,) = draw("convergence", "iris.csv").axes
    assert axes.get_yscale() == "log"
    for route in axes.lines[:2]:
        assert (len(route.get_ydata()), route.get_ydata()[0]) == (16, pytest.approx(1.287745, abs=1e-6))


def test_outliers_shows_both_limits_and_names_the_flagged(cli, draw):
    found = cli.json("outliers", "iris.csv", "--alpha", 0.01)
    (axes,) = draw("outliers", "iris.csv", "--alpha", 0.01).axes
    assert (axes.lines[0].get_xdata()[0], axes.lines[1].get_ydata()[0]) == (found["t2_limit"], found["q_limit"])
    assert sorted(int(text.get_text()) for text in names(axes)) == [row["row"] for row in found["flagged"]] != []


def test_the_overview_has_pairs_and_both_views_of_the_scores(draw):
    *pairs, plane, space = draw("overview", "iris.csv").axes
    assert points(pairs[4]) == pytest.approx(IRIS_VALUES[:, :2])
    assert points(plane) == pytest.approx(SCORES[:, :2], abs=1e-10)
    assert (len(pairs), space.get_zlabel()) == (16, "PC3 (1.72%)")


def test_rows_that_are_images(cli, draw):
    x = load_digits().data[:200]
    theirs, options = PCA(5, svd_solver="full").fit(x), [write_table("t.csv", x), "--shape", "8x8", "-k", 5]
    shown = [axes.images[0].get_array().data.ravel() for axes in draw("components", *options).axes]
    assert np.array(shown) == pytest.approx(np.vstack([theirs.mean_, theirs.components_]), abs=1e-9)
    panels = draw("reconstruction", *options).axes
    assert panels[0].images[0].get_array().data.ravel() == pytest.approx(x[0])
    assert panels[8].images[0].get_array().data.ravel() == pytest.approx(
        theirs.inverse_transform(theirs.transform(x))[0]
    )
    assert "64 features" in cli.error("plot", "components", "t.csv", "--shape", "7x9", "-o", "f.svg")


def test_a_million_points_make_a_small_svg_that_shows_density(draw):
    pl.DataFrame(factors(1_000_000, 3, 1)).write_parquet("t.parquet")
    (axes,) = draw("scores", "t.parquet").axes
    assert Path("f.svg").stat().st_size < 5 * 2**20
    image = axes.images[0].get_array()
    middle = image[len(image) // 2]
    assert middle[len(middle) // 2, :3].sum() < middle[len(middle) // 8, :3].sum()


def test_forty_groups_look_different_and_more_get_a_message(cli, draw):
    write_table("t.csv", factors(400, 4, 2), g=[f"group {i % 40}" for i in range(400)], h=[f"h{i}" for i in range(400)])
    figure = draw("scores", "t.csv", "--label", "g")
    assert legend(figure) == [f"group {i}" for i in range(40)]
    keys = figure.legends[0].legend_handles
    assert len({(key.get_color(), key.get_marker()) for key in keys}) == 40
    assert "--annotate" in cli.error("plot", "scores", "t.csv", "--label", "h", "-o", "f.svg")


@pytest.mark.parametrize("kind", ["biplot", "loadings", "pairs"])
def test_long_names_can_still_be_told_apart(draw, kind):
    questions = [f"How strongly do you agree that the {name} is of the right size" for name in IRIS_NAMES[:4]]
    draw(kind, write_table("t.csv", IRIS_VALUES, questions))
    assert {f"…{name}…" for name in IRIS_NAMES[:4]} <= set(svg_texts())


def test_a_single_component(cli, draw):
    expected = np.column_stack([np.arange(1, 151), SCORES[:, 0]])
    assert points(draw("scores", "iris.csv", "-k", 1).axes[0]) == pytest.approx(expected, abs=1e-10)
    assert "-k 2" in cli.error("plot", "biplot", "iris.csv", "-k", 1, "-o", "f.svg")


def test_names_stay_text(draw):
    labels = ["$5 to $\\bad{", "_hidden", "<b>&"]
    draw("biplot", write_table("t.csv", IRIS_VALUES, ["$a$", "b_c", "d^", "e"], g=np.repeat(labels, 50)))
    assert {*labels, "$a$"} <= set(svg_texts())


def test_chinese_names_use_a_font_that_has_them(cli):
    require([name for name in font_manager.get_font_names() if re.search("CJK|WenQuanYi", name)], "a Chinese font")
    pictures = []
    for name in ("长度", "宽窄"):
        write_table("t.csv", IRIS_VALUES, [name, *"bcd"])
        assert cli("plot", "loadings", "t.csv", "-o", "f.png", "--dpi", 80).err == ""
        pictures.append(imread("f.png"))
    assert not np.array_equal(*pictures)  # two pairs of empty boxes would be equal


@pytest.mark.parametrize("size", ["127x63.5mm", "5x2.5", "12.7cm × 6.35cm", "5inX2.5in"])
def test_a_size_is_exact_and_a_tiff_is_fit_for_print(cli, size):
    cli("plot", "biplot", "iris.csv", "--size", size, "--dpi", 100, "-o", "f.tiff")
    with Image.open("f.tiff") as image:
        assert (image.size, image.mode, image.info["dpi"]) == ((500, 250), "RGB", (100, 100))
        assert image.info["compression"] == "tiff_lzw"


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--size 89x70", "end it with mm"),
        ("--size big", "89x70mm"),
        ("--size 50x50 --dpi 1200", "million pixels"),
        ("--names 5000", "at most 200"),
    ],
)
def test_sizes_that_cannot_be_meant(cli, options, said):
    assert said in cli.error("plot", "variance", "iris.csv", *options.split(), "-o", "f.png", status=2)
    assert not Path("f.png").exists()


@pytest.mark.parametrize("kind", ["biplot", "circle", "variance", "outliers", "associations", "rotation", "loadings"])
def test_a_title_and_a_journal_s_column_clip_nothing(draw, kind):
    write("j.mplstyle", "font.size: 7\n")
    title = "From $5 to $\\bad{, in a title that is far too long for a single line of a narrow column"
    figure = draw(kind, "iris.csv", "--title", title, "--size", "89x80mm", "--style", "j.mplstyle")
    assert figure.get_suptitle().replace("\n", " ").startswith(title)
    figure.canvas.draw()
    pixels = np.asarray(figure.canvas.buffer_rgba())
    assert pixels[[0, -1]].min() == pixels[:, [0, -1]].min() == 255


def test_a_style_sheet_sets_fonts_sizes_and_colours(cli, draw):
    sheet = "font.family: serif\nfont.size: 6\nfigure.figsize: 4, 3\nsavefig.bbox: tight\n"
    write("j.mplstyle", sheet + "axes.prop_cycle: cycler('color', ['123abc', 'k'])\n")
    figure = draw("biplot", "iris.csv", "--style", "j.mplstyle")
    texts = [element.get("style") for element in ElementTree.parse("f.svg").iterfind(".//{*}text")]
    assert all(re.search(r"[4-6](\.\d+)?px.* 'DejaVu Serif'", style, re.DOTALL) for style in texts)
    assert ElementTree.parse("f.svg").getroot().get("width") == "288pt"
    assert [key.get_color() for key in figure.legends[0].legend_handles] == ["#123abc", "#000000", "#123abc"]
    write("j.mplstyle", "font.family: No Such Font\n")
    assert "No Such Font" in cli("plot", "variance", "iris.csv", "--style", "j.mplstyle", "-o", "f.svg").err


@pytest.mark.parametrize("line", ["font.sise: 7", "font.size: seven", "font.size 7"])
def test_a_fault_in_a_style_sheet_stops(cli, line):
    write("j.mplstyle", f"# a journal\n{line}\n")
    assert "line 2" in cli.error("plot", "variance", "iris.csv", "--style", "j.mplstyle", "-o", "f.svg")


def test_python_gets_a_figure_that_saves_alike_later_and_changes_nothing_global(cli):
    write_table("t.csv", IRIS_VALUES, ["$a$", "$\\bad{$", "c", "d"])
    cli("plot", "loadings", "t.csv", "-o", "command.svg")
    with matplotlib.rc_context({"font.size": 30, "svg.fonttype": "path", "savefig.bbox": "tight"}):
        before = dict(matplotlib.rcParams.items()), logging.getLogger("matplotlib").level
        pca_cli.plot("loadings", "t.csv").savefig("python.svg", metadata={"Date": None})
        assert (dict(matplotlib.rcParams.items()), logging.getLogger("matplotlib").level) == before
    assert Path("python.svg").read_text("utf-8") == Path("command.svg").read_text("utf-8")
    assert before[1] == logging.NOTSET


def test_free_axes_and_idle_options(cli, draw):
    assert draw("scores", "iris.csv", "--free-axes").axes[0].get_aspect() == "auto"
    assert "no use for --round" in cli("plot", "scores", "iris.csv", "--round", 2, "-o", "f.svg").err


@pytest.mark.parametrize("dpi", [120, 300])
def test_no_arrow_crosses_a_name(draw, dpi):
    who = [f"athlete {i}" for i in range(40)]
    table = write_table("t.csv", factors(40, 10, 4), who=who)
    (axes,) = draw("biplot", table, "--standardize", "--annotate", "who").axes
    axes.figure.set_dpi(dpi)
    axes.figure.canvas.draw()
    boxes = [text.get_window_extent() for text in names(axes)]
    arrows = [Line(axes.transData.transform([(0, 0), head.xy])) for head in axes.texts if not head.get_text()]
    assert (len(boxes), len(arrows)) == (50, 10)
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert not any(arrow.intersects_bbox(box, filled=False) for arrow in arrows for box in boxes)


@pytest.mark.parametrize("options", [[], ["--whiten"]])
def test_names_go_to_the_rows_that_contribute_most(draw, options):
    x = factors(6000, 4, 2)
    expected = np.argsort(-(PCA(2).fit_transform(x) ** 2).sum(axis=1))[:8]
    table = write_table("t.csv", x, who=[f"n{i}" for i in range(6000)])
    (axes,) = draw("scores", table, "--annotate", "who", "--names", 8, *options).axes
    assert {text.get_text() for text in names(axes)} == {f"n{i}" for i in expected}


def test_loadings_of_many_features_show_both_ends(draw):
    rng = np.random.default_rng(0)
    truth = np.concatenate([np.linspace(5, 4, 20), np.linspace(-2, -1, 180)])
    x = rng.normal(size=(60, 1)) * truth + 1e-4 * rng.normal(size=(60, 200))
    axes = draw("loadings", write_table("t.csv", x), "-k", 1).axes[0]
    assert [label.get_text() for label in axes.get_yticklabels()] == [
        f"x{j}" for j in (*range(1, 9), *range(28, 20, -1))
    ]


@pytest.mark.parametrize("n", [5, 12, 100])
def test_an_ellipse_holds_95_percent_of_new_rows(n):
    assert prediction_radius(n) ** 2 == pytest.approx(2 * (n * n - 1) / (n * (n - 2)) * stats.f.ppf(0.95, 2, n - 2))
    groups = np.random.default_rng(n).normal(size=(1500, n + 20, 2)) @ [[3, 1], [0, 0.5]]
    held = np.mean([Line(ellipse(group[:n])).contains_points(group[n:]).mean() for group in groups])
    assert held == pytest.approx(0.95, abs=0.01)


def test_a_group_too_small_for_an_ellipse_is_named(cli, draw):
    write_table("t.csv", IRIS_VALUES, g=["few"] * 3 + ["many"] * 147)
    assert len(draw("scores", "t.csv", "--ellipses").axes[0].patches) == 1
    assert "takes 5 rows: few" in " ".join(cli("plot", "scores", "t.csv", "--ellipses", "-o", "f.svg").err.split())


@pytest.mark.parametrize(("options", "prefix"), [(["--centroids"], ""), (["--supplementary", "species"], "species=")])
def test_centroids(draw, options, prefix):
    (axes,) = draw("scores", "iris.csv", *options).axes
    assert points(axes)[150:] == pytest.approx(SCORES[:, :2].reshape(3, 50, 2).mean(axis=1))
    assert {text.get_text()[:12] for text in names(axes)} == {(prefix + name)[:12] for name in SPECIES}


def test_levels_are_points_at_their_rows_mean_and_numbers_are_arrows(draw):
    (axes,) = draw("biplot", "iris.csv", "--categorical", "species").axes
    rows, levels = np.split(points(axes), [150])
    assert levels == pytest.approx(rows.reshape(3, 50, 2).mean(axis=1))
    assert len([head for head in axes.texts if not head.get_text()]) == 4


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y %H:%M", "%Y-%m-%dT%H:%M:%S.5Z", "%Y%m%d"]
)
def test_dates_colour_the_points_or_carry_one_component(draw, form):
    days = np.datetime64("2024-01-01T00:00:00") + np.arange(150) * np.timedelta64(2, "D")
    write_table("t.csv", IRIS_VALUES, date=[day.strftime(form) for day in days.tolist()])
    assert draw("scores", "t.csv", "--label", "date").axes[1].get_ylim() == (19723, 19723 + 298)
    (axes,) = draw("scores", "t.csv", "-k", 1).axes
    assert points(axes) == pytest.approx(np.column_stack([19723 + 2 * np.arange(150), SCORES[:, 0]]), abs=1e-10)


def test_dates_that_could_be_either_way_round_get_a_note(cli):
    write_table("t.csv", IRIS_VALUES[:24], when=[f"{1 + i // 12}/{1 + i % 12}/2024" for i in range(24)])
    assert "month first" in cli("plot", "scores", "t.csv", "--label", "when", "-o", "f.svg").err


def test_associations_are_shares_of_each_component(cli, draw):
    axes = draw("associations", "iris.csv", "--pcs", "1,2,3").axes[0]
    expected = SCORES.reshape(3, 50, 3).mean(axis=1).var(axis=0) / SCORES.var(axis=0)
    assert axes.collections[0].get_array().data.ravel() == pytest.approx(expected)
    assert names(axes)[0].get_text() == "0.93***"
    assert "--supplementary" in cli.error("plot", "associations", write_table("t.csv", IRIS_VALUES), "-o", "f.svg")


def test_carried_codes_that_turn_to_text_far_down_are_groups(draw, small_blocks):
    table = write_table("t.csv", IRIS_VALUES, site=np.repeat(["2", "1", "x"], 50))
    axes = draw("associations", table, "--exclude", "site", "--pcs", "1,2,3").axes[0]
    expected = SCORES.reshape(3, 50, 3).mean(axis=1).var(axis=0) / SCORES.var(axis=0)
    assert axes.collections[0].get_array().data.ravel() == pytest.approx(expected)


def test_numbered_classes_are_groups_unless_named_as_a_supplementary_number(draw):
    codes = np.repeat([2, 0, 1], 50)
    table = write_table("t.csv", np.column_stack([IRIS_VALUES, codes]), [*"abcd", "class"])
    between = SCORES.reshape(3, 50, 3).mean(axis=1).var(axis=0) / SCORES.var(axis=0)
    linear = np.corrcoef(codes, SCORES.T)[0, 1:] ** 2
    for options, expected in (((), between), (("--supplementary", "class"), linear)):
        axes = draw("associations", table, "--pcs", "1,2,3", *options).axes[0]
        assert axes.collections[0].get_array().data.ravel() == pytest.approx(expected)


@pytest.mark.parametrize("route", ["evd", "svd"])
def test_a_rotation_turns_the_cloud_by_theta(cli, draw, route):
    figure = draw("rotation", "iris.csv", "--route", route)
    before, after = (points(axes) @ [1, 1j] for axes in figure.axes)
    assert before == pytest.approx((IRIS_VALUES - IRIS_VALUES.mean(axis=0))[:, 2:] @ [1, 1j])
    assert after == pytest.approx(before * np.exp(1.172046j), abs=1e-5)
    assert "θ = 1.172046" in figure.get_suptitle()
    assert [axes.get_title() for axes in figure.axes] == [
        "Before: covariance a₃₄ = 1.287745",
        "After: covariance a₃₄ = 0",
    ]
    x, y = points(draw("rotation", "iris.csv", "--route", route, "--round", 2).axes[0]).T
    assert x @ y / 150 == pytest.approx(1.365292, abs=1e-6)
    assert "--round 15" in cli.error("plot", "rotation", "iris.csv", "--round", 16, "-o", "f.svg")


def test_looking_past_the_kept_components_changes_no_fit(cli, draw):
    (axes,) = draw("scores", "iris.csv", "-k", 1, "--pcs", "2,3").axes
    assert points(axes) == pytest.approx(SCORES[:, 1:], abs=1e-10)
    assert "-k 3" in cli.error("plot", "scores", "iris.csv", "--rotate", "varimax", "--pcs", "2,3", "-o", "f.svg")
    limits = [draw("outliers", "iris.csv", *view).axes[0].get_title("left") for view in ([], ["--pcs", "2,3"])]
    assert limits[0] == limits[1]


def test_a_rotated_model_has_its_own_names_but_the_scree_plot_is_unrotated(draw):
    options = ["iris.csv", "--rotate", "varimax"]
    assert draw("loadings", *options).axes[0].get_title().startswith("RC1")
    (axes,) = draw("variance", *options).axes
    assert [bar.get_height() for bar in axes.patches][:3] == pytest.approx(THEIRS.explained_variance_ratio_)


def test_the_scree_plot_shows_the_threshold_of_choose(cli, draw):
    found = cli.json("choose", "iris.csv", "--standardize")
    dashes = draw("variance", "iris.csv", "--standardize").axes[0].collections[0].get_segments()
    assert [4 * dash[0, 1] for dash in dashes] == pytest.approx(found["thresholds"])


@pytest.mark.parametrize("kind", get_args(Kind))
def test_a_matrix_is_drawn_where_no_rows_are_needed(cli, kind):
    arguments = ["plot", kind, write_table("r.csv", np.corrcoef(IRIS_VALUES.T)), "--matrix", "-o", "f.svg"]
    if kind in ("variance", "loadings", "circle", "convergence", "rotation"):
        cli(*arguments)
        assert svg_texts()
    else:
        assert f"{kind} needs rows" in cli.error(*arguments, status=2)
