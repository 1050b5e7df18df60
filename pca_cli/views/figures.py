"""Numbers and names as people see them."""

import math
from dataclasses import dataclass

BLANK = "________"


@dataclass(frozen=True)
class Figures:
    digits: int = 6
    blank: bool = False  # for a worksheet

    def __call__(self, value: float | None) -> str:
        if self.blank:
            return BLANK
        if value is None:
            return ""
        if math.isinf(value):
            return "∞" if value > 0 else "-∞"
        return f"{value + 0.0:.{self.digits}{'e' if self._needs_exponent(value) else 'f'}}"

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
        return value != 0 and not 10.0 ** -min(self.digits, 4) <= abs(value) < 1e9


def small(value: float) -> str:
    return f"{value:.1e}" if value else "0"
