"""Exports, as programs other than Qt read them."""

import io
import subprocess
from xml.etree import ElementTree

import imageio_ffmpeg
import numpy as np
import pypdfium2
import resvg_py
from PIL import Image, ImageSequence
from scipy.ndimage import gaussian_filter

SVG = "{http://www.w3.org/2000/svg}"


def pixels(path, size=None, *, with_text=True):
    """(height, width, 3) of a PNG, an SVG or a PDF. A PDF needs its `size`."""
    if path.suffix == ".pdf":
        with pypdfium2.PdfDocument(path) as document:
            page = document[0]
            for each in [] if with_text else list(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_TEXT])):
                page.remove_obj(each)
                each.close()
            return np.array(page.render(size[0] / page.get_width()).to_pil().convert("RGB").resize(size))
    if path.suffix == ".svg":
        path = io.BytesIO(bytes(resvg_py.svg_to_bytes(svg_path=str(path), skip_system_fonts=not with_text)))
    with Image.open(path) as image:
        return np.array(image.convert("RGB"))


def apart(first, second, blur):
    """The largest difference in levels, seen from a little way off, since each program smooths edges its own way."""
    return np.abs(gaussian_filter((first.astype(np.float32) - second), (blur, blur, 0))).max()


def bitmaps(path):
    if path.suffix == ".svg":
        return len(list(ElementTree.parse(path).iter(f"{SVG}image")))
    with pypdfium2.PdfDocument(path) as document:
        return len(list(document[0].get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])))


def text(path):
    if path.suffix == ".svg":
        return "\n".join(each.text or "" for each in ElementTree.parse(path).iter(f"{SVG}text"))
    with pypdfium2.PdfDocument(path) as document:
        return document[0].get_textpage().get_text_bounded()


def gif_frames(path):
    """Each with its milliseconds."""
    with Image.open(path) as clip:
        return [(np.array(each.convert("RGB")), each.info["duration"]) for each in ImageSequence.Iterator(clip)]


def mp4_frames(path):
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-loglevel", "error", "-i", path, path.with_name("frame-%03d.png")]
    subprocess.run(command, check=True)
    return [pixels(each) for each in sorted(path.parent.glob("frame-*.png"))]
