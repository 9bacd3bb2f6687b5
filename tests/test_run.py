"""`./run` picks the CUDA extra that the driver can run."""

import re
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="./run looks for a driver on Linux")
@pytest.mark.parametrize(
    ("banner", "capability", "extra"),
    [
        ("| NVIDIA-SMI 580.65   Driver Version: 580.65   CUDA Version: 13.0 |", "9.0", "cuda13"),
        ("| NVIDIA-SMI 580.65   Driver Version: 580.65   CUDA Version: 13.0 |", "6.1", "cuda12"),
        ("| NVIDIA-SMI 535.18   Driver Version: 535.18   CUDA Version: 12.2 |", "12.0", "cuda12"),
        ("| NVIDIA-SMI 470.25   Driver Version: 470.25   CUDA Version: 11.4 |", "7.5", ""),
        ("NVIDIA-SMI has failed because it could not communicate with the driver.", "", ""),
    ],
)
def test_cuda_extra_follows_the_driver(banner, capability, extra):
    script = (Path(__file__).parent.parent / "run").read_text(encoding="utf-8")
    function = re.search(r"^cuda_extra\(\) \{.*?^\}", script, re.M | re.S)[0]
    driver = f"nvidia-smi() {{ (($#)) && echo '{capability}' || echo '{banner}'; }}"
    done = subprocess.run(["bash", "-euo", "pipefail", "-c", f"{driver}\n{function}\ncuda_extra"], capture_output=True)
    assert (done.returncode, done.stdout.decode().strip()) == (0, extra)
