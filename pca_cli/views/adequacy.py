"""KMO and Bartlett's test."""

from collections.abc import Iterator, Sequence

import numpy as np

from pca_cli.analysis.adequacy import Adequacy
from pca_cli.views.document import Block, Facts, Heading, Paragraph, TextTable
from pca_cli.views.numbers import NumberFormat, p_value

_SHOWN = 10
# Kaiser and Rice's own words, from 0.9 down.
_GRADES = {0.9: "marvellous", 0.8: "meritorious", 0.7: "middling", 0.6: "mediocre", 0.5: "miserable", 0: "unacceptable"}


def document(found: Adequacy, features: Sequence[str], num: NumberFormat, everything: bool) -> Iterator[Block]:
    if found.kmo is None or found.msa is None:
        return
    num = num.fixed()
    grade = next(word for least, word in _GRADES.items() if found.kmo >= least)
    facts = {"KMO": f"{num(found.kmo)}, which Kaiser calls {grade}"}
    if test := found.bartlett:
        facts["Bartlett"] = (
            f"χ² = {test.chi2:,.2f} on {test.df:,} df, p {p_value(test.p, '= ')}, against unrelated columns"
        )
    yield from (Heading("Whether the columns have enough in common"), Facts(facts))
    order = [j for j in np.argsort(found.msa, kind="stable") if not np.isnan(found.msa[j])]
    shown = order if everything else order[:_SHOWN]
    yield TextTable(["feature", "adequacy (MSA)"], [[features[j], num(found.msa[j])] for j in shown])
    rest = (
        f" These are the lowest {len(shown)} of {len(order):,}: all are in --json." if len(shown) < len(order) else ""
    )
    yield Paragraph(f"A feature under 0.5 shares little with the others.{rest}")
