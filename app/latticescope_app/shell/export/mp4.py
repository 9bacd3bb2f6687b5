"""An MP4 of H.264, through the FFmpeg of the `video` extra."""

import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

# Players take untagged video for BT.601 or BT.709 by its size, which would shift the colours.
_OUTPUT = (
    "-vf scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd,format=yuv420p -colorspace bt709 "
    "-color_primaries bt709 -color_trc iec61966-2-1 -c:v libx264 -preset veryfast -crf 18 -movflags +faststart"
)


@contextmanager
def mp4_encoder(path: Path, size: tuple[int, int], rate: int) -> Iterator[Callable[[np.ndarray, int], None]]:
    """As `gif_encoder`. imageio-ffmpeg's own writer would not say if FFmpeg failed at the end."""
    from imageio_ffmpeg import get_ffmpeg_exe

    source = f"-y -loglevel error -f rawvideo -pix_fmt rgb0 -s {size[0]}x{size[1]} -r {rate} -i -"
    command = [get_ffmpeg_exe(), *source.split(), *_OUTPUT.split(), str(path.absolute())]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE)

    def add(pixels: np.ndarray, frames: int) -> None:
        assert process.stdin is not None
        process.stdin.writelines([pixels.data] * frames)

    try:
        with suppress(BrokenPipeError):  # FFmpeg has stopped, and says why
            yield add
    except BaseException:
        process.kill()
        raise
    finally:
        complaint = process.communicate()[1].decode(errors="replace").strip()
    if process.returncode:
        raise OSError(f"FFmpeg failed ({complaint.partition(chr(10))[0] or process.returncode})")
