import numpy as np
import pytest

import latticescope as ls
import latticescope.torch

torch = pytest.importorskip("torch")

SETTINGS = {"sigma_space": 5, "sigma_color": 0.3, "sigma_smooth": 1.5, "temperature": 1.4, "iterations": 3}


@pytest.fixture(params=["cpu", *["cuda"] * torch.cuda.is_available()])
def batch(request, rng):
    """Logits and images."""
    return [
        torch.tensor(each, device=request.param) for each in (rng.normal(size=(2, 3, 5, 7)), rng.random((2, 3, 5, 7)))
    ]


def test_it_begins_as_dense_crf(batch):
    found = latticescope.torch.DenseCRF(3, **SETTINGS).to(batch[0].device)(*batch).softmax(1)
    for own, logits, image in zip(
        *(each.detach().permute(0, 2, 3, 1).cpu().numpy() for each in (found, *batch)), strict=True
    ):
        np.testing.assert_allclose(own, ls.dense_crf(logits, image, kind="logits", **SETTINGS), atol=1e-4)


def test_its_gradients_are_right(batch):
    layer = latticescope.torch.DenseCRF(3, **SETTINGS).to(batch[0].device, torch.float64)
    names, values = zip(*layer.named_parameters(), strict=True)

    def refined(logits, *values):
        return torch.func.functional_call(layer, dict(zip(names, values, strict=True)), (logits, batch[1][:1]))

    assert set(names) == {"weights", "compatibility", "log_temperature"}
    assert torch.autograd.gradcheck(refined, (batch[0][:1].requires_grad_(), *values), fast_mode=True, nondet_tol=1e-9)


def test_training_it_alone_cleans_noisy_logits(rng):
    truth = torch.tensor(np.repeat([[0, 1]], 8, axis=1).repeat(12, axis=0))[None]
    logits = torch.nn.functional.one_hot(truth).permute(0, 3, 1, 2) + torch.tensor(rng.normal(size=(1, 2, 12, 16)))
    layer = latticescope.torch.DenseCRF(2, weight=0.1, weight_smooth=0.1)
    optimiser, errors = torch.optim.Adam(layer.parameters(), 0.2), []
    for _ in range(15):
        refined = layer(logits.float(), truth[:, None].float())
        errors.append((refined.argmax(1) != truth).float().mean())
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(refined, truth).backward()
        optimiser.step()
    assert errors[0] > 0.15 > 0.02 > errors[-1]


def test_mismatched_sizes_are_refused(batch):
    with pytest.raises(ValueError, match="must match"):
        latticescope.torch.DenseCRF(3)(batch[0], batch[1][..., 1:])
    with pytest.raises(ValueError, match=r"\(N, 4, H, W\)"):
        latticescope.torch.DenseCRF(4)(*batch)
