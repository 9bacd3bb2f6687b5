"""One `Topic` for each button at the top of the canvas."""

from latticescope_app.workspaces.tune.settings import PAIRS, SEARCH, SWEEP, VERDICT
from latticescope_app.workspaces.tune.topics.pairs import Pairs
from latticescope_app.workspaces.tune.topics.search import Search
from latticescope_app.workspaces.tune.topics.sweep import Grid
from latticescope_app.workspaces.tune.topics.topic import Topic
from latticescope_app.workspaces.tune.topics.verdict import Judgement

TOPICS: dict[str, type[Topic]] = {PAIRS: Pairs, SWEEP: Grid, SEARCH: Search, VERDICT: Judgement}
