"""A matrix as papers, R and SPSS print it gives the same square array."""

import numpy as np
import pandas as pd
import pytest
from support import write

from pca_cli.errors import DataError, UsageError
from pca_cli.tables.matrix import read_matrix
from pca_cli.tables.spec import Input, SelectSpec

R = np.array([[1, 0.5, -0.3, 0.1], [0.5, 1, 0.2, 0.4], [-0.3, 0.2, 1, 0.6], [0.1, 0.4, 0.6, 1]])
NAMES = ("age", "bmi", "chol", "dose")
NAMED = {
    "whole": ",age,bmi,chol,dose\nage,1,.5,-.3,.1\nbmi,.5,1,.2,.4\nchol,-.3,.2,1,.6\ndose,.1,.4,.6,1\n",
    "header only": "age,bmi,chol,dose\n1,.5,-.3,.1\n.5,1,.2,.4\n-.3,.2,1,.6\n.1,.4,.6,1\n",
    "row names only": "age,1,.5,-.3,.1\nbmi,.5,1,.2,.4\nchol,-.3,.2,1,.6\ndose,.1,.4,.6,1\n",
    "reordered": "x,age,bmi,chol,dose\nbmi,.5,1,.2,.4\nage,1,.5,-.3,.1\nchol,-.3,.2,1,.6\ndose,.1,.4,.6,1\n",
    "lower, padded": ",age,bmi,chol,dose\nage,1,,,\nbmi,.5,1,,\nchol,-.3,.2,1,\ndose,.1,.4,.6,1\n",
    "lower, ragged": "age,bmi,chol,dose\n1\n.5,1\n-.3,.2,1\n.1,.4,.6,1\n",
    "lower, no diagonal": ",age,bmi,chol,dose\nage,,,,\nbmi,.5,,,\nchol,-.3,.2,,\ndose,.1,.4,.6,\n",
    "lower, names above only": "age,bmi,chol,dose\n.5\n-.3,.2\n.1,.4,.6\n",
    "upper": "var;age;bmi;chol;dose\nage;1;0,5;-0,3;0,1\nbmi;;1;0,2;0,4\nchol;;;1;0,6\ndose;;;;1\n",
    "upper, no diagonal": ",age,bmi,chol,dose\nage,,.5,-.3,.1\nbmi,,,.2,.4\nchol,,,,.6\ndose,,,,\n",
    "upper, cut": ",bmi,chol,dose\nage,.5,-.3,.1\nbmi,,.2,.4\nchol,,,.6\n",
    "dashes": ",age,bmi,chol,dose\nage,-,.5,-.3,.1\nbmi,.5,-,.2,.4\nchol,-.3,.2,-,.6\ndose,.1,.4,.6,-\n",
    "R": "  age bmi chol dose\nage 1 0.5 -0.3 0.1\nbmi 0.5 1.0  0.2 0.4\nchol -0.3 0.2 1.0 0.6\ndose 0.1 0.4 0.6 1.0\n",
    "R, wrapped": "  age bmi chol\nage 1.0 0.5 -0.3\nbmi 0.5 1.0 0.2\nchol -0.3 0.2 1.0\ndose 0.1 0.4 0.6\n"
    "  dose\nage 0.1\nbmi 0.4\nchol 0.6\ndose 1.0\n",
    "R's as.dist": "      age  bmi chol\nbmi   0.5\nchol -0.3  0.2\ndose  0.1  0.4  0.6\n",
    "a paper": "Table 2\nVariable\tM\tSD\t1\t2\t3\t4\n1. age\t41.2\t9.1\t—\n2. bmi\t24.0\t3.3\t.50**\t—\n"
    "3. chol\t5.1\t1.2\t−.30*\t.20\t—\n4. dose\t2.0\t0.4\t.10\t.40**\t.60***\t—\nNote. *p < .05.\n",
    "a paper, three columns": "Variable,1,2,3\n1. age,,,\n2. bmi,.5,,\n3. chol,-.3,.2,\n4. dose,.1,.4,.6\n",
    "SPSS correlations": "Correlations,,,,,\n,,age,bmi,chol,dose\n"
    + "".join(
        f"{name},Pearson Correlation,{','.join(map(str, row))}\n,Sig. (2-tailed),,.01,.2,.3\n,N,50,50,50,50\n"
        for name, row in zip(NAMES, R.tolist(), strict=True)
    )
    + "**. Correlation is significant.,,,,,\n",
    "SPSS factor": ",,age,bmi,chol,dose\nCorrelation,age,1,.5,-.3,.1\n,bmi,.5,1,.2,.4\n,chol,-.3,.2,1,.6\n"
    ",dose,.1,.4,.6,1\nSig. (1-tailed),age,,.1,.1,.1\n,bmi,.1,,.1,.1\n,chol,.1,.1,,.1\n,dose,.1,.1,.1,\n",
}
BARE = {
    "whole": "1,.5,-.3,.1\n.5,1,.2,.4\n-.3,.2,1,.6\n.1,.4,.6,1\n",
    "lower": "1\n.5 1\n-.3 .2 1\n.1 .4 .6 1\n",
    "lower, no diagonal": ".5\n-.3 .2\n.1 .4 .6\n",
    "upper": "1,.5,-.3,.1\n1,.2,.4\n1,.6\n1\n",
    "R": "     [,1] [,2] [,3] [,4]\n[1,] 1 .5 -.3 .1\n[2,] .5 1 .2 .4\n[3,] -.3 .2 1 .6\n[4,] .1 .4 .6 1\n",
}


def read(data, **select):
    return read_matrix(Input([write("m.txt", data) if isinstance(data, str) else data], select=SelectSpec(**select)))


@pytest.mark.parametrize("form", NAMED)
def test_with_names(form):
    _, names, matrix, _ = read(NAMED[form])
    assert (names, matrix.tolist()) == (NAMES, R.tolist())


@pytest.mark.parametrize("form", BARE)
def test_without_names(form):
    _, names, matrix, _ = read(BARE[form])
    assert (names, matrix.tolist()) == (("col1", "col2", "col3", "col4"), R.tolist())


@pytest.mark.parametrize("names", [NAMES, range(4), range(900, 908, 2)])
@pytest.mark.parametrize("via", ["frame", "csv", "xlsx", "parquet"])
def test_as_pandas_holds_and_saves_it(via, names):
    frame, path = pd.DataFrame(1.234 * R, names, list(map(str, names))), f"m.{via}"
    if via != "frame":
        {"csv": frame.to_csv, "xlsx": frame.to_excel, "parquet": frame.to_parquet}[via](path)
    _, found, matrix, _ = read_matrix(Input([frame if via == "frame" else path]))
    assert found == tuple(map(str, names))
    np.testing.assert_allclose(matrix, 1.234 * R, rtol=1e-15)


def test_an_array_and_a_triangle_of_covariances():
    assert read(4 * R)[2].tolist() == (4 * R).tolist()
    assert read("4\n2 9\n1 3 5\n")[2].tolist() == [[4, 2, 1], [2, 9, 3], [1, 3, 5]]
    assert read("a,b\n2,1\n1,3\n")[2].tolist() == [[2, 1], [1, 3]]


def test_columns_are_chosen_on_both_sides():
    _, names, matrix, _ = read(NAMED["upper"], columns=("dose,age:chol",), exclude=("bmi",))
    assert (names, matrix.tolist()) == (("dose", "age", "chol"), R[np.ix_([3, 0, 2], [3, 0, 2])].tolist())


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("a,b\n1,2\n3,4\n5,6\n", "3 rows of 2 numbers, so it is not square"),
        ("a,b\n" + "1,2\n" * 2000, "not square"),
        (NAMED["whole"].replace("bmi,.5", "bmi,.55"), 'row "age" has 0.5 for "bmi", and row "bmi" has 0.55'),
        (NAMED["lower, padded"].replace("-.3,", "?,"), r'line 4: the row \("chol"\) has 2 numbers'),
        ("a,b\nx,y\n", "holds no matrix"),
    ],
)
def test_what_is_no_matrix(text, said):
    with pytest.raises(DataError, match=said):
        read(text)


def test_options_on_rows_are_refused():
    with pytest.raises(UsageError, match="--weights"):
        read(R, weights="1")
