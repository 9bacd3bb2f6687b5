"""How each topic is drawn, by the name of its study."""

from latticescope_app.workspaces.dilation.topics.stack import StackTopic
from latticescope_app.workspaces.dilation.topics.topic import Topic

TOPICS: dict[str, type[Topic]] = {
    "Stack": StackTopic,
}
