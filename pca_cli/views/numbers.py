"""Numbers as people see them."""

import math
from dataclasses import dataclass, replace

from pca_cli.jacobi.arrays import Matrix

BLANK = "________"


@dataclass(frozen=True)
class NumberFormat:
    digits: int = 6
    blank: bool = False  # for a worksheet
    exponents: bool = True

    def fixed(self) -> "NumberFormat":
        """For a bounded quantity, such as a correlation, whose small values are simply small."""
        return replace(self, exponents=False)

    def alike(self, values: Matrix) -> "NumberFormat":
        """For a table in one unit: fixed decimals, unless the unit is one in which they would show little."""
        return self.fixed() if 0.1 <= abs(values).max() < 1e9 else self

    def __call__(self, value: float | None) -> str:
        if self.blank:
            return BLANK
        if value is None or math.isnan(value):
            return ""
        if math.isinf(value):
            return "∞" if value > 0 else "-∞"
        return f"{value:z.{self.digits}{'e' if self._needs_exponent(value) else 'f'}}"

    def term(self, value: float) -> str:
        """As it stands after an operator."""
        return f"({self(value)})" if value < 0 and not self.blank else self(value)

    def share(self, value: float) -> str:
        return BLANK if self.blank else f"{value:.2%}"

    def rounding(self, value: float) -> float:
        """The most by which the value, as shown, is off."""
        exponent = math.floor(math.log10(abs(value))) if self._needs_exponent(value) else 0
        return 0.5 * 10.0 ** (exponent - self.digits)

    def _needs_exponent(self, value: float) -> bool:
        return self.exponents and value != 0 and not 10.0 ** -min(self.digits, 4) <= abs(value) < 1e9


def p_value(p: float, equals: str = "") -> str:
    return "< 1e-16" if p < 1e-16 else f"{equals}{p:.1e}" if p < 1e-3 else f"{equals}{p:.4f}"


def small(value: float) -> str:
    return f"{value:.1e}" if value else "0"
