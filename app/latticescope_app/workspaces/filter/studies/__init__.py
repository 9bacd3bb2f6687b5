"""One `Study` for each entry of the list of filters."""

from latticescope_app.workspaces.filter.studies.denoisers import Denoisers, NonLocalMeans
from latticescope_app.workspaces.filter.studies.layers import Details, ToneMapping
from latticescope_app.workspaces.filter.studies.saliency import Saliency
from latticescope_app.workspaces.filter.studies.smoothing import Bilateral, Custom, Gaussian, JointBilateral
from latticescope_app.workspaces.filter.studies.study import Study
from latticescope_app.workspaces.filter.studies.upsampling import Upsampling

STUDIES: dict[str, Study] = {
    each.name: each
    for each in (
        Gaussian(),
        Bilateral(),
        JointBilateral(),
        Upsampling(),
        NonLocalMeans(),
        Denoisers(),
        Custom(),
        Details(),
        ToneMapping(),
        Saliency(),
    )
}
