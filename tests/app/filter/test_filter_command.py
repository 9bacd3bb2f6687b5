from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import latticescope as ls
from latticescope import filters
from latticescope.io import PHOTOS
from latticescope.metrics import psnr
from latticescope_app.cli import main


@pytest.fixture(autouse=True)
def photo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    image = PHOTOS["chelsea"]()[100:148, 100:164].astype(np.uint16) * 257
    for name, each in {"in.png": image, "guide.png": image[::-1, :, 0], "small.png": image[::4, ::4]}.items():
        ls.write_image(name, each)
    return image


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--filter gaussian --sigma-space 2", lambda image: filters.gaussian(image, 2)),
        ("--colors Lab --method exact", lambda image: ls.bilateral(image, colors="lab", method="exact")),
        ("--colors brightness --method grid", lambda image: ls.bilateral(image, colors="brightness", method="grid")),
        ("--guide guide.png", lambda image: ls.bilateral(image, guide=image[::-1, :, 0])),
        ("--filter nl_means", ls.nl_means),
        ("--filter nl-means --noise 0,05 --strength 3", lambda image: ls.nl_means(image, 0.05, strength=3)),
        ("--filter denoisers --noise-kind impulse --part noisy", lambda image: filters.add_noise(image, "impulse")),
        (
            "--filter custom --sigma-x 3 --sigma-red 0.2",
            lambda image: filters.custom_filter(image, {"x": 3, "red": 0.2}),
        ),
        ("--filter details --detail 4", lambda image: filters.enhance_details(image, detail=4)),
        ("--filter details --part base", ls.bilateral),
        ("--filter tone-map --contrast 3", lambda image: filters.tone_map(image, contrast=3)),
    ],
)
def test_writes_the_library_s_result_at_the_input_s_depth(photo, flags, expected):
    assert main(["filter", "in.png", "out.png", *flags.split()]) == 0
    assert_allclose(ls.read_image("out.png"), expected(photo), atol=2e-5)


def test_upsample_takes_the_coarse_image_as_its_input(photo):
    assert main(["filter", "small.png", "out.png", "--filter", "upsample", "--guide", "in.png"]) == 0
    assert_allclose(ls.read_image("out.png"), ls.joint_upsample(photo[::4, ::4], photo), atol=1e-5)


def test_a_flag_overrides_the_preset(photo):
    assert main(["filter", "in.png", "out.tif", "--filter", "saliency", "--preset", "paper", "--emphasis", "3"]) == 0
    assert_array_equal(ls.read_image("out.tif"), ls.saliency(photo, preset="paper", emphasis=3))


def test_linear_light_is_tone_mapped_to_a_jpeg_and_its_detail_needs_floats(photo, capsys):
    light = np.float32(photo / 65535) ** 2.2 * np.geomspace(1, 1e4, 64, dtype=np.float32)[:, None]
    ls.write_image("light.tif", light)
    assert main(["filter", "light.tif", "out.jpg", "--filter", "tone-map"]) == 0
    assert psnr(ls.read_image("out.jpg"), filters.tone_map(light)) > 35
    assert main(["filter", "in.png", "out.png", "--filter", "details", "--part", "detail"]) == 1
    assert "holds only 0 to 1" in capsys.readouterr().err
    assert main(["filter", "in.png", "out.tif", "--filter", "details", "--part", "detail"]) == 0
    assert_allclose(ls.read_image("out.tif"), photo / 65535 - ls.bilateral(photo), atol=1e-6)


def test_denoisers_print_their_scores(photo, capsys):
    assert main(["filter", "in.png", "out.png", "--filter", "denoisers"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [each[:16].strip() for each in lines] == ["Noisy", "Gaussian", "Bilateral", "Non-local means"]
    assert f"{psnr(ls.nl_means(filters.add_noise(photo)), photo):.2f} dB" in lines[-1]


@pytest.mark.parametrize(
    ("flags", "code", "message"),
    [
        ("--detail 2", 2, "--detail is not for bilateral. Use it with --filter details"),
        ("--filter saliency --guide in.png", 2, "joint or upsample"),
        ("--filter upsample", 2, "needs --guide"),
        ("--filter details --part top", 2, "original, base, detail, enhanced"),
        ("--guide small.png", 1, "16 × 12 and the photo is 64 × 48"),
        ("--guide absent.png", 1, "absent.png"),
        ("--filter upsample --guide small.png", 1, "guide is (12, 16) and coarse is (48, 64)"),
    ],
)
def test_what_will_not_do_gets_one_line_and_no_file(capsys, flags, code, message):
    assert main(["filter", "in.png", "out.png", *flags.split()]) == code
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not Path("out.png").exists()
