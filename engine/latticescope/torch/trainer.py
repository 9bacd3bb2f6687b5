"""Train a network. The batches follow from the seed and the step, so a resumed run ends as an unbroken one does."""

import hashlib
import json
import math
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from latticescope.io.errors import AnyPath
from latticescope.metrics.confusion import Confusion
from latticescope.networks.network import Logits, forward
from latticescope.networks.smoothing import smoothed
from latticescope.networks.weights import description_to_json, read_tensors, write_tensors
from latticescope.operators import report
from latticescope.operators.progress import hushed
from latticescope.torch.batches import batches
from latticescope.torch.examples import Example, Examples
from latticescope.torch.layers import TorchLayers
from latticescope.torch.plan import Plan, Progress, checked_checkpoint
from latticescope.torch.scoring import class_weights, loss_of, overlap_loss, scores_of
from latticescope.torch.sums import as_tensors

_WARM_UP, _FROZEN_FROM = 0.04, 0.7  # shares of the steps
_WEIGHT_DECAY = 0.05
_PIXELS_WEIGHT = 0.3
_SMOOTHINGS = (0.0, 0.5, 1.0, 2.0, 4.0)
_UNDONE_BALANCES = (0.0, 0.5, 1.0)  # weighing a rare class up helps to learn it, and then calls too much by its name
_MOMENTS = ("exp_avg", "exp_avg_sq")
_TRIAL_EXAMPLES = 32
_UNQUOTED = {"data": "the crops drawn from the files", "usual": "the scans' sizes", "classes": "classes"}


def train(
    examples: Examples,
    path: AnyPath,
    plan: Plan = Plan(),  # noqa: B008
    *,
    resume: bool = False,
    overwrite: bool = False,
    on_progress: Callable[[Progress], None] = lambda progress: None,
) -> list[Progress]:
    """Write the model to `path`, and return every step. Until then a checkpoint lies beside it, to `resume` from."""
    saved = checked_checkpoint(path, resume=resume, overwrite=overwrite)
    report("Training", 0)
    with hushed():
        trainer = _Trainer(examples, plan)
    if resume:
        trainer.restore(saved)
    for progress in trainer.history:
        on_progress(progress)
    coming = batches(examples, plan, len(trainer.history) + 1)
    while len(trainer.history) < plan.steps:
        with hushed():
            progress = trainer.advance(next(coming), saved)
        on_progress(progress)
        report("Training", progress.step / plan.steps)
    with hushed():
        trainer.finish(path, overwrite)
    saved.unlink(missing_ok=True)
    return trainer.history


def _differences(name: str, saved: object, given: object) -> Iterator[str]:
    if isinstance(saved, dict) and isinstance(given, dict):
        for key in given:
            yield from _differences(key, saved.get(key), given[key])
    elif saved != given:
        yield _UNQUOTED.get(name) or f"{name.replace('_', ' ')} ({saved} then, {given} now)"


class _Trainer:
    def __init__(self, examples: Examples, plan: Plan) -> None:
        if plan.device != "cpu" and not (plan.device == "cuda" and torch.cuda.is_available()):
            raise ValueError(f"PyTorch has no device {plan.device!r} here. Train on the CPU.")
        self._examples, self._description, self._plan = examples, examples.description, plan
        self.history: list[Progress] = []
        rng = np.random.default_rng([plan.seed, 0])
        trials = [examples.draw(rng) for _ in range(min(_TRIAL_EXAMPLES, plan.steps * plan.batch))]
        labels = np.concatenate([each.allowed for each in trials])
        self._class_weights = class_weights(labels, len(self._description.classes))
        run = {"description": description_to_json(self._description), "plan": asdict(replace(plan, device="cpu"))}
        self._run = json.loads(json.dumps(run)) | {"data": hashlib.sha256(labels.tobytes()).hexdigest()}
        self._layers = TorchLayers(seed=plan.seed, device=plan.device)
        self._forward(trials[0])  # makes the weights
        groups: dict[tuple[float, float], list[torch.Tensor]] = {}
        for name, parameter in self._layers.parameters.items():
            pace = self._pace(name, parameter)
            parameter.detach().mul_(pace)
            groups.setdefault((pace, _WEIGHT_DECAY if parameter.ndim == 2 else 0.0), []).append(parameter)
        listed = [{"params": own, "pace": pace, "weight_decay": decay} for (pace, decay), own in groups.items()]
        self._optimiser = torch.optim.AdamW(listed, betas=(0.9, 0.98), fused=True)

    def _pace(self, name: str, parameter: torch.Tensor) -> float:
        """Scales a weight's start and its steps. q·k sums C products, and would soon saturate the softmax."""
        is_scalar = getattr(self._description.settings, "attention", "") == "scalar"
        return parameter.shape[-1] ** -0.5 if is_scalar and ".query." in name else 1.0

    def _forward(self, example: Example) -> Logits:
        return forward(self._layers, as_tensors(example.inputs, self._plan.device), self._description)

    def advance(self, batch: Example, saved: Path) -> Progress:
        """One step. Now and then it is validated, and the state is saved."""
        step, steps, validations = len(self.history) + 1, self._plan.steps, self._plan.validations
        progress = Progress(step, steps, self.learn(batch, step))
        due = step * validations // steps > (step - 1) * validations // steps
        self.history.append(
            replace(progress, **self._summary(self._scores(self._validation_logits()))) if due else progress
        )
        if due:
            self.save(saved)
        return self.history[-1]

    def learn(self, batch: Example, step: int) -> float:
        done = step / (self._plan.steps + 1)
        # A few crops have statistics of their own, so the last steps learn to live with the remembered ones.
        self._layers.adapting = done < _FROZEN_FROM
        logits = self._forward(batch)
        loss = loss_of(logits.points, batch.allowed, self._class_weights)
        if self._description.task == "segmentation":
            loss = loss + overlap_loss(logits.points, batch.allowed)
        if logits.pixels is not None and batch.allowed_pixels is not None:
            loss = loss + _PIXELS_WEIGHT * loss_of(logits.pixels, batch.allowed_pixels, self._class_weights)
        if not math.isfinite(loss.item()):
            raise ValueError(f"The loss is not finite at step {step}. Lower the learning rate.")
        self._optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(list(self._layers.parameters.values()), 1.0)
        rate = self._plan.learning_rate * min(done / _WARM_UP, 1) * (1 + math.cos(math.pi * done)) / 2
        for group in self._optimiser.param_groups:
            group["lr"] = rate * group["pace"]
        self._optimiser.step()
        return loss.item()

    def _validation_logits(self) -> list[np.ndarray]:
        self._layers.adapting = False
        with torch.no_grad():
            return [self._forward(each).points.cpu().numpy() for each in self._examples.validation]

    def _scores(self, logits: list[np.ndarray], shift: np.ndarray | int = 0, smoothing: float = 0) -> Confusion:
        pairs = list(zip(logits, self._examples.validation, strict=True))
        beliefs = np.vstack([smoothed(own + shift, each.xyz, each.inputs.features, smoothing) for own, each in pairs])
        return scores_of(beliefs.argmax(axis=1), np.concatenate([each.allowed for _, each in pairs]), beliefs.shape[1])

    def _summary(self, scores: Confusion) -> dict[str, Any]:
        held = zip(scores.labels, scores.iou.tolist(), scores.counts.sum(axis=1), strict=True)
        iou = {self._description.classes[label].name: value for label, value, occurs in held if occurs}
        unscored = [each.name for each in self._description.classes if each.name not in iou]
        return {"miou": scores.miou, "accuracy": scores.accuracy, "iou": iou, "unscored": unscored}

    def finish(self, path: AnyPath, overwrite: bool) -> None:
        """Write the model, having chosen on the held-out data how much class balance to undo, and the CRF's weight."""
        logits, weights = self._validation_logits(), self._layers.weights()
        shifts = [-share * np.log(self._class_weights) for share in _UNDONE_BALANCES]
        shift = max(shifts, key=lambda each: self._scores(logits, each).miou)
        weights["logits.bias"] += shift
        smoothings = _SMOOTHINGS if self._description.task == "segmentation" else (0.0,)
        scores = {each: self._scores(logits, shift, each) for each in smoothings}
        best = max(scores, key=lambda each: scores[each].miou)
        description = description_to_json(replace(self._description, smoothing=best))
        header = {"description": description, "plan": self._run["plan"], "validation": self._summary(scores[best])}
        write_tensors(path, weights, header, overwrite=overwrite)

    def save(self, path: Path) -> None:
        moments = {
            f"{moment}/{name}": self._optimiser.state[parameter][moment].cpu().numpy()
            for name, parameter in self._layers.parameters.items()
            for moment in _MOMENTS
        }
        header = self._run | {"history": [asdict(each) for each in self.history]}
        write_tensors(path, self._layers.weights() | moments, header, overwrite=True)

    def restore(self, path: Path) -> None:
        tensors, header = read_tensors(path)
        if changed := list(_differences("", {name: header.get(name) for name in self._run}, self._run)):
            raise ValueError(f"{path} is from a run that differs in {'; '.join(changed)}. Resume with the same ones.")
        self.history = [Progress(**each) for each in header["history"]]
        with torch.no_grad():
            for name, tensor in self._layers.tensors.items():
                tensor.copy_(torch.tensor(tensors[name]))
        for name, parameter in self._layers.parameters.items():
            state = {moment: tensors[f"{moment}/{name}"] for moment in _MOMENTS} | {
                "step": np.float32(len(self.history))
            }
            self._optimiser.state[parameter] = {
                key: torch.tensor(value, device=self._plan.device) for key, value in state.items()
            }
