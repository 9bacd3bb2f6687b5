from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import pytest
from huggingface_hub.utils._xet_progress_reporting import XetDownloadProgressReporter
from safetensors.numpy import save_file
from skimage.data import astronaut

from latticescope.backend.devices import is_on_gpu, to_host
from latticescope.convolution import weights
from latticescope.convolution.features import likeness, most_alike, principal_colours
from latticescope.convolution.resnet import OUTPUT_STRIDES, ResNet18, stages
from latticescope.operators import Cancelled, Watcher, watched
from tests.convolution.hub import hub_serving, with_no_hub
from tests.convolution.reference import random_tensors, resnet_features

PHOTO = astronaut()[20:245:2, 100:380:2]  # odd and even sides


@pytest.fixture(scope="module")
def tensors():
    return random_tensors()


@pytest.fixture(scope="module")
def network(tensors):
    return ResNet18(tensors)


@pytest.fixture(scope="module")
def trained():
    try:
        return weights.fetched_weights() or weights.fetch_weights()
    except OSError as error:
        pytest.skip(str(error))


def assert_like_pytorch(found, tensors, image, stride):
    for ours, theirs, stage in zip(found, resnet_features(tensors, image / 255, stride), stages(stride), strict=True):
        assert ours.shape == (*(-(-side // stage.jump) for side in image.shape[:2]), stage.channels)
        assert theirs.max() > 1
        np.testing.assert_allclose(to_host(ours), theirs, rtol=0, atol=1e-3)


@pytest.mark.parametrize("stride", OUTPUT_STRIDES)
def test_the_trained_features_equal_pytorchs(trained, stride):
    assert_like_pytorch(
        ResNet18.load(trained.parent).features(PHOTO, stride), weights.read_weights(trained), PHOTO, stride
    )


@pytest.mark.parametrize("stride", OUTPUT_STRIDES)
def test_any_weights_features_equal_pytorchs(network, tensors, stride):
    assert_like_pytorch(network.features(PHOTO, stride), tensors, PHOTO, stride)


def test_cuda_features_equal_pytorchs_and_weights_are_uploaded_once(stand_in, tensors):
    network, image = ResNet18(tensors), PHOTO[:40, :50]
    network.features(stand_in.put(image))
    stand_in.xp.uploaded.clear()
    found = network.features(stand_in.put(image), 8)
    assert all(map(is_on_gpu, found)) and not stand_in.xp.downloaded and max(stand_in.xp.uploaded) == image.size
    assert_like_pytorch(found, tensors, image, 8)


def test_dilation_only_fills_in_between_and_keeps_the_colours(network):
    strided, dilated = (network.features(PHOTO, each)[-1] for each in (32, 8))
    np.testing.assert_allclose(dilated[::4, ::4], strided, atol=1e-4)
    colours = principal_colours(dilated, every=4).picture
    np.testing.assert_allclose(colours[::4, ::4], principal_colours(strided).picture, atol=1e-3)


def test_the_stages_keep_their_fields():
    assert [[each.field for each in stages(stride)] for stride in OUTPUT_STRIDES] == [[7, 43, 99, 211, 435]] * 3
    assert [(each.stride, each.rate, each.jump) for each in stages(8)[2:]] == [(2, 1, 8), (1, 2, 8), (1, 4, 8)]


def test_grey_images_batches_and_single_pixels(network):
    grey = PHOTO[:20, :20, 0]
    expected = network.features(np.dstack([grey] * 3))[-1]
    np.testing.assert_allclose(network.features(grey)[-1], expected, atol=1e-5)
    np.testing.assert_allclose(network.features(np.stack([grey.T, grey])[..., None])[-1][1], expected, atol=1e-5)
    assert network.features(PHOTO[:1, :1], 8)[-1].shape == (1, 1, 512)


def test_bad_input_is_refused(network):
    with pytest.raises(ValueError, match="32, 16 or 8, not 4"):
        network.features(PHOTO, 4)
    with pytest.raises(ValueError, match=r"\(8, 8, 5\) has 5"):
        network.features(np.ones((8, 8, 5)))
    with pytest.raises(ValueError, match=r"image\[0, 0\] is NaN"):
        network.features(np.full((8, 8), np.nan))


def test_files_that_are_not_a_resnet_18_are_refused(tmp_path, tensors):
    file = tmp_path / weights.FILE
    with pytest.raises(OSError, match=r"There is no .*model.safetensors"):
        ResNet18.load(tmp_path)
    file.write_bytes(b"\x80\x04 a pickle, or half a download")
    with pytest.raises(OSError, match="cannot be read as safetensors"):
        ResNet18.load(tmp_path)
    save_file({"conv1.weight": np.ones((32, 3, 3, 3), np.float32)}, file)
    with pytest.raises(OSError, match=r"conv1.weight must be \(64, 3, 7, 7\), and is \(32, 3, 3, 3\)"):
        ResNet18.load(file)
    with pytest.raises(ValueError, match="layer1 has more than the two blocks"):
        ResNet18(tensors | {"layer1.2.conv1.weight": np.ones(1)})


def test_progress_is_heard_from_the_threads_of_the_hubs_xet_client(monkeypatch):
    def download(repository, file, tqdm_class):
        with XetDownloadProgressReporter(reconstruction_desc="", total=8, log_level=0, tqdm_class=tqdm_class) as bars:
            counts = dict.fromkeys(["total_bytes_completed", "total_transfer_bytes_completed"], 2)
            rates = dict.fromkeys(["total_bytes_completion_rate", "total_transfer_bytes_completion_rate"], 1.0)
            with ThreadPoolExecutor(1) as other:
                other.submit(bars.update_progress, SimpleNamespace(total_bytes=8, **counts, **rates)).result()
        return file

    heard = []
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    with watched(Watcher(lambda step, fraction: heard.append(fraction))):
        assert weights.fetch_weights().name == weights.FILE
    assert heard[-1] == 0.25


def test_fetching_offline_says_what_to_do(monkeypatch, tmp_path):
    with_no_hub(monkeypatch, tmp_path)
    assert weights.fetched_weights() is None
    with pytest.raises(OSError, match=r"could not be fetched.* choose a folder"):
        weights.fetch_weights()


def test_a_fetch_reports_progress_and_a_cancelled_one_leaves_no_weights(monkeypatch, tmp_path):
    content, heard = bytes(25 << 20), []
    stopping = Watcher(lambda step, fraction: fraction and stopping.cancelled.set())
    with hub_serving(content, monkeypatch, tmp_path):
        with watched(stopping), pytest.raises(Cancelled):
            weights.fetch_weights()
        assert weights.fetched_weights() is None
        with watched(Watcher(lambda step, fraction: heard.append(fraction))):
            path = weights.fetch_weights()
    assert path == weights.fetched_weights() and path.read_bytes() == content
    assert heard == sorted(heard) and heard[-1] == 1 and any(0 < each < 1 for each in heard)


@pytest.mark.parametrize("channels", [8, 100])
def test_colours_are_the_leading_components(rng, channels):
    features = (rng.normal(size=(30, 30, channels)) * np.r_[9, 5, 3, np.ones(channels - 3)] + 20).astype(np.float32)
    unit = (features / np.linalg.norm(features, axis=2, keepdims=True)).reshape(-1, channels)
    scores, strengths, _ = np.linalg.svd(unit - unit.mean(axis=0), full_matrices=False)
    picture, explained = principal_colours(features)
    assert explained == pytest.approx((strengths[:3] ** 2).sum() / (strengths**2).sum(), 1e-4)
    assert all(abs(np.corrcoef(picture[..., each].ravel(), scores[:, each])[0, 1]) > 0.99 for each in range(3))
    assert not principal_colours(np.zeros((1, 1, channels), np.float32)).picture.any()
    pair = principal_colours(features[:1, :2]).picture[0]
    assert sorted(pair.round(3).tolist()) == [[0, 0, 0], [1, 0, 0]]


def test_the_most_alike_are_the_planted_copies(rng):
    features = rng.normal(size=(20, 20, 64)).astype(np.float32)
    features[15, 4], features[2, 17] = 3 * features[5, 5], features[5, 5] + 0.3 * features[2, 17]
    features[5, 7], features[0, 0] = features[5, 5], 0  # too near; and like nothing
    cosines = likeness(features, (5, 5))
    assert cosines[15, 4] == pytest.approx(1) and cosines[0, 0] == 0
    assert most_alike(cosines, (5, 5), 2, apart=2) == [(15, 4), (2, 17)]
