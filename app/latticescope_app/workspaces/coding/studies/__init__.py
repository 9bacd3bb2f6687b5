"""What each topic computes."""

from latticescope_app.document.page import Page
from latticescope_app.workspaces.coding.studies.classifier import ClassifierStudy
from latticescope_app.workspaces.coding.studies.codebook import CodebookStudy
from latticescope_app.workspaces.coding.studies.function import FunctionStudy
from latticescope_app.workspaces.coding.studies.patch import PatchStudy
from latticescope_app.workspaces.coding.studies.plane import PlaneStudy
from latticescope_app.workspaces.coding.studies.pyramid import PyramidStudy
from latticescope_app.workspaces.coding.studies.study import Study

STUDIES: dict[str, Study] = {
    "Plane": PlaneStudy(),
    "Function": FunctionStudy(),
    "Codebook": CodebookStudy(),
    "Patch": PatchStudy(),
    "Pyramid": PyramidStudy(),
    "Classifier": ClassifierStudy(),
}


def study_of(page: Page) -> Study:
    return STUDIES[page.view["topic"]]
