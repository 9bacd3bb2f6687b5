"""Non-local means, joint upsampling and saliency: their scores on real photos, and their time beside their peers'."""

import os
from pathlib import Path

import numpy as np
from skimage.data import stereo_motorcycle
from skimage.restoration import denoise_nl_means

import latticescope as ls
from latticescope import filters
from latticescope.io import PHOTOS
from latticescope.metrics import psnr
from tests import peers
from tests.benchmarks.harness import Row, best_seconds
from tests.filters.scores import motorcycle_error, saliency_scores

NOISE = 25 / 255


def peer_nl_means(noisy):
    return denoise_nl_means(noisy, patch_size=5, patch_distance=6, h=0.6 * NOISE, sigma=NOISE, channel_axis=2)


def denoising_rows(folder):
    clean, noisy = ([ls.read_image(each) for each in sorted(folder.glob(f"{kind}/*"))] for kind in ("clean", "noisy25"))
    for how, noise in ("estimated", None), ("given", NOISE):
        quality = np.mean([psnr(ls.nl_means(given, noise), truth) for given, truth in zip(noisy, clean, strict=True)])
        yield Row(f"nl_means, noise {how}", f"{quality:.2f} dB", "29.5 dB", quality >= 29.5)
    ours, theirs = (best_seconds(lambda run=run: run(noisy[1]), 3) for run in (ls.nl_means, peer_nl_means))
    measured = f"{theirs / ours:.1f}× ({ours * 1e3:.0f} ms, scikit-image {theirs * 1e3:.0f})"
    yield Row("nl_means, 481×321", measured, "4×", theirs / ours >= 4)


def upsampling_rows():
    error, (photo, _, disparity) = motorcycle_error(ls.joint_upsample), stereo_motorcycle()
    yield Row("joint_upsample ×8, mean absolute error", f"{error:.3f} px (bicubic 1.028)", "0.514 px", error <= 0.514)
    guide, coarse = photo[:496, :736].copy(), np.nan_to_num(disparity[4:496:8, 4:736:8], posinf=0)
    ours = best_seconds(lambda: ls.joint_upsample(coarse, guide))
    if (cv2 := peers.load("cv2")) is None:
        yield Row("joint_upsample, 736×496", f"{ours * 1e3:.1f} ms")
        return
    floats = guide.astype(np.float32)

    def peer():
        return cv2.ximgproc.jointBilateralFilter(floats, cv2.resize(coarse, (736, 496)), 21, 23, 3.4)

    theirs = best_seconds(peer, 2)
    measured = f"{theirs / ours:.1f}× ({ours * 1e3:.1f} ms, OpenCV {theirs * 1e3:.0f})"
    yield Row("joint_upsample, 736×496", measured, "2×", theirs / ours >= 2)


def saliency_rows(folder):
    error, measure = saliency_scores(folder, ls.saliency)
    yield Row("saliency, mean absolute error", f"{error:.3f}", "0.22", error <= 0.22)
    yield Row("saliency, greatest F", f"{measure:.3f}", "0.68", measure >= 0.68)
    error, measure = saliency_scores(folder, lambda image: ls.saliency(image, preset="paper"))
    yield Row("saliency, the paper's settings", f"error {error:.3f}, F {measure:.3f}")
    photos = [ls.read_image(each) for each in sorted(folder.glob("images/*"))[::4]]
    mean = np.mean([best_seconds(lambda photo=photo: ls.saliency(photo), 2) for photo in photos])
    yield Row("saliency, a photo", f"{mean * 1e3:.0f} ms", "40 ms", mean <= 0.04)


def size_rows():
    retina = PHOTOS["retina"]()
    jobs = {
        "nl_means": ls.nl_means,
        "joint_upsample ×8": lambda image: ls.joint_upsample(image[4::8, 4::8], image),
        "saliency": ls.saliency,
        "gaussian": filters.gaussian,
        "enhance_details": filters.enhance_details,
        "tone_map": filters.tone_map,
    }
    for name, job in jobs.items():
        yield Row(f"{name}, 2 megapixels", f"{best_seconds(lambda job=job: job(retina), 2) * 1e3:.0f} ms")


def rows():
    yield from upsampling_rows()
    if data := os.environ.get("LATTICESCOPE_DATA"):
        yield from denoising_rows(Path(data, "images/denoise"))
        yield from saliency_rows(Path(data, "images/saliency"))
    else:
        yield Row("nl_means and saliency", "skipped: LATTICESCOPE_DATA is not set")
    yield from size_rows()
