import numpy as np
import pytest

import latticescope as ls

PALETTE = {0: (10, 20, 30), 1: (250, 120, 0), 2: (0, 200, 90)}


@pytest.fixture
def flag(tmp_path, rng, monkeypatch):
    """In the current folder: a photo of three bands, its truth, a noisy output and class names. Gives the truth."""
    monkeypatch.chdir(tmp_path)
    truth = np.repeat([[0, 1, 2]], [50, 20, 20], axis=1).repeat(60, axis=0)
    ls.write_image("flag.png", np.uint8([[30, 60, 200], [230, 230, 230], [200, 40, 40]])[truth])
    ls.write_labels("truth.png", np.where(np.arange(60)[:, None] < 2, 255, truth), palette=PALETTE)
    logits = 1.5 * np.eye(3)[truth[::2, ::2]] + rng.normal(size=(30, 45, 3))
    np.save("logits.npy", np.moveaxis(logits, 2, 0).astype(np.float32))
    (tmp_path / "names.txt").write_text("<b>blue</b>\nwhite\nred\n")
    return truth
