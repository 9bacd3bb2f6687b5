"""Finding and reading the ResNet's weights. They are safetensors, which hold no code."""

from concurrent.futures import Future
from pathlib import Path
from threading import Thread, current_thread
from typing import Any

import numpy as np

from latticescope.operators import Cancelled, report

REPOSITORY = "timm/resnet18.a1_in1k"
FILE = "model.safetensors"
_REPORT_SECONDS = 0.05


def fetched_weights() -> Path | None:
    """The file that an earlier `fetch_weights` left in the hub's cache. This never uses the network."""
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(REPOSITORY, FILE)
    return Path(found) if isinstance(found, str) else None


class _Download(Thread):
    """Off the caller's thread, which could not be cancelled while the client waits, nor hear its Xet threads."""

    def __init__(self) -> None:
        super().__init__(name="download", daemon=True)
        self.fraction, self.is_wanted, self.path = 0.0, True, Future[str]()

    def run(self) -> None:
        from tqdm import tqdm

        download = self

        class Progress(tqdm):
            def __init__(self, *arguments: Any, name: str = "", **options: Any) -> None:
                super().__init__(*arguments, **options | {"disable": True})

            def update(self, count: float = 1) -> None:
                if not download.is_wanted and current_thread() is download:
                    raise Cancelled
                self.n += count
                download.fraction = max(download.fraction, min(self.n / self.total, 1) if self.total else 0)

        try:
            from huggingface_hub import hf_hub_download

            self.path.set_result(hf_hub_download(REPOSITORY, FILE, tqdm_class=Progress))
        except Exception as error:
            self.path.set_exception(error)


def fetch_weights() -> Path:
    """Download the file, 47 MB, unless it is in the hub's cache. It reports its progress, and can be cancelled."""
    download = _Download()
    download.start()
    try:
        is_running = True
        while is_running:
            download.join(_REPORT_SECONDS)
            is_running = download.is_alive()
            report("Fetching ResNet-18", download.fraction)
    finally:
        download.is_wanted = False
    try:
        return Path(download.path.result())
    except Exception as error:  # the hub's client has errors of its own, and passes on those of its transports
        is_local = isinstance(error, OSError) and error.errno is not None
        cause = f"{error}. Put that right" if is_local else "Check the connection and HF_HUB_OFFLINE"
        raise OSError(
            f"{REPOSITORY} could not be fetched. {cause}, or choose a folder that holds its {FILE}."
        ) from error


def read_weights(path: str | Path) -> dict[str, np.ndarray]:
    """From a .safetensors file, or from a folder that holds `FILE`."""
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    file = Path(path) / FILE if Path(path).is_dir() else Path(path)
    if not file.is_file():
        raise OSError(f"There is no {file}. Choose a folder that holds {REPOSITORY}'s {FILE}.")
    try:
        return load_file(file)
    except (SafetensorError, TypeError) as error:
        raise OSError(
            f"{file} cannot be read as safetensors ({error}). Replace it with a fresh copy from {REPOSITORY}."
        ) from None
