"""Render the manual's pictures: `python recipes/pictures.py [NAME...]`. Run it alone, as they show times."""

import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

FOLDER = Path(__file__).parents[1] / "docs/pictures"
_LIGHT = "--theme=light"
_EDGE_TAPS = "tap0=0 tap1=0 tap12=0 tap3=-0.5 tap4=-0.5 tap9=0.5 tap10=0.5"

# A workspace, and then flags and settings of `latticescope render`.
PICTURES = {
    "attention.png": "cloud network=point-transformer",
    "attention-lattice.png": f"cloud network=splatnet stage=4 {_LIGHT}",
    "coding-function.webp": "coding topic=function",
    "coding-patch.webp": "coding topic=patch",
    "coding-plane.webp": "coding",
    "dilation-context.webp": f"dilation topic=context {_LIGHT}",
    "dilation-gridding.png": f"dilation topic=gridding {_LIGHT}",
    "dilation-network.webp": "dilation --input=chelsea topic=network",
    "dilation-stack.png": "dilation",
    "filter-denoisers.webp": "filter filter=denoisers-side-by-side compare=result zoom=2.6 centre=0.44,0.3 probe=83656",
    "kernels.webp": "kernels",
    "lattice-convolution.png": f"lattice --input=portrait topic=convolution {_EDGE_TAPS}",
    "lattice-embedding.png": "lattice",
    "lattice-kernel.png": "lattice topic=kernel map=difference",
    "lattice-permutohedra.png": f"lattice space=d=3 cells=permutohedra {_LIGHT}",
    "lattice-point.png": "lattice topic=one-point step=mend",
    "lattice-signal.png": f"lattice topic=signal stage=blur1 {_LIGHT}",
    "methods-map.png": "methods topic=winner-map",
    "methods-structures.png": f"methods {_LIGHT}",
    "opening.gif": "lattice --view=window --seconds=10 topic=signal",
    "segment.webp": "segment",
    "segment-strokes.webp": f"segment --input=coffee {_LIGHT}",
    "survey.webp": "cloud section=-0.32,0.19,0,0.14 orbit=0,0,1.2,-0.3,0.19,0 flat=1 probe=56277",
    "tune.webp": "tune topic=sweep",
}


def render(recipe: str, path: Path) -> None:
    workspace, *words = recipe.split()
    flags = [word if word.startswith("--") else f"--set={word}" for word in words]
    subprocess.run(
        [sys.executable, "-m", "latticescope_app", "render", workspace, path, *flags, "--overwrite"], check=True
    )


def make(name: str) -> None:
    """A PNG is reduced to a palette, and a picture of a photo is WebP."""
    if name.endswith(".gif"):
        return render(PICTURES[name], FOLDER / name)
    with tempfile.TemporaryDirectory() as folder:
        render(PICTURES[name], whole := Path(folder, "whole.png"))
        with Image.open(whole) as picture:
            if name.endswith(".png"):
                return picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=3, dither=Image.Dither.NONE).save(
                    FOLDER / name, optimize=True
                )
            return picture.save(FOLDER / name, quality=88)


if __name__ == "__main__":
    for each in sys.argv[1:] or PICTURES:
        make(each)
