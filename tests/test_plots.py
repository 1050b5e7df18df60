"""What the figures contain."""

import re
from itertools import combinations
from pathlib import Path
from typing import get_args
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from matplotlib import font_manager
from matplotlib.image import imread
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from support import IRIS_LABELS, IRIS_NAMES, IRIS_VALUES, factors, require, shell, write_table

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
    for ellipse, group in zip(axes.patches, np.split(SCORES[:, 1:], 3), strict=True):
        assert 44 <= ellipse.get_path().contains_points(group).sum() <= 50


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
    assert points(draw("scores", "iris.csv", "-k", 1).axes[0])[:, 0] == pytest.approx(SCORES[:, 0], abs=1e-10)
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
