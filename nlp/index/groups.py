from collections.abc import Sequence

import numpy as np

from nlp.encoder.reading import Reading


def like_ones(texts: Sequence[Reading], least: float) -> list[list[int]]:
    """Their places, in groups. Each joins the first group whose first text has that cosine."""
    groups: list[list[int]] = []
    firsts = np.array([text.vector for text in texts], np.float32)  # overwritten from the top
    for place, text in enumerate(texts):
        alike = np.flatnonzero(np.einsum("ne,e->n", firsts[: len(groups)], text.vector) >= least)
        if len(alike):
            groups[alike[0]].append(place)
        else:
            firsts[len(groups)] = text.vector
            groups.append([place])
    return groups
