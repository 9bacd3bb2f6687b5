"""`latticescope train` on a folder of image classes."""

from argparse import Namespace

import numpy as np

from latticescope.coding import CLASSIFY_IMAGES, Recipe, read_classes, train
from latticescope.coding.folders import files_under, left_out
from latticescope.coding.model import check_model_output
from latticescope.coding.recipe import CHOICES
from latticescope.io import CLOUD_SUFFIXES
from latticescope_app.cli.arguments import Parser, UsageError, given_parameters
from latticescope_app.cli.progress import progress_bar

_PURPOSES = {
    "descriptor": "what describes a patch",
    "coding": "how a descriptor is written in atoms",
    "learner": "what learns the atoms; auto is a dictionary for sparse coding, and otherwise k-means",
    "pooling": "what gathers a cell; auto is max (of magnitudes) for sparse coding, and otherwise signed-max",
    "kernel": "the SVM's",
}
_ALSO_NOTES = (".txt", ".csv", ".tsv", ".npy")  # beside images, these are seldom clouds


def declare(parser: Parser) -> None:
    group = parser.add_argument_group("for images")
    for name, options in CHOICES.items():
        purpose = f"{_PURPOSES[name]}. Default {getattr(Recipe(), name)}."
        group.add_argument(f"--{name}", choices=options, type=str.lower, help=purpose)
    parser.add_parameters(CLASSIFY_IMAGES.parameters, group)


def is_meant(arguments: Namespace) -> bool:
    """By a flag for images, or else by the folder. Pictures that lie beside clouds are only their previews."""
    if _settings(arguments) or not arguments.folder.is_dir():
        return bool(_settings(arguments))
    clouds = files_under(arguments.folder, CLOUD_SUFFIXES)
    are_notes = all(path.suffix.lower() in _ALSO_NOTES for path in clouds)
    return are_notes and len(files_under(arguments.folder)) >= max(len(clouds), 1)


def run(arguments: Namespace) -> None:
    try:
        recipe = Recipe(**_settings(arguments), seed=arguments.seed).checked()
    except ValueError as error:
        raise UsageError(str(error)) from None
    check_model_output(arguments.output, arguments.overwrite)
    examples, held_out = read_classes(arguments.folder)
    plan = f"Training on {len(examples.images):,} images of {len(examples.classes)} classes."
    print(f"{plan} {left_out(arguments.folder)}".rstrip(), flush=True)
    with progress_bar("Reading"):
        training = train(examples, recipe)
        training.model.save(arguments.output, overwrite=arguments.overwrite)
    print(f"Wrote {arguments.output}. Use it with `latticescope classify {arguments.output} IMAGE...`.", flush=True)
    with progress_bar("Scoring"):
        if held_out:
            right, how = training.model.predict(held_out.images) == held_out.labels, "held-out images"
        else:
            guesses = training.cross_validated()
            right, how = (guesses == examples.targets)[guesses >= 0], "images, by cross-validation"
    if len(right):
        print(f"Accuracy {right.mean():.1%} on {len(right):,} {how}.")
    if lone := examples.classes[np.bincount(examples.targets) == 1].tolist():
        print(f"With one image each, these classes will seldom be recognised: {', '.join(lone)}.")


def _settings(arguments: Namespace) -> dict:
    chosen = {name: getattr(arguments, name) for name in CHOICES if getattr(arguments, name)}
    return chosen | given_parameters(CLASSIFY_IMAGES.parameters, arguments)
