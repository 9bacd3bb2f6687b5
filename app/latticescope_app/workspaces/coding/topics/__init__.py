"""How each study's findings are shown."""

from latticescope_app.workspaces.coding.studies.classifier import Compared, Confused, Decided, Timed
from latticescope_app.workspaces.coding.studies.codebook import Learning
from latticescope_app.workspaces.coding.studies.function import Function
from latticescope_app.workspaces.coding.studies.patch import CodedPhoto
from latticescope_app.workspaces.coding.studies.plane import Plane
from latticescope_app.workspaces.coding.studies.pyramid import Pyramid
from latticescope_app.workspaces.coding.topics.codebook import CodebookTopic
from latticescope_app.workspaces.coding.topics.confusion import ConfusionTopic
from latticescope_app.workspaces.coding.topics.decision import DecisionTopic
from latticescope_app.workspaces.coding.topics.function import FunctionTopic
from latticescope_app.workspaces.coding.topics.patch import PatchTopic
from latticescope_app.workspaces.coding.topics.plane import PlaneTopic
from latticescope_app.workspaces.coding.topics.pyramid import PyramidTopic
from latticescope_app.workspaces.coding.topics.topic import Topic
from latticescope_app.workspaces.coding.topics.trials import CompareTopic, SpeedTopic

TOPICS: dict[type, type[Topic]] = {
    Plane: PlaneTopic,
    Function: FunctionTopic,
    Learning: CodebookTopic,
    CodedPhoto: PatchTopic,
    Pyramid: PyramidTopic,
    Confused: ConfusionTopic,
    Decided: DecisionTopic,
    Compared: CompareTopic,
    Timed: SpeedTopic,
}
