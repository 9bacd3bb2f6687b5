"""Which method will be fastest."""

from latticescope.gauss.expansions import FastGauss, ImprovedFastGauss
from latticescope.gauss.grid import Grid
from latticescope.gauss.kdtree import GaussianTree
from latticescope.gauss.method import Method
from latticescope.gauss.pairs import Pairs
from latticescope.gauss.permutohedral import Permutohedral
from latticescope.gauss.points import Points

METHODS: dict[str, type[Method]] = {
    each.name: each for each in (Pairs, FastGauss, Grid, ImprovedFastGauss, GaussianTree, Permutohedral)
}


def cheapest(points: Points, channels: int, effort: int) -> Method:
    return (Pairs if points.count < 2000 else Permutohedral)(points, effort)
