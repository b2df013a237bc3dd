"""Keeps the charts that were drawn last, since viewers mostly ask for the same ones."""

from collections.abc import Callable
from dataclasses import dataclass, field

from evenhand.analysis.parallel import once_at_a_time
from evenhand.analysis.registry import Result
from evenhand.analysis.view import Request, View
from evenhand.components.charts.base import Spec


@dataclass(frozen=True)
class _Wanted:
    """A result follows from its view and request, so those two stand for it."""

    view: View
    request: Request
    draw: Callable[[Result], Spec]
    result: Result = field(compare=False)


def drawn(result: Result, draw: Callable[[Result], Spec]) -> Spec:
    """Callers must not change the spec."""
    return _drawn(_Wanted(result.view, result.request, draw, result))


@once_at_a_time(128)
def _drawn(wanted: _Wanted) -> Spec:
    return wanted.draw(wanted.result)
