"""`fit` and `compare`: the worked example, scikit-learn's answers, and the errors."""

import numpy as np
import pytest
from sklearn.decomposition import PCA
from support import IRIS_NAMES, IRIS_VALUES, ROOT, correlated, numbers, records, same_signs, write, write_table

ROUTES = ["evd", "svd"]
SIX_DECIMALS = 5.1e-7


@pytest.mark.parametrize("route", ROUTES)
def test_the_worked_example(cli, route):
    found = cli.json("fit", "iris.csv", "--route", route)
    published = {
        "mean": [5.843333, 3.054000, 3.758667, 1.198667],
        "eigenvalues": [4.196675, 0.240629, 0.078000, 0.023525],
        "singular_values": [25.089864, 6.007853, 3.420535, 1.878502],
        "components": [[0.361590, -0.082269, 0.856572, 0.358844], [0.656540, 0.729712, -0.175767, -0.074706]],
        "reconstruction_mse": 0.025381,
    }
    for key, expected in published.items():
        assert np.array(found[key]) == pytest.approx(np.array(expected), abs=SIX_DECIMALS), key
    assert (found["route"], found["rounds"], found["k"], found["rank"]) == (route, 16, 2, 4)
    assert (found["features"], found["carried"]) == (IRIS_NAMES[:4], IRIS_NAMES[4:])


def test_the_report_fits_80_columns_and_names_the_bundled_copy(cli):
    out = cli("fit", "iris.csv", "--route", "svd").out
    assert max(map(len, out.splitlines())) <= 80
    for expected in ("bundled copy", "4.196675", "25.089864", "92.46%", "0.856572", "0.025381", "16 rounds"):
        assert expected in out


def test_a_real_file_named_iris_wins(cli):
    write("iris.csv", "a,b\n1,2\n3,5\n4,4\n")
    assert cli.json("fit", "iris.csv")["features"] == ["a", "b"]


def test_the_test_set_standardised(cli):
    found = cli.json("fit", ROOT / "data" / "testSet.txt", "--standardize", "--variance", 0.95)
    assert found["eigenvalues"] == pytest.approx([2.918498, 0.914030, 0.146757, 0.020715], abs=SIX_DECIMALS)
    assert (found["k"], found["features"]) == (2, ["col1", "col2", "col3", "col4"])


@pytest.mark.parametrize("route", [*ROUTES, "auto"])
@pytest.mark.parametrize("shape", [(200, 3), (90, 17), (300, 70), (12, 40), (80, 200), (10, 10)])
def test_scikit_learn_agrees(cli, shape, route):
    x = correlated(*shape)
    theirs = PCA(3, svd_solver="full").fit(x)
    found = cli.json("fit", write_table("t.csv", x), "-k", 3, "--ddof", 1, "--route", route, "-o", "z.csv")
    assert found["eigenvalues"][:3] == pytest.approx(theirs.explained_variance_, rel=1e-11)
    assert found["explained_ratio"][:3] == pytest.approx(theirs.explained_variance_ratio_, rel=1e-11)
    assert found["singular_values"][:3] == pytest.approx(theirs.singular_values_, rel=1e-11)
    assert np.array(found["components"]) == pytest.approx(theirs.components_, abs=1e-9)  # the same sign rule
    assert len(found["eigenvalues"]) == min(shape[0] - 1, shape[1])
    with open("z.csv") as scores:
        assert numbers(scores.read()) == pytest.approx(theirs.transform(x), abs=1e-8)
    mse = ((x - theirs.inverse_transform(theirs.transform(x))) ** 2).mean()
    assert found["reconstruction_mse"] == pytest.approx(mse, rel=1e-9, abs=1e-25)


@pytest.mark.parametrize("ddof", [0, 1])
def test_standardised_eigenvalues_are_the_correlation_matrixs(cli, ddof):
    found = cli.json("fit", "iris.csv", "--standardize", "--ddof", ddof)
    assert found["eigenvalues"] == pytest.approx(np.linalg.eigvalsh(np.corrcoef(IRIS_VALUES.T))[::-1], rel=1e-12)
    assert found["scale"] == pytest.approx(IRIS_VALUES.std(axis=0, ddof=ddof), rel=1e-14)


@pytest.mark.parametrize("route", ROUTES)
def test_no_center_is_the_plain_svd(cli, route):
    _, sigma, vt = np.linalg.svd(IRIS_VALUES)
    found = cli.json("fit", "iris.csv", "--no-center", "--route", route)
    ours = np.array(found["components"]).T
    assert found["singular_values"] == pytest.approx(sigma, rel=1e-11)
    assert ours == pytest.approx(same_signs(vt[:2].T, ours), abs=1e-11)


@pytest.mark.parametrize("route", ROUTES)
def test_two_standardised_columns_get_one_sign(cli, route):
    found = cli.json("fit", "iris.csv", "--columns", "1,3", "--standardize", "--route", route)
    assert np.array(found["components"]) == pytest.approx(np.array([[1, 1], [1, -1]]) / np.sqrt(2))


@pytest.mark.parametrize(("share", "k"), [(0.5, 1), (0.93, 2), (0.98, 3), (1, 4)])
def test_variance_keeps_the_least_k_that_reaches_it(cli, share, k):
    assert cli.json("fit", "iris.csv", "--variance", share)["k"] == k


def test_a_dominant_feature_is_named(cli):
    note = cli("fit", write_table("t.csv", IRIS_VALUES * [1, 1000, 1, 1])).err
    assert all(word in note for word in ('"x2"', "--standardize", "--exclude"))
    assert cli("fit", "t.csv", "--quiet").err == ""


def test_csv_has_full_precision(cli):
    rows = records(cli("fit", "iris.csv", "--format", "csv").out)
    assert [float(row["eigenvalue"]) for row in rows] == cli.json("fit", "iris.csv")["eigenvalues"]
    assert [row["kept"] for row in rows] == ["yes", "yes", "no", "no"]


def test_scores_on_stdout_move_the_report_to_stderr(cli):
    result = cli("fit", "iris.csv", "-o", "-")
    assert len(records(result.out)) == 150
    assert "4.196675" in result.err


def test_compare_shows_that_the_routes_agree(cli):
    found = cli.json("compare")
    assert found["agree"]
    assert max(found["max_eigenvalue_diff"], found["max_score_diff"]) < 1e-12
    assert all(found[route]["rounds"] == 16 and found[route]["residual"] < 1e-11 for route in ROUTES)
    assert "the routes agree" in cli("compare").out


@pytest.mark.parametrize(
    ("content", "options", "said"),
    [
        ("", [], "is empty"),
        ("a,b\n", [], "no data rows"),
        ("a,b\n1,2\n", [], "at least two rows"),
        ("a,b\nx,y\nz,w\n", [], "no column of numbers"),
        ("a,b\n1,2\n1,2\n", [], "constant"),
        ("a,b\n1,2\n3,5\n4,4\n", ["-k", 3], "Use -k 2 or less"),
        ("a,b\n1,2\n2,4\n4,8\n", ["-k", 2, "--whiten"], "rank 1"),
        ("a,b\n1,2\n3,5\n", ["--ddof", 2], "nothing to divide by"),
    ],
)
def test_data_that_cannot_be_fitted(cli, content, options, said):
    assert said in cli.error("fit", write("t.csv", content), *options)


def test_paths_that_are_no_file(cli):
    assert "nowhere.csv" in cli.error("fit", "nowhere.csv")
    assert "data/iris.csv" in cli.error("fit", "data/iris.csv")
    assert "directory" in cli.error("fit", ".")


@pytest.mark.parametrize(
    "options",
    [
        "-k 0",
        "-k 2 --variance 0.9",
        "--variance 95",
        "--variance nan",
        "--tol nan",
        "--route qr",
        "--digits 40",
        "--sep ab",
        "--encoding klingon",
        "--json --format csv",
        "--unheard-of",
    ],
)
def test_bad_usage_is_status_2(cli, options):
    assert options.split()[0] in cli.error("fit", "iris.csv", *options.split(), status=2)


@pytest.mark.parametrize("command", ["fit", "transform", "trace", "compare"])
def test_no_convergence_is_status_3_with_nothing_on_stdout(cli, command):
    assert "--max-rounds" in cli.error(command, "iris.csv", "--max-rounds", 15, status=3)
    cli(command, "iris.csv", "--max-rounds", 16)
