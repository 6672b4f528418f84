"""Any value, such as a node or a solver's statistics, in terms that strict JSON can hold."""

import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np


def json_value(value: Any) -> Any:
    """Whatever JSON has no word for becomes text.

    >>> json_value({"cuts": np.int64(3), "gaps": (0.5, math.inf), 7: None})
    {'cuts': 3, 'gaps': [0.5, 'inf'], '7': None}
    """
    match value:
        case None | bool() | str():
            return value
        case np.bool_() | np.ndarray():
            return json_value(value.tolist())
        case Integral():
            return int(value)
        case Real() if math.isfinite(value):
            return float(value)
        case Mapping():
            return {str(name): json_value(item) for name, item in value.items()}
        case list() | tuple():
            return [json_value(item) for item in value]
    return str(value)
