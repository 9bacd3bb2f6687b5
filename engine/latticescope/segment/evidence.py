"""The unary of a cloud: what a node looks like, which strokes are near, and which classes are common."""

import numpy as np

from latticescope.operators import report
from latticescope.segment.classifier import fit, softmax
from latticescope.segment.features import Features
from latticescope.segment.strokes import Seeds

_DOUBT = 0.02  # added to the classifier's probabilities, so that it can never rule a class out
_TRUST_IN_SHARES, _LEAST_SHARE = 0.6, 1e-3

_SEEDS_A_CLASS = 256
_PUPILS = 2000  # unpainted nodes that join the examples with the class that they were last given
_ROUNDS = 3
_PUPILS_WEIGHT = 3.0  # all together, where the painted examples weigh 1
_STEP = "Learning from the strokes"


def unary_of(described: Features, remote: np.ndarray, seeds: Seeds, locality: float) -> np.ndarray:
    """(m, L) costs. The classifier learns from the seeds, and then again from its own conclusions."""
    features = described.rows
    pupils = spread_over(np.arange(features.shape[1]), _PUPILS)
    taught = examples_of(seeds)
    examples = features.take(np.concatenate([taught.nodes, pupils]), axis=1)
    balanced = 1 / (np.bincount(taught.classes)[taught.classes] * seeds.class_count)
    coefficients = np.zeros((seeds.class_count, len(features)), np.float32)
    coefficients = fit(examples[:, : len(balanced)], taught.classes, balanced, coefficients)
    looks, nearby = examples[:, len(balanced) :], locality * remote[:, pupils]
    for done in range(_ROUNDS):
        report(_STEP, done / _ROUNDS)
        logits = logits_of(coefficients, looks, nearby)
        classes, weights = _conclusions(softmax(logits + _log_shares(logits)))
        coefficients = fit(examples, np.append(taught.classes, classes), np.append(balanced, weights), coefficients)
    logits = logits_of(coefficients, features, locality * remote)
    logits += _log_shares(logits[:, pupils])
    unary = np.negative(logits.T, order="C")
    seeds.enforce(unary)
    return unary


def spread_over(items: np.ndarray, most: int) -> np.ndarray:
    """At most `most` of them. The steps are uneven, or they could keep time with a scanner's rows."""
    if len(items) <= most:
        return items
    return items[((np.arange(most) + np.random.default_rng(0).random(most)) * len(items) / most).astype(np.intp)]


def examples_of(seeds: Seeds) -> Seeds:
    groups = [spread_over(nodes, _SEEDS_A_CLASS) for nodes in seeds.by_class()]
    return Seeds(np.repeat(np.arange(len(groups)), [len(each) for each in groups]), np.concatenate(groups))


def logits_of(coefficients: np.ndarray, features: np.ndarray, remote: np.ndarray | float) -> np.ndarray:
    logits = softmax(coefficients @ features)
    logits += _DOUBT
    np.log(logits, out=logits)
    logits -= remote
    return logits


def _log_shares(logits: np.ndarray) -> np.ndarray:
    """(L, 1) a prior. Strokes do not say which classes are rare, but the nodes' own beliefs do."""
    return _TRUST_IN_SHARES * np.log(softmax(logits).mean(axis=1, keepdims=True) + _LEAST_SHARE)


def _conclusions(beliefs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pupil's class and weight. Sure pupils count most, and large classes are partly held back."""
    classes, weights = beliefs.argmax(axis=0), beliefs.max(axis=0).astype(np.float64) ** 4
    weights /= np.bincount(classes, weights)[classes] ** 0.3
    return classes, weights * (_PUPILS_WEIGHT / weights.sum())
