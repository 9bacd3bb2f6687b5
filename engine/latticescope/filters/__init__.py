"""Image filters, each a choice of positions."""

from latticescope.filters.bilateral import BILATERAL, GAUSSIAN, bilateral, gaussian
from latticescope.filters.custom import CUSTOM, custom_filter
from latticescope.filters.denoising import NL_MEANS, estimate_noise, nl_means
from latticescope.filters.layers import DETAILS, TONE_MAP, enhance_details, tone_map
from latticescope.filters.noise import add_noise
from latticescope.filters.salience import SALIENCY, saliency
from latticescope.filters.upsampling import JOINT_UPSAMPLE, joint_upsample

__all__ = [
    "BILATERAL",
    "CUSTOM",
    "DETAILS",
    "GAUSSIAN",
    "JOINT_UPSAMPLE",
    "NL_MEANS",
    "SALIENCY",
    "TONE_MAP",
    "add_noise",
    "bilateral",
    "custom_filter",
    "enhance_details",
    "estimate_noise",
    "gaussian",
    "joint_upsample",
    "nl_means",
    "saliency",
    "tone_map",
]
