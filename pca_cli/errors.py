"""The errors that users can cause."""


class PcaError(Exception):
    """A message that names the cause, the place and the way out."""

    exit_status = 1


class DataError(PcaError, ValueError):
    """The input cannot be used, or the output cannot be written."""


class UsageError(PcaError, ValueError):
    """The options contradict each other, or are out of range."""

    exit_status = 2


class ConvergenceError(PcaError, ArithmeticError):
    """An iteration ran out of rounds."""

    exit_status = 3


class CellError(DataError):
    """A fault in one cell of an array. Whoever knows where the array came from adds the place."""

    def __init__(self, row: int, column: int, fault: str) -> None:
        super().__init__(row, column, fault)
        self.row, self.column, self.fault = row, column, fault
