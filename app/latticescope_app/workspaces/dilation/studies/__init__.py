"""What each topic computes, in the order of the tabs."""

from latticescope_app.workspaces.dilation.studies.arithmetic import ArithmeticStudy
from latticescope_app.workspaces.dilation.studies.gridding import GriddingStudy
from latticescope_app.workspaces.dilation.studies.presets import PresetsStudy
from latticescope_app.workspaces.dilation.studies.stack import StackStudy
from latticescope_app.workspaces.dilation.studies.study import Study

STUDIES: dict[str, Study] = {
    each.name: each
    for each in [
        StackStudy(),
        PresetsStudy(),
        GriddingStudy(),
        ArithmeticStudy(),
    ]
}
