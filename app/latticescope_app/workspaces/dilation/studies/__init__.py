"""What each topic computes, in the order of the tabs."""

from latticescope_app.workspaces.dilation.studies.arithmetic import ArithmeticStudy
from latticescope_app.workspaces.dilation.studies.context import ContextStudy
from latticescope_app.workspaces.dilation.studies.gridding import GriddingStudy
from latticescope_app.workspaces.dilation.studies.network import NetworkStudy
from latticescope_app.workspaces.dilation.studies.presets import PresetsStudy
from latticescope_app.workspaces.dilation.studies.shifts import ShiftsStudy
from latticescope_app.workspaces.dilation.studies.stack import StackStudy
from latticescope_app.workspaces.dilation.studies.study import Study
from latticescope_app.workspaces.dilation.studies.upsampling import UpsamplingStudy

STUDIES: dict[str, Study] = {
    each.name: each
    for each in [
        StackStudy(),
        PresetsStudy(),
        GriddingStudy(),
        ArithmeticStudy(),
        ContextStudy(),
        UpsamplingStudy(),
        ShiftsStudy(),
        NetworkStudy(),
    ]
}
