"""A model beside its rows: all that a command may ask of them. Each part is worked out when first asked for."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from pca_cli.errors import DataError, UsageError
from pca_cli.pca.model import Model
from pca_cli.pca.spec import FitSpec
from pca_cli.pca.spectrum import Solving
from pca_cli.tables.spec import Input
from pca_cli.workflow.fitting import Problem, Purpose
from pca_cli.workflow.new_data import NewRows
from pca_cli.workflow.rows import LocalRows

if TYPE_CHECKING:
    from pca_cli.analysis.associations import Association


@dataclass
class Study:
    model: Model
    data: Input
    purpose: Purpose
    problem: Problem | None = None  # None under a saved model, whose rows are opened only if they are used
    other_solving: Solving | None = None  # route one's, where the model is route two's and both have run
    remarks: list[str] = field(default_factory=list)  # notes that the work on it adds

    @classmethod
    def of_fit(cls, data: Input, spec: FitSpec, purpose: Purpose) -> "Study":
        problem = Problem.open(data, spec, purpose)
        return cls(problem.fit(purpose), data, purpose, problem)

    @property
    def new_rows(self) -> bool:
        return self.problem is None

    @property
    def has_rows(self) -> bool:
        return not self.model.training.matrix and (self.problem is not None or bool(self.data.data))

    @cached_property
    def rows(self) -> LocalRows:
        if self.problem is None:
            return NewRows(self.model, self.data, self.purpose.rereading)
        if not isinstance(self.problem.rows, LocalRows):
            raise UsageError("This needs rows, and a --matrix has none.\nGive the table that the matrix came from.")
        return self.problem.rows

    @property
    def fitted_rows(self) -> LocalRows:
        """Without those that a robust fit set aside."""
        from pca_cli.workflow.screening import Without

        return Without(self.rows, self.problem.set_aside) if self.problem and self.model.robust else self.rows

    @property
    def source(self) -> str:
        return self.problem.provenance.name if self.problem else self.rows.table.name

    @property
    def notes(self) -> list[str]:
        """Ask last: new rows give theirs only once they have been read."""
        if self.problem:
            return [*self.model.notes, *self.remarks]
        return [*(self.rows.notes if "rows" in vars(self) else ()), *self.remarks]

    @cached_property
    def supplementary(self) -> Sequence["Association"]:
        """How each --supplementary column goes with the components."""
        if not self.data.select.supplementary:
            return []
        from pca_cli.workflow.associating import associate

        return associate(self.fitted_rows, self.model, self.rows.table.supplementary, self.remarks)

    @cached_property
    def associations(self) -> Sequence["Association"]:
        """Likewise for every carried column that could, where none is named."""
        if self.data.select.supplementary or not self.has_rows:
            return self.supplementary
        from pca_cli.workflow.associating import associate, telling_columns

        return associate(self.fitted_rows, self.model, telling_columns(self.rows), [])

    def require(self, components: int, what: str) -> None:
        if components > (k := self.model.k):
            most = len(self.model.eigenvalues)
            advice = f"Fit with -k {components}." if components <= most else "Draw `scores` or `loadings` instead."
            raise DataError(f"{what} needs {components} components, and the fit keeps {k} of {most}.\n{advice}")
