"""Categories, rotations, matrices and associations, against FactoMineR, psych and GPArotation."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import ROOT, factors, numbers, records, same_signs, write, write_table

import pca_cli
from pca_cli.analysis.loadings import level_centroids
from pca_cli.pca.simple_structure import simple_structure

SURVEY = ROOT / "tests" / "references" / "survey.csv"
KNOWN = json.loads(SURVEY.with_suffix(".json").read_text())
FRAME = pd.read_csv(SURVEY)
ITEMS = [f"q{j}" for j in range(1, 10)]
MIXED = (SURVEY, "--categorical", "site,shift", "--exclude", "age,w")
SCALED = (SURVEY, "--columns", "q*", "--standardize")
LEVELS = ["site=east", "site=north", "site=west", "shift=day", "shift=night"]


def like(theirs, ours, tolerance=1e-7):
    return pytest.approx(same_signs(np.array(theirs), np.array(ours)), abs=tolerance)


class TestCategories:
    @pytest.mark.parametrize("options", ["", "--route svd", "--ddof 1"])
    def test_famd_eigenvalues(self, cli, options):
        found = cli.json("fit", *MIXED, *options.split())
        assert found["features"] == ITEMS + LEVELS
        assert found["eigenvalues"][:3] == pytest.approx(KNOWN["famd"]["eigenvalues"])
        assert (found["rank"], len(found["eigenvalues"]), sum(found["eigenvalues"])) == (12, 12, pytest.approx(12))
        assert not any("dependent" in note for note in found["notes"])

    def test_famd_scores_and_levels_by_a_saved_model(self, cli):
        cli("fit", *MIXED, "-k", 3, "--save", "m.json")
        scores = numbers(cli("transform", SURVEY, "--model", "m.json").out)
        assert scores[:5] == like(KNOWN["famd"]["scores"], scores[:5])
        centroids = np.array(list(level_centroids(pca_cli.Model.load("m.json")).values()))
        assert centroids == like(KNOWN["famd"]["levels"], centroids)

    def test_mca_is_famd_over_the_number_of_columns(self):
        model = pca_cli.fit(FRAME[["site", "shift"]], categorical=["site", "shift"])
        assert model.eigenvalues / 2 == pytest.approx(KNOWN["mca_eigenvalues"])

    def test_a_level_that_first_appears_far_down(self, cli, small_blocks):
        frame = pd.concat([FRAME] * 12).sort_values("site", kind="stable")
        frame.to_csv("t.csv", index=False)
        assert cli.json("fit", "t.csv", *MIXED[1:])["eigenvalues"][:3] == pytest.approx(KNOWN["famd"]["eigenvalues"])

    def test_numbers_can_be_codes(self):
        coded = FRAME.assign(site=FRAME["site"].map({"east": 10, "north": 2, "west": 1}))
        model = pca_cli.fit(coded, categorical="site,shift", exclude="age,w")
        assert model.features[9:12] == ("site=1", "site=2", "site=10")
        assert model.eigenvalues[:3] == pytest.approx(KNOWN["famd"]["eigenvalues"])

    def test_an_unseen_level_is_a_missing_cell(self, cli):
        write("new.csv", SURVEY.read_text().replace("north", "south", 1))
        row = int(np.argmax(FRAME["site"] == "north"))
        for options, scored in (([], False), (["--missing", "mean"], True)):
            cli("fit", *MIXED, *options, "--save", "m.json")
            done = cli("transform", "new.csv", "--model", "m.json")
            assert np.flatnonzero(np.isnan(numbers(done.out)[:, 0])).tolist() == ([] if scored else [row])
            assert 'site "south"' in done.err

    def test_inverse_gives_the_likeliest_level(self, cli):
        cli("fit", *MIXED, "-k", 12, "--save", "m.json", "-o", "z.csv", "--keep", "none")
        out = cli("inverse", "z.csv", "--model", "m.json").out
        assert [(row["site"], row["shift"]) for row in records(out)] == list(
            zip(FRAME["site"], FRAME["shift"], strict=True)
        )
        assert numbers(out, ITEMS) == pytest.approx(FRAME[ITEMS].to_numpy(), abs=1e-9)
        model = pca_cli.Model.load("m.json")
        restored = model.inverse_transform(model.transform(FRAME))
        assert np.array_equal(restored[:, 9:], pd.get_dummies(FRAME[["site", "shift"]]))

    def test_the_other_steps_leave_the_levels_alone(self):
        logs = FRAME.assign(**{item: np.log2(FRAME[item] + 3) for item in ITEMS})
        kept = sorted(logs[ITEMS].var().nlargest(4).index)
        shifted = FRAME.assign(**{item: FRAME[item] + 2 for item in ITEMS})
        ours = pca_cli.fit(shifted, categorical="site,shift", exclude="age,w", log2=True, top=4)
        by_hand = pca_cli.fit(logs[[*kept, "site", "shift"]], categorical="site,shift")
        assert ours.features == by_hand.features
        assert ours.eigenvalues == pytest.approx(by_hand.eigenvalues)

    def test_what_has_no_meaning_is_refused(self, cli):
        write_table("t.csv", factors(30, 3, 1), who=[f"p{i}" for i in range(30)])
        assert "30 different values in 30 rows" in cli.error("fit", "t.csv", "--categorical", "who")
        assert "--no-center" in cli.error("fit", *MIXED, "--no-center", status=2)


class TestAssociations:
    def test_groups_and_numbers(self, cli):
        site, age = cli.json("loadings", *SCALED, "--supplementary", "site,age")["associations"]
        assert (site["r2"], site["p"]) == (pytest.approx(KNOWN["site"]["r2"]), pytest.approx(KNOWN["site"]["p"]))
        assert list(site["centroids"]) == ["east", "north", "west"]
        centroids = np.array(list(site["centroids"].values()))
        assert centroids == like(KNOWN["site"]["centroids"], centroids)
        assert (age["r2"], age["p"]) == (pytest.approx(np.square(KNOWN["age"]["r"])), pytest.approx(KNOWN["age"]["p"]))

    def test_across_batches_with_gaps_and_under_a_model(self, cli, small_blocks):
        frame = FRAME.assign(site=FRAME["site"].mask(FRAME.index % 7 == 0)).sort_values("site")
        frame.to_csv("t.csv", index=False)
        cli("fit", *SCALED, "--save", "m.json")
        (found,) = cli.json("loadings", "t.csv", "--model", "m.json", "--supplementary", "site")["associations"]
        scores = pca_cli.Model.load("m.json").transform(frame)
        theirs = stats.f_oneway(*(scores[frame["site"] == level] for level in ("east", "north", "west")))
        assert found["p"] == pytest.approx(theirs.pvalue)

    @pytest.mark.parametrize("rotation", [(), ("--rotate", "promax")])
    def test_a_supplementary_copy_of_a_feature_has_its_loadings(self, cli, rotation):
        FRAME[ITEMS].assign(copy=FRAME["q2"]).to_csv("t.csv", index=False)
        out = cli("loadings", "t.csv", "--supplementary", "copy", "--kind", "scaled", "--format", "csv", *rotation).out
        found = numbers(out, ["RC1", "RC2"] if rotation else ["PC1", "PC2"])
        assert found[-1] == pytest.approx(found[1])

    def test_columns_of_a_sample_sheet(self, cli):
        named = FRAME.set_axis([f"s{i}" for i in range(80)]).rename_axis("sample")
        named[ITEMS].T.to_csv("t.csv")
        named[["site", "age"]][::-1].to_csv("sheet.csv")
        options = ["--transpose", "--standardize", "--samples", "sheet.csv", "--supplementary", "site,age"]
        site, age = cli.json("loadings", "t.csv", *options)["associations"]
        assert (site["r2"], age["p"]) == (pytest.approx(KNOWN["site"]["r2"]), pytest.approx(KNOWN["age"]["p"]))

    def test_the_csv_marks_what_was_not_fitted(self, cli):
        rows = records(cli("loadings", *SCALED, "--supplementary", "shift,age", "--format", "csv").out)
        assert [(row["feature"], row["role"]) for row in rows[8:]] == [
            ("q9", "fitted"),
            ("age", "supplementary"),
            ("shift=day", "centroid"),
            ("shift=night", "centroid"),
        ]

    def test_a_saved_model_needs_no_rows_for_its_loadings(self, cli):
        cli("fit", *SCALED, "--save", "m.json")
        assert cli.json("loadings", "--model", "m.json") == cli.json("loadings", *SCALED)


@pytest.mark.parametrize("method", ["varimax", "promax", "oblimin"])
class TestRotations:
    def test_loadings_correlations_and_sums_of_squares(self, cli, method):
        found = cli.json("loadings", *SCALED, "-k", 3, "--rotate", method)
        ours, theirs, phi = np.array(found["loadings"]), *map(np.array, KNOWN[method].values())
        match = np.round(np.linalg.lstsq(theirs, ours, rcond=None)[0])  # the order and the signs
        assert ours == pytest.approx(theirs @ match, abs=2e-6)
        assert np.array(found["component_correlations"]) == pytest.approx(match.T @ phi @ match, abs=2e-6)
        assert found["sums_of_squares"] == pytest.approx(sorted(np.diag(phi @ theirs.T @ theirs))[::-1], abs=1e-5)
        assert found["communalities"] == pytest.approx(KNOWN["communalities"])

    def test_scores_have_those_correlations_and_give_the_same_copy(self, cli, method):
        cli("fit", *SCALED, "-k", 3, "--rotate", method, "--save", "m.json", "-o", "z.csv")
        out, found = cli("transform", SURVEY, "--model", "m.json").out, cli.json("loadings", "--model", "m.json")
        scores = numbers(out, ["RC1", "RC2", "RC3"])
        assert np.cov(scores.T, ddof=0) == pytest.approx(np.array(found["component_correlations"]))
        structure = cli.json("loadings", "--model", "m.json", "--kind", "correlation")["loadings"]
        assert np.array(structure) == pytest.approx(np.corrcoef(FRAME[ITEMS].T, scores.T)[:9, 9:])
        plain = numbers(cli("transform", *SCALED, "-k", 3, "--reconstruct").out, ITEMS)
        assert numbers(cli("inverse", "z.csv", "--model", "m.json").out, ITEMS) == pytest.approx(plain)
        assert "rotated together" in cli.error("transform", SURVEY, "--model", "m.json", "-k", 2, status=2)

    @given(seed=st.integers(0, 2**32), k=st.integers(1, 6))
    def test_any_mixture_of_a_simple_structure_is_undone(self, method, seed, k):
        rng = np.random.default_rng(seed)
        simple = np.kron(np.eye(k), np.ones((4, 1))) * rng.uniform(0.4, 0.9, (4 * k, 1))
        mixed = simple @ np.linalg.svd(simple @ np.linalg.qr(rng.normal(size=(k, k)))[0])[2].T
        found = mixed @ simple_structure(mixed, method).matrix
        assert np.sort(abs(found), axis=1) == pytest.approx(np.sort(simple, axis=1), abs=1e-6)


def test_varimax_leaves_a_saddle():
    loadings = np.array([[1, 1], [1, 1], [1, -1], [1, -1]]) * [0.7, 0.5]
    found = loadings @ simple_structure(loadings, "varimax").matrix
    assert np.sort(abs(found), axis=1) == pytest.approx(np.tile([0.2, 1.2], (4, 1)) / np.sqrt(2))


def test_a_table_for_a_paper(cli):
    options = ["-k", 3, "--rotate", "varimax", "--sort", "--cutoff", 0.4, "--digits", 2]
    found = cli.json("loadings", *SCALED, *options)
    strongest = np.argmax(np.abs(found["loadings"]), axis=1)
    assert strongest.tolist() == [0, 0, 0, 1, 1, 1, 2, 2, 2]
    assert (np.diff(np.abs(found["loadings"]).max(axis=1).reshape(3, 3)) < 0).all()
    lines = [line.split() for line in cli("loadings", *SCALED, *options).out.splitlines() if line.startswith("q")]
    assert [len(line) for line in lines] == [3] * 9
    assert "e-" not in cli("loadings", *SCALED, "-k", 9, "--digits", 2).out


def test_kmo_and_bartlett(cli):
    found = cli.json("choose", *SCALED[:3])
    assert (found["kmo"], found["msa"]) == (pytest.approx(KNOWN["kmo"]), pytest.approx(KNOWN["msa"]))
    chi2, p, df = KNOWN["bartlett"].values()
    assert found["bartlett"] == {"chi2": pytest.approx(chi2), "df": df, "p": pytest.approx(p, rel=1e-6, abs=0)}
    x = factors(30, 4, 2)
    for table in (factors(5, 9, 2), np.column_stack([x, x.sum(axis=1)])):
        found = cli.json("choose", write_table("t.csv", table))
        assert (found["kmo"], found["msa"], found["bartlett"]) == (None, None, None)


class TestMatrix:
    @pytest.fixture(autouse=True)
    def files(self):
        FRAME[ITEMS].corr().to_csv("r.csv")
        FRAME[ITEMS].cov().where(np.tri(9, dtype=bool)).to_csv("lower.csv")

    @pytest.mark.parametrize("options", ["r.csv", "r.csv --route svd", "lower.csv --standardize"])
    def test_it_gives_the_rows_eigenvalues(self, cli, options):
        found = cli.json("fit", *options.split(), "--matrix")
        assert found["eigenvalues"] == pytest.approx(KNOWN["eigenvalues"])
        assert (found["rows_used"], found["singular_values"][0]) == (None, None)

    def test_what_needs_n_asks_for_it(self, cli):
        assert "--sample-size" in cli.error("choose", "r.csv", "--matrix", status=2)
        found, by_rows = cli.json("choose", "r.csv", "--matrix", "--sample-size", 80), cli.json("choose", *SCALED)
        assert found["bartlett"] == pytest.approx(by_rows["bartlett"])
        assert found["recommended"] == by_rows["recommended"] == 3

    def test_loadings_compare_and_figures(self, cli):
        found = pca_cli.loadings(FRAME[ITEMS].corr(), matrix=True, k=3, rotate="promax")
        assert found.communalities == pytest.approx(KNOWN["communalities"])
        assert cli.json("compare", "r.csv", "--matrix", "--plots", "p")["agree"]
        cli("plot", "circle", "r.csv", "--matrix", "-o", "circle.svg")

    @pytest.mark.parametrize("command", ["transform", "outliers", "fit --log2", "fit -o z.csv", "plot scores -o z.svg"])
    def test_what_needs_rows_is_refused(self, cli, command):
        assert "--matrix" in cli.error(*command.split(), "r.csv", "--matrix", status=2)

    def test_its_model_scores_no_rows(self, cli):
        cli("fit", "r.csv", "--matrix", "--save", "m.json")
        assert "no means" in cli.error("transform", SURVEY, "--model", "m.json", status=2)

    def test_one_that_no_data_could_give(self, cli):
        write("bad.csv", ",a,b,c\na,1,.9,.9\nb,.9,1,-.9\nc,.9,-.9,1\n")
        assert "least eigenvalue is -0.8," in cli.error("fit", "bad.csv", "--matrix")


@pytest.mark.parametrize("kind", ["cos2", "contribution"])
@pytest.mark.parametrize("options", ["", "--whiten --ddof 1"])
def test_each_rows_quality_and_contribution(cli, kind, options):
    found = numbers(cli("transform", *SCALED, "--kind", kind, *options.split()).out)
    assert found[:5] == pytest.approx(np.array(KNOWN[kind]))


def test_weights_that_are_not_whole_are_factominers_row_weights(cli):
    found = cli.json("fit", *SCALED, "--weights", "w", "--ddof", 1)
    assert found["eigenvalues"] == pytest.approx(KNOWN["weighted"]["eigenvalues"])
    assert "relative" in " ".join(found["notes"])
    found = numbers(cli("transform", *SCALED, "--weights", "w", "--kind", "contribution").out)
    assert found[:5] == pytest.approx(np.array(KNOWN["weighted"]["contribution"]))
