"""Independent random streams, all from the document's one seed."""

from zlib import crc32

import numpy as np

from playground.engine.base import Rng


def stream(seed: int, purpose: str) -> Rng:
    """A fresh generator. Drawing more for one purpose never changes what another gets."""
    return np.random.default_rng([seed, crc32(purpose.encode(errors="surrogatepass"))])
