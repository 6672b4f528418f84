"""A fixture under which a `TourModel` has one strategy only, so that each is tested alone."""

import pytest

from knightstour.model.cpsat import enumeration
from knightstour.model.cpsat.strategies.parameters import BARE
from knightstour.model.cpsat.strategies.portfolio import Portfolio, Strategy


@pytest.fixture(params=["formulation", "_spaced", "placed"], ids=["counted", "spaced", "placed"])
def strategy(request, monkeypatch):
    def finders(portfolio):
        return [Strategy(lambda: getattr(portfolio, request.param), [BARE])]

    monkeypatch.setattr(Portfolio, "_finders", finders)
    monkeypatch.setattr(Portfolio, "_improvers", finders)
    if request.param != "placed":
        monkeypatch.setattr(enumeration, "_LARGEST_PLACED", 0)
