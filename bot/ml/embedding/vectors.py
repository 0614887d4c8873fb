"""What the search models give."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Vectors: TypeAlias = NDArray[np.float32]


class Reading(NamedTuple):
    """What the English models make of a question and a passage."""

    relevance: float  # from about -5 to 5; comparable only among the passages for one question
    similarity: float
    asked: list[tuple[str, Vectors]]
    said: list[tuple[str, Vectors]]
