"""What `latticescope segment --truth` prints, for one image and for a set."""

from collections.abc import Sequence

import numpy as np

from latticescope.io.notices import notify
from latticescope.metrics import Confusion
from latticescope_app.workspaces.segment.outcome import Segmented


class Scored(list[str]):
    """An image's lines, with the counts behind them, before and after."""

    def __init__(self, lines: Sequence[str], *matrices: Confusion) -> None:
        super().__init__(lines)
        self.matrices = matrices


def scores_of(outcome: Segmented) -> Scored:
    if (score := outcome.score) is None:
        raise ValueError(outcome.trouble)
    before, after = (dict(zip(each.labels.tolist(), each.iou, strict=True)) for each in (score.before, score.now))
    lines = [
        (outcome.key.name_of(label), before[label], after[label])
        for label in score.now.labels[score.now.counts.any(axis=1)].tolist()
    ]
    lines += [("mIoU", score.before.miou, score.now.miou), ("Accuracy", score.before.accuracy, score.now.accuracy)]
    width = max(len(name) for name, _, _ in lines)
    if outcome.advice:
        notify(f"{outcome.advice} See --ignore.")
    table = [
        f"{'IoU':<{width}}  before  after",
        *(f"{name:<{width}}   {first:.3f}  {last:.3f}" for name, first, last in lines),
        "{:,} pixels fixed, and {:,} broken".format(*outcome.changes),
    ]
    return Scored(table, score.before, score.now)


def set_scores(told: Sequence[Sequence[str]], others: int) -> str:
    """From one confusion matrix over the set, as benchmarks do."""
    if not (scored := [each.matrices for each in told if isinstance(each, Scored)]):
        return ""
    before, after = map(_added, zip(*scored, strict=True))
    which = f"only the {len(scored):,} written now" if others else f"all {len(scored):,}"
    return (
        f"Over {which}, mIoU goes from {before.miou:.3f} to {after.miou:.3f}, "
        f"and accuracy from {before.accuracy:.3f} to {after.accuracy:.3f}."
    )


def _added(matrices: Sequence[Confusion]) -> Confusion:
    labels = np.unique(np.concatenate([each.labels for each in matrices]))
    counts = np.zeros((len(labels), len(labels)), np.int64)
    for each in matrices:
        places = labels.searchsorted(each.labels)
        counts[np.ix_(places, places)] += each.counts
    return Confusion(labels, counts)
