"""Three ways to learn a codebook. Each yields it after every round, so that it can be watched."""

from collections import deque
from collections.abc import Iterator
from contextlib import nullcontext

import numpy as np
from numpy.typing import ArrayLike

from latticescope.coding.blas import single_threaded
from latticescope.coding.codes import EXACT_PENALTY, as_rows, encode, require_choice
from latticescope.coding.locality import exact_weights
from latticescope.coding.parameters import ATOMS, SPARSITY
from latticescope.operators import checkpoint, report

LEARNERS = ("k-means", "dictionary", "incremental")
ROUNDS = 12

_SAMPLES_IN_A_ROUND = 50, 400  # the fewest and most of the incremental update, which takes one for each atom
_GROWTH = 2
_KEPT_WEIGHT = 0.01
_INCREMENTAL_SIGMA = 0.2  # of squared distances in the unit ball. The paper's 100 would keep no atom


def learn_codebook(
    descriptors: ArrayLike,
    atoms: int = int(ATOMS.default),
    learner: str = "k-means",
    *,
    sparsity: float = SPARSITY.default,
    rounds: int = ROUNDS,
    seed: int | None = 0,
) -> np.ndarray:
    """(atoms, dim) float32. `dictionary` and `incremental` keep atoms in the unit ball, where descriptors should lie.

    >>> sorted(learn_codebook([[0], [1], [10], [11]], 2).ravel().tolist())
    [0.5, 10.5]
    """
    steps = codebook_steps(descriptors, atoms, learner, sparsity=sparsity, rounds=rounds, seed=seed)
    return deque(steps, maxlen=1)[0]


def codebook_steps(
    descriptors: ArrayLike,
    atoms: int,
    learner: str,
    *,
    sparsity: float = SPARSITY.default,
    rounds: int = ROUNDS,
    seed: int | None = 0,
) -> Iterator[np.ndarray]:
    """The first codebook, and that after each round."""
    require_choice("learner", learner, LEARNERS)
    rows, count, rng = as_rows(descriptors, "descriptors", np.float32), ATOMS.check(atoms), np.random.default_rng(seed)
    if count > len(rows):
        raise ValueError(f"{count:,} atoms need as many descriptors, and there are {len(rows):,}. Use fewer atoms.")
    if rounds < 0:
        raise ValueError(f"rounds must be 0 or more, not {rounds}.")
    first = rows[rng.choice(len(rows), int(count), replace=False)]
    if learner == "k-means":
        steps = _k_means(rows, first, rng)
    elif learner == "dictionary":
        steps = _dictionary(rows, first, SPARSITY.check(sparsity), rng)
    else:
        steps = _incremental(rows, learn_codebook(rows, atoms, seed=seed), rng)
    for done in range(rounds + 1):
        report("Learning the codebook", done / (rounds + 1))
        with nullcontext() if learner == "k-means" else single_threaded():
            codebook = next(steps)
        yield codebook


def _k_means(rows: np.ndarray, codebook: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Lloyd's rounds. An atom that nothing chose starts again at a descriptor."""
    while True:
        yield codebook
        codes = encode(rows, codebook, "vq")
        sizes = np.bincount(codes.indices, minlength=len(codebook))
        codebook = codes.T @ rows / np.maximum(sizes, 1)[:, None].astype(np.float32)
        codebook[sizes == 0] = rng.choice(rows, np.count_nonzero(sizes == 0))


def _dictionary(
    rows: np.ndarray, codebook: np.ndarray, sparsity: float, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Code with the atoms fixed, then move each atom to its best place with the codes and the other atoms fixed.

    A short atom is dear to use, so one that nothing used grows. If it is at full length already, it starts again.
    """
    while True:
        yield codebook
        codes, codebook = encode(rows, codebook, "sparse", penalty=sparsity), codebook.copy()
        together, wanted = (codes.T @ codes).toarray(order="C"), codes.T @ rows
        for atom, use in enumerate(together.diagonal()):
            if use:
                codebook[atom] += (wanted[atom] - together[atom] @ codebook) / use
            elif 0 < np.linalg.norm(codebook[atom]) < 0.99:
                codebook[atom] *= _GROWTH
            else:
                codebook[atom] = rng.choice(rows)
            codebook[atom] = _in_unit_ball(codebook[atom])


def _incremental(rows: np.ndarray, codebook: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """One descriptor at a time: code it, refit on the atoms that matter, and draw those towards the residual."""
    seen = 0
    while True:
        yield codebook
        codebook = codebook.copy()
        for row in rng.choice(rows, np.clip(len(codebook), *_SAMPLES_IN_A_ROUND)):
            checkpoint()
            seen += 1
            weights = np.abs(exact_weights(row[None], codebook, EXACT_PENALTY, _INCREMENTAL_SIGMA, squared=True)[0])
            if len(kept := np.flatnonzero(weights > _KEPT_WEIGHT)):
                code = encode(row[None], codebook[kept], "llc", neighbours=len(kept)).toarray()[0]
                step = 2 * np.outer(code, row - code @ codebook[kept]) / (np.sqrt(seen) * np.linalg.norm(code))
                codebook[kept] = _in_unit_ball(codebook[kept] + step)


def _in_unit_ball(atoms: np.ndarray) -> np.ndarray:
    return atoms / np.maximum(np.linalg.norm(atoms, axis=-1, keepdims=True), 1)
