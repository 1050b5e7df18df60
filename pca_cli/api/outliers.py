from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from pca_cli.analysis.limits import check_alpha
from pca_cli.api.keywords import with_keywords
from pca_cli.api.options import OutliersOptions
from pca_cli.api.result import Result
from pca_cli.api.studies import study_of
from pca_cli.views import outliers as view
from pca_cli.views.document import Block
from pca_cli.views.numbers import NumberFormat
from pca_cli.workflow.fitting import Purpose
from pca_cli.workflow.monitoring import COLUMNS, Monitor, Outliers, find_outliers
from pca_cli.workflow.study import Study

if TYPE_CHECKING:
    import polars as pl

    from pca_cli.tables.writing.writer import RowWriter


class OutliersResult(Result):
    _found: Outliers

    def as_json(self) -> Mapping[str, Any]:
        return view.as_json(self._found)

    def to_polars(self) -> "pl.DataFrame":
        """Every row, as `--format csv` gives it."""
        from pca_cli.tables.writing.frames import frame_of_batches

        monitor = self._found.monitor
        scan = monitor.rows.again()
        return frame_of_batches(scan.table.carried, COLUMNS, [(b, monitor.cells(scan, b)) for b in scan.batches])

    def as_rows(self) -> Iterable[Sequence[object]]:
        frame = self.to_polars()
        return [frame.columns, *frame.iter_rows()]

    def as_document(self, num: NumberFormat, everything: bool) -> Iterable[Block]:
        return view.document(self._found, num)


@with_keywords(OutliersOptions)
def outliers(options: OutliersOptions) -> OutliersResult:
    """The rows that lie far out (Hotelling's T²) or fit badly (Q)."""
    study, monitor = _monitored(options)
    found = find_outliers(monitor)
    return OutliersResult(study.notes, _found=found)


def write_outliers(options: OutliersOptions, writer: "RowWriter") -> list[str]:
    """Stream every row's verdict, and return the notes."""
    study, monitor = _monitored(options)
    monitor.write(writer)
    no_q = [] if monitor.limits.q else [f"The Q limit is {monitor.limits.q_method}."]
    return [*study.notes, *writer.notes, *no_q]


def _monitored(options: OutliersOptions) -> tuple[Study, Monitor]:
    check_alpha(options.alpha)
    purpose = Purpose(rereading="fast" if options.model is None else "seldom", limits=True, robust=True)
    study = study_of(options, purpose)
    return study, Monitor.of(study, options.alpha)
