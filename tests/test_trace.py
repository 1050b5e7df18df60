"""The trace, read as a student reads it."""

import json
import math
import re
import shutil
from itertools import pairwise

import numpy as np
import pytest
from support import IRIS_VALUES, correlated, require, shell, write, write_table

NUMBER = r"-?\d+\.\d+(?:e[-+]\d+)?"


def matrix_under(title, text):
    lines = text[text.index(title) :].split("\n\n")[0].splitlines()
    return np.array([re.findall(NUMBER, line) for line in lines if re.match(r" *\d+ .*\d\.\d", line)], float)


def printed(name, text):
    return float(re.search(rf"(?m)^ +{name} = ({NUMBER})", text)[1])


def by_hand(a):
    """One round from a matrix, as the design of the method gives it."""
    p, q = np.unravel_index(abs(np.triu(a, 1)).argmax(), a.shape)
    theta = math.atan2(2 * a[p, q], a[q, q] - a[p, p]) / 2
    j = np.eye(len(a))
    j[p, p] = j[q, q] = math.cos(theta)
    j[p, q], j[q, p] = math.sin(theta), -math.sin(theta)
    return p + 1, q + 1, theta, j


def events(cli, *arguments):
    return [json.loads(line) for line in cli("trace", *arguments, "--json").out.splitlines()]


@pytest.mark.parametrize(
    ("route", "published"),
    [
        ("evd", ["[1.287745]", "3.092425", "0.578532", "0.035978", "3.634979", "1.365292", "4.538829"]),
        ("svd", ["463.863733", "86.779733", "[193.161733]"]),
    ],
)
def test_round_one_of_the_worked_example(cli, route, published):
    out = cli("trace", "--round", 1, "--route", route).out
    for expected in ("θ = 1.172046", "67.15°", "0.388267", "0.921547", "-1.024502", "5.843333", *published):
        assert expected in out
    assert "Round 2" not in out


@pytest.mark.parametrize(
    ("route", "before", "after"), [("evd", "A, with the pivot", "B = JᵀAJ"), ("svd", "G, the columns'", "G afterwards")]
)
def test_every_round_follows_from_the_printed_text_alone(cli, route, before, after):
    rounds = re.split(r"(?m)^Round \d+$", cli("trace", "--route", route).out)[1:]
    assert len(rounds) == 16
    v = np.eye(4)
    for text in rounds[:-1]:
        a = matrix_under(before, text)
        p, q, theta, j = by_hand(a)
        # Six decimals in the entries, over the gap that the angle is measured against.
        slack = 1e-6 + 1e-6 / math.hypot(2 * a[p - 1, q - 1], a[q - 1, q - 1] - a[p - 1, p - 1])
        assert f"(p,q) = ({p},{q})" in text
        assert printed("θ", text) == pytest.approx(theta, abs=slack)
        assert (printed("c = cos θ", text), printed("s = sin θ", text)) == pytest.approx(
            j[p - 1, [p - 1, q - 1]], abs=slack
        )
        assert matrix_under(after, text) == pytest.approx(
            j.T @ a @ j, abs=2e-6 + slack * abs(a - np.diag(np.diag(a))).max()
        )
        assert matrix_under("V ← V·J", text) == pytest.approx(v @ j, abs=2e-6 + slack)
        v = matrix_under("V ← V·J", text)


def test_the_ending_leads_to_scores(cli):
    out = cli("trace").out
    assert "-0.000000" not in out
    assert max(map(len, out.replace("\u0303", "").replace("\u0302", "").splitlines())) <= 80
    components = matrix_under("The components, as columns", out)
    assert components[:, 0] == pytest.approx([0.361590, -0.082269, 0.856572, 0.358844])
    assert f"{(IRIS_VALUES[0] - IRIS_VALUES.mean(axis=0)) @ components[:, 0]:.5f}"[:-1] in out


def test_json_lines_chain_at_full_precision(cli):
    lines = events(cli)
    assert np.array(lines[0]["before"]) == pytest.approx(np.cov(IRIS_VALUES.T, ddof=0), rel=1e-14)
    assert [line["converged"] for line in lines] == [False] * 15 + [True]
    for line, following in pairwise(lines):
        p, q, theta, j = by_hand(np.array(line["before"]))
        assert (line["p"], line["q"], line["theta"]) == (p, q, pytest.approx(theta, abs=1e-14))
        assert np.array(line["after"]) == pytest.approx(j.T @ line["before"] @ j, abs=1e-14)
        assert line["after"] == following["before"]


def test_the_trace_ends_on_the_very_digits_of_the_fit(cli):
    diagonal = np.diag(events(cli)[-1]["before"])
    assert sorted(diagonal, reverse=True) == cli.json("fit", "iris.csv", "--route", "evd")["eigenvalues"]


def test_both_routes_turn_by_the_same_angles(cli, monkeypatch):
    lines = events(cli, "--route", "both", "--round", "2-9")
    assert [(line["round"], line["route"]) for line in lines] == [(n, r) for n in range(2, 10) for r in ("evd", "svd")]
    assert [line["theta"] for line in lines[::2]] == pytest.approx([line["theta"] for line in lines[1::2]], abs=1e-10)
    monkeypatch.setenv("COLUMNS", "160")
    assert re.search(r"Route one \(evd\) +Route two", cli("trace", "--route", "both", "--round", 1).out)


def test_cyclic_order_lists_each_pair_of_a_sweep(cli):
    out = cli("trace", "--order", "cyclic", "--round", 1).out
    assert sorted(re.findall(r"(?m)^\((\d),(\d)\)", out)) == [
        (str(p), str(q)) for p in (1, 2, 3) for q in range(p + 1, 5)
    ]


def test_the_small_angle_and_more_digits(cli):
    assert "θ = -0.398750 " in cli("trace", "--round", 1, "--angle", "small").out
    assert all(abs(line.get("theta", 0)) <= math.pi / 4 for line in events(cli, "--angle", "small"))
    theta = by_hand(np.cov(IRIS_VALUES.T))[2]
    assert f"θ = {theta:.10f} " in cli("trace", "--round", 1, "--digits", 10).out


def test_a_large_matrix_is_a_window_around_the_pivot(cli):
    x = correlated(60, 30) * 1e7
    out = cli("trace", write_table("t.csv", x), "--round", 1).out
    p, q, *_ = by_hand(a := np.cov(x.T, ddof=0))
    assert f"[{a[p - 1, q - 1]:.6e}]" in out
    assert "of 30)" in out
    assert max(map(len, out.replace("\u0303", "").splitlines())) <= 80


def test_rounds_that_do_not_exist(cli):
    assert "finishes in 16 rounds" in cli.error("trace", "--round", 17)
    assert "--round" in cli.error("trace", "--round", "3-1", status=2)
    assert "terminal" in cli.error("trace", "--step", status=2)


class TestCheck:
    @pytest.mark.parametrize(("route", "title"), [("evd", "A, with the pivot"), ("svd", "G, the columns'")])
    @pytest.mark.parametrize("number", range(1, 16))
    def test_honest_arithmetic_passes(self, cli, number, route, title):
        options = ["--round", number, "--route", route]
        a = matrix_under(title, cli("trace", *options).out)
        p, q, theta, j = by_hand(a)
        j = j.round(6)
        answers = [f"p={p},q={q},theta={theta:.6f},deg={math.degrees(theta):.4f},c={j[p - 1, p - 1]:.6f}"]
        answers += [f"a{i + 1}{k + 1}={value:.6f}" for (i, k), value in np.ndenumerate(j.T @ (a @ j).round(6))]
        assert "WRONG" not in cli("trace", *options, "--check", ",".join(answers)).out

    def test_round_five_from_the_printed_decimals(self, cli):
        assert "1.072653" in cli("trace", "--round", 5, "--check", "theta=1.072648").out
        cli("trace", "--round", 5, "--check", "theta=1.072600", status=1)

    @pytest.mark.parametrize(
        ("answer", "cause"),
        [
            ("theta=-0.398750", "atan in place of atan2"),
            ("theta=0.398750", "denominator is swapped"),
            ("theta=67.15", "Degrees and radians"),
            ("theta=2.344092", "½ is missing"),
            (f"a44={3.634979 * 150 / 149:.6f}", "n − 1"),
            ("p=2", "count from 1"),
            ("theta=1.175", "close"),
        ],
    )
    def test_a_slip_is_named(self, cli, answer, cause):
        assert cause in cli("trace", "--check", answer, status=1).out

    def test_dividing_by_n_under_ddof_1_is_named(self, cli):
        a = np.cov(IRIS_VALUES.T, ddof=0)
        j = by_hand(a)[3]
        answer = f"a44={(j.T @ a @ j)[3, 3]:.6f}"
        assert "That divides by n," in cli("trace", "--ddof", 1, "--check", answer, status=1).out

    def test_an_unreadable_answer_is_bad_usage(self, cli):
        assert "key=number" in cli.error("trace", "--check", "phi=1", status=2)


class TestBareMatrix:
    def test_an_indefinite_matrix_from_stdin(self):
        out = shell("printf '0 1 2\\n1 0 3\\n2 3 0\\n' | pcactl trace --matrix --json").stdout
        diagonal = np.diag(json.loads(out.splitlines()[-1])["before"])
        assert np.sort(diagonal) == pytest.approx(np.linalg.eigvalsh([[0, 1, 2], [1, 0, 3], [2, 3, 0]]))

    def test_only_route_two_takes_an_unsymmetric_one(self, cli):
        write("m.txt", "3 0\n4 5\n")
        assert "(1,2) is 0 and (2,1) is 4" in cli.error("trace", "m.txt", "--matrix")
        assert sorted(np.diag(events(cli, "m.txt", "--matrix", "--route", "svd")[-1]["before"])) == pytest.approx(
            [5, 45]
        )


@pytest.mark.parametrize("form", ["table", "markdown", "latex"])
@pytest.mark.parametrize("route", ["evd", "svd", "both"])
def test_a_worksheet_gives_the_question_and_no_answer(cli, form, route):
    out = cli("trace", "--round", "1-2", "--blank", "--format", form, "--route", route).out
    assert ("193.161733" if route == "svd" else "1.287745") in out
    assert not re.search(r"1\.172046|67\.15|0\.388267|0\.921547|3\.634979|1\.365292|1\.024502", out)


@pytest.mark.parametrize(
    "arguments",
    [
        "trace --route both",
        "trace --order cyclic --blank",
        "fit",
        "describe",
        "loadings",
        "outliers",
        "compare",
        "choose",
    ],
)
def test_latex_compiles_whatever_the_names(cli, arguments):
    require(shutil.which("pdflatex"), "pdflatex")
    write_table("50%_#1.csv", IRIS_VALUES, [r"\input{x} $a_b^2$", "R&D 5% #1 ~", "[größe] {µm}", "长度 <\"'`|>"])
    write("t.tex", cli(*arguments.split(), "50%_#1.csv", "--format", "latex").out)
    assert "Output written" in shell("pdflatex -halt-on-error -no-shell-escape t.tex", errors="replace").stdout
