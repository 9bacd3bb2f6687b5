"""The topics of the lecture, one a file."""

from latticescope.operators import Probe
from latticescope_app.document.page import Page
from latticescope_app.workspaces.lattice.signals import Signals
from latticescope_app.workspaces.lattice.studies import Study
from latticescope_app.workspaces.lattice.topics.any_d import AnyDimension
from latticescope_app.workspaces.lattice.topics.basis import Basis
from latticescope_app.workspaces.lattice.topics.convolution import Convolution
from latticescope_app.workspaces.lattice.topics.embedding import Line, Plane
from latticescope_app.workspaces.lattice.topics.kernel import KernelTopic
from latticescope_app.workspaces.lattice.topics.one_point import OnePoint
from latticescope_app.workspaces.lattice.topics.pipeline import Pipeline
from latticescope_app.workspaces.lattice.topics.space import Space
from latticescope_app.workspaces.lattice.topics.topic import Topic

TOPICS: dict[str, type[Topic]] = {
    "d = 1": Line,
    "d = 2": Plane,
    "d = 3": Space,
    "Basis": Basis,
    "One point": OnePoint,
    "Signal": Pipeline,
    "Any d": AnyDimension,
    "Kernel": KernelTopic,
    "Convolution": Convolution,
}


def topic_of(page: Page, given: Signals, study: Study, probe: Probe | None) -> Topic:
    name = page.view["space" if page.view["topic"] == "Embedding" else "topic"]
    return TOPICS[name](page, given, study, probe)
