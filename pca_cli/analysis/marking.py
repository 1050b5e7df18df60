"""Marking a hand calculation of one round, and naming the likely slip."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import product

import numpy as np

from pca_cli.analysis.working import Step, Working, turn
from pca_cli.errors import UsageError
from pca_cli.jacobi.arrays import Matrix
from pca_cli.jacobi.rotation import rotation

_ANSWER = re.compile(r"\s*([^=\s]+)\s*=\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?)\s*°?\s*")
_ENTRY = re.compile(r"[abg](?:(\d)(\d)|(\d+)_(\d+))")
_KEYS = ("p", "q", "theta", "deg", "c", "s")
_LOOSE = 20  # times the allowance, within which a miss is put down to rounding


@dataclass(frozen=True)
class Answer:
    key: str
    typed: str

    @property
    def value(self) -> float:
        return float(self.typed)

    @property
    def last_digit(self) -> float:
        return 10.0 ** int(Decimal(self.typed).as_tuple().exponent)

    @property
    def entry(self) -> tuple[int, int] | None:
        if match := _ENTRY.fullmatch(self.key):
            i, j = (int(index) - 1 for index in match.groups() if index)
            return i, j
        return None


@dataclass(frozen=True)
class Mark:
    answer: Answer
    expected: float
    right: bool
    cause: str | None


def read_answers(text: str) -> list[Answer]:
    answers = []
    for item in text.lower().replace("−", "-").replace("θ", "theta").split(","):
        if not (match := _ANSWER.fullmatch(item)) or not (match[1] in _KEYS or _ENTRY.fullmatch(match[1])):
            raise UsageError(
                f'--check cannot read "{item.strip()}".\nWrite key=number, as in theta=1.172,c=0.3883. The keys are '
                f"{', '.join(_KEYS)}, and entries after the rotation, such as a14 or a1_12."
            )
        answers.append(Answer(match[1], match[2]))
    return answers


@dataclass(frozen=True)
class _Attempt:
    """The figures that one way of working gives."""

    theta: float
    deg: float
    c: float
    s: float
    after: Matrix

    def figure(self, answer: Answer) -> float:
        return float(self.after[answer.entry] if answer.entry else getattr(self, answer.key))


def mark(working: Working, step: Step, answers: list[Answer], rounding: Callable[[float], float]) -> list[Mark]:
    """`rounding` gives the most by which a displayed number can differ from the true one."""
    pivot, marks = step.pivot, []
    right, allowed = _attempt(step, pivot.theta), _allowance(working, step, rounding)
    right = replace(right, c=pivot.c, s=pivot.s, after=step.after)
    for answer in answers:
        if answer.key in ("p", "q"):
            expected = getattr(pivot, answer.key) + 1
            causes = {
                expected - 1: "Rows and columns count from 1.",
                pivot.p + pivot.q + 2 - expected: "The pivot is taken above the diagonal, so p < q.",
            }
            cause = causes.get(
                answer.value, "The pivot is the off-diagonal entry of largest magnitude, of either sign."
            )
            marks.append(Mark(answer, expected, answer.value == expected, None if answer.value == expected else cause))
            continue
        if answer.entry and not 0 <= min(answer.entry) <= max(answer.entry) < working.size:
            raise UsageError(f"--check {answer.key}: the matrix is only {working.size} × {working.size}.")
        slack = (answer.last_digit + allowed.figure(answer)) * (1 + 1e-9)
        miss = abs(answer.value - right.figure(answer))
        fitting = (
            why for why, slip in _slips(working, step, right) if abs(answer.value - slip.figure(answer)) <= slack
        )
        near = "It is close: keep all the displayed digits until the end." if miss <= _LOOSE * slack else None
        marks.append(Mark(answer, right.figure(answer), miss <= slack, None if miss <= slack else next(fitting, near)))
    return marks


def _attempt(step: Step, theta: float) -> _Attempt:
    c, s = math.cos(theta), math.sin(theta)
    j = turn(len(step.v), step.pivot.p, step.pivot.q, c, s)
    return _Attempt(theta, math.degrees(theta), c, s, j.T @ step.before @ j)


def _allowance(working: Working, step: Step, rounding: Callable[[float], float]) -> _Attempt:
    """How far each figure can move when the displayed inputs move within their rounding."""
    pivot, a = step.pivot, step.before
    # A tiny entry is displayed with an exponent, but may fairly be copied at the decimals of the others.
    blur = np.maximum(np.vectorize(rounding)(a), min(rounding(1.0), rounding(abs(a).max())))
    places = ((pivot.p, pivot.p), (pivot.q, pivot.q), (pivot.p, pivot.q))
    a_pp, a_qq, a_pq = np.array(list(product(*((a[at] - blur[at], a[at] + blur[at]) for at in places)))).T
    a_pq = np.where(a_pq * np.sign(pivot.a_pq) > 0, a_pq, pivot.a_pq * 1e-9)  # its sign is never in doubt
    c, s = rotation(a_pp, a_qq, a_pq, working.settings.angle)
    moved = abs(np.arctan2(s, c) - pivot.theta)
    if working.settings.angle == "small":
        moved = np.minimum(moved, abs(math.pi / 2 - moved))  # at ±45° the root flips, which is no rounding error
    theta = float(moved.max()) + rounding(1.0)
    entry = theta + rounding(1.0)
    j, j_blur = abs(step.j), np.zeros_like(a)
    j_blur[np.ix_([pivot.p, pivot.q], [pivot.p, pivot.q])] = entry
    through_j = j_blur @ abs(a) @ j
    through_a = j.T @ (blur @ j + np.vectorize(rounding)(step.halfway))
    return _Attempt(theta, math.degrees(theta), entry, entry, through_a + through_j + through_j.T)


def _slips(working: Working, step: Step, right: _Attempt) -> Iterator[tuple[str, _Attempt]]:
    y, x, tangent = step.tangent
    theta, small = right.theta, math.atan(tangent) / 2
    if working.settings.angle == "small":
        yield "That is the atan2 root. With --angle small, θ = ½·atan(tan 2θ).", _attempt(step, math.atan2(y, x) / 2)
    else:
        why = "That is atan in place of atan2: with a negative denominator, 2θ lies past 90°. Or use --angle small."
        yield why, _attempt(step, small)
    for angle in (math.atan2(y, -x) / 2, -small, -theta):
        why = "The denominator is swapped, or J is transposed: it is a_qq − a_pp, and J has +s above the diagonal."
        yield why, _attempt(step, angle)
    why = "Degrees and radians are mixed up: theta is in radians and deg in degrees. Check the calculator's mode."
    for angle in (right.deg, math.radians(theta), math.degrees(small)):
        yield why, replace(_attempt(step, angle), deg=theta)
    for angle in (2 * theta, 2 * small):
        yield "The ½ is missing: the arctangent gives 2θ, so halve it.", _attempt(step, angle)
    if working.data:
        n, divisor = working.data.scatter.weight, working.data.scatter.divisor
        if working.route == "svd":
            yield "The Gram matrix is not divided by n.", replace(right, after=right.after / divisor)
        elif divisor == n > 1:
            why = "That divides by n − 1, and this trace divides by n. For n − 1, use --ddof 1."
            yield why, replace(right, after=right.after * n / (n - 1))
        else:
            why = f"That divides by n, and this trace divides by n − {working.spec.ddof}."
            yield why, replace(right, after=right.after * divisor / n)
    yield "The 2 in the numerator 2·a_pq is missing.", _attempt(step, math.atan2(y / 2, x) / 2)
    yield "atan2's arguments are swapped, as a spreadsheet takes them.", _attempt(step, math.atan2(x, y) / 2)
    yield "c and s are exchanged: c = cos θ and s = sin θ.", replace(right, c=right.s, s=right.c)
    yield "That is the entry before the rotation.", replace(right, after=step.before)
    yield "That is C = A·J. The rows have still to be rotated: B = Jᵀ·C.", replace(right, after=step.halfway)
