from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pca_cli.analysis.adequacy import Adequacy, adequacy
from pca_cli.analysis.choosing import Choice
from pca_cli.api.keywords import with_keywords
from pca_cli.api.options import ChooseOptions
from pca_cli.api.result import Result
from pca_cli.errors import UsageError
from pca_cli.pca.strategy import AFFORDABLE_SIDE
from pca_cli.views import adequacy as adequacy_view
from pca_cli.views import choose as view
from pca_cli.views.document import Block
from pca_cli.views.numbers import NumberFormat
from pca_cli.workflow.choosing import choice_for
from pca_cli.workflow.fitting import Problem, Purpose

_SCREENED_ON = 10  # components, under --robust: k is the very thing that is not known yet


class ChooseResult(Result):
    _choice: Choice
    _adequacy: Adequacy
    _features: tuple[str, ...]
    _source: str

    def as_json(self) -> Mapping[str, Any]:
        return view.as_json(self._choice) | vars(self._adequacy)

    def as_rows(self) -> Iterable[Sequence[object]]:
        return view.as_rows(self._choice)

    def as_document(self, num: NumberFormat, everything: bool) -> Iterable[Block]:
        yield from view.document(self._choice, self._source, num)
        yield from adequacy_view.document(self._adequacy, self._features, num, everything)


@with_keywords(ChooseOptions)
def choose(options: ChooseOptions) -> ChooseResult:
    """How many components to keep, by several rules, and whether the columns have enough in common."""
    if options.matrix and not options.sample_size:
        raise UsageError("The rules need the number of rows behind the --matrix.\nGive it with --sample-size.")
    purpose = Purpose("all", components=_SCREENED_ON)
    problem = Problem.open(options.input, options.spec, purpose)
    scatter, model = problem.scatter, None
    if scatter.side < AFFORDABLE_SIDE or options.route != "auto":
        model = problem.model(problem.solve(purpose))
    return ChooseResult(
        model.notes if model else problem.notes,
        _choice=choice_for(problem, model),
        _adequacy=adequacy(scatter, scatter.weight) if options.center else Adequacy(),
        _features=problem.preparation.features,
        _source=problem.provenance.name,
    )
