"""How near a result is to the truth."""

from latticescope.metrics.confusion import Confusion, confusion, miou
from latticescope.metrics.psnr import psnr
from latticescope.metrics.ssim import ssim

__all__ = ["Confusion", "confusion", "miou", "psnr", "ssim"]
