"""How each topic is drawn, by the name of its study."""

from latticescope_app.workspaces.dilation.topics.arithmetic import ArithmeticTopic
from latticescope_app.workspaces.dilation.topics.context import ContextTopic
from latticescope_app.workspaces.dilation.topics.gridding import GriddingTopic
from latticescope_app.workspaces.dilation.topics.network import NetworkTopic
from latticescope_app.workspaces.dilation.topics.presets import PresetsTopic
from latticescope_app.workspaces.dilation.topics.shifts import ShiftsTopic
from latticescope_app.workspaces.dilation.topics.stack import StackTopic
from latticescope_app.workspaces.dilation.topics.topic import Topic
from latticescope_app.workspaces.dilation.topics.upsampling import UpsamplingTopic

TOPICS: dict[str, type[Topic]] = {
    "Stack": StackTopic,
    "Presets": PresetsTopic,
    "Gridding": GriddingTopic,
    "Arithmetic": ArithmeticTopic,
    "Context": ContextTopic,
    "Upsampling": UpsamplingTopic,
    "Shifts": ShiftsTopic,
    "Network": NetworkTopic,
}
