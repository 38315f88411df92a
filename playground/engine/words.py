"""Sentences as bags of words."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from playground.engine.base import Array


def word_counts(sentences: Sequence[str]) -> tuple[tuple[str, ...], Array]:
    """The lowercase words in order of first use, and their counts, shape (sentences, words)."""
    bags = [Counter(re.findall(r"\w+(?:['’]\w+)*", sentence.lower())) for sentence in sentences]
    words = tuple(dict.fromkeys(word for bag in bags for word in bag))
    return words, np.array([[bag[word] for word in words] for bag in bags], dtype=float)
