"""A Coding page as a script. `result` holds the numbers that the topic in view exports."""

from collections.abc import Callable

from latticescope.coding import Recipe
from latticescope_app.document.page import Page
from latticescope_app.document.script import Code, Script, keywords
from latticescope_app.document.script_pieces import read_photo
from latticescope_app.views.photo import Photo
from latticescope_app.workspaces.coding.settings import CODINGS, METHODS, POOLINGS, SHIFT, recipe_of
from latticescope_app.workspaces.coding.studies.plane import Plane

_ROLLED = """
    def rolled(along, depth=0, outwards=0):
        first, last = $first * np.pi, $last * np.pi
        angle = np.sqrt(first**2 + along * (last**2 - first**2))
        place = ($radius * angle / last + outwards) * np.exp(1j * angle)
        return np.column_stack([place.real, place.imag, depth + 0 * angle])[:, :$dimensions]

    rng = np.random.default_rng(0)
    alongs = rng.random(1600)
    samples = rolled(alongs, rng.uniform(-0.4, 0.4, 1600), rng.normal(0, 0.012, 1600))
"""
_PROJECTED = """\
    from latticescope.coding import Recipe
    from latticescope.coding.model import patches_of
    descriptors = patches_of(image, Recipe()).descriptors
    offsets = descriptors - descriptors.mean(axis=0, dtype=float)
    axes = np.linalg.eigh(offsets.T @ offsets).eigenvectors[:, :-3:-1]
    samples = offsets @ (axes * 0.94 / np.linalg.norm(offsets @ axes, axis=1).max())
    alongs = (samples[:, 0] - samples[:, 0].min()) / np.ptp(samples[:, 0])
"""
_CODERS = """
    from latticescope.coding import lattice_code, learn_codebook
    atoms = learn_codebook(samples, $size).astype(float)
    atoms = atoms[np.argsort(alongs[ls.encode(atoms, samples, "vq").indices])]  # numbered along the shape

    def codes_of(points):
        # By name: the codes, and their atoms. The lattice brings its own.
        return {
            "VQ": (ls.encode(points, atoms, "vq"), atoms),
            "Sparse": (ls.encode(points, atoms, "sparse", penalty=$sparsity), atoms),
            "LCC": (ls.encode(points, atoms, "lcc", penalty=$locality), atoms),
            "LLC": (ls.encode(points, atoms, "llc", neighbours=$neighbours), atoms),
            "Lattice": lattice_code(points, $sigma),
        }
"""
_PLANE = """
    point = $point
    result = codes_of(np.array([point]))
    for name, (codes, own) in result.items():
        print(name, codes.data, "rebuild it as", (codes @ own)[0])
"""
_FUNCTION = """
    truth, result = np.sin(2 * np.pi * $waves * alongs), {}
    features = {name: codes.toarray() for name, (codes, _) in codes_of(samples).items()}
    for name, rows in {"No code": np.column_stack([samples, np.ones(len(samples))]), **features}.items():
        seen = rows[::2]
        weights = np.linalg.solve(seen.T @ seen + 1e-3 * np.eye(seen.shape[1]), seen.T @ truth[::2])
        result[name] = np.sqrt(np.mean(np.square(rows[1::2] @ weights - truth[1::2])))
        print(f"{name}: an error of {result[name]:.3f} on the other half")
"""
_CODEBOOK = """
    from latticescope.coding.codebooks import codebook_steps
    rows, size, result = $rows.astype(np.float32), $size, {}
    learners = ("k-means", "vq", 1), ("dictionary", "sparse", $sparsity), ("incremental", "llc", 1)
    for learner, method, penalty in learners:
        result[learner] = []  # the loss after each round
        for atoms in codebook_steps(rows, size, learner, sparsity=penalty):
            codes = ls.encode(rows, atoms, method, penalty=penalty, neighbours=min(5, size))
            squares = np.square(rows - codes @ atoms).sum(dtype=float)
            loss = squares / 2 + penalty * abs(codes.data).sum() if method == "sparse" else squares
            result[learner].append(loss / len(rows))
        print(learner, np.round(result[learner], 5))
"""
_CODED = """\
    from latticescope.coding import learn_codebook
    from latticescope.coding.descriptors import as_grey
    from latticescope.coding.model import patches_of
    grey = as_grey(image, recipe.longest_side)
    patches = patches_of(grey, recipe)
    chosen = np.random.default_rng(0).permutation(len(patches.descriptors))[: 50 * recipe.atoms]
    codebook = learn_codebook(patches.descriptors[chosen], recipe.atoms, recipe.learner, sparsity=$sparsity)
    coder = recipe.coder(codebook)
"""
_PYRAMID = """
    from latticescope.coding import pool
    furthest = min($furthest, (grey.shape[1] - patches.size) // 2)

    def pooled(shift):
        window = patches_of(grey[:, shift : grey.shape[1] - furthest + shift], recipe)
        return np.array([pool(coder(window.descriptors), window.places, way) for way in ("average", "max")])

    unshifted, result = pooled(0), pooled($shift)  # (average and max, 21 cells, atoms)
    change = np.linalg.norm(result - unshifted, axis=(1, 2)) / np.linalg.norm(unshifted, axis=(1, 2))
    print("the shift changes the averages and the maxima by", change)
"""
_REPORTS = {
    "Confusion": """
        model = train(training, recipe).model
        result = np.zeros((len(model.classes),) * 2, int)  # rows are the truth
        np.add.at(result, (held_out.targets, model.scores(held_out.images).argmax(axis=1)), 1)
        print(result, f"{result.trace() / result.sum():.1%} right", sep="\\n")
    """,
    "Decision": """
        from latticescope.coding.model import pixels_of
        result = train(training, recipe).model.decide(pixels_of($subject))
        print("each patch's evidence", result.evidence)
    """,
    "Compare": """
        from latticescope.coding.training import codebook_for
        from latticescope.coding.trials import try_poolings
        from latticescope.operators import Stages
        result, stages = [], Stages()
        for size in $sizes:
            for coding in $codings:
                own = recipe._replace(coding=coding, pooling="auto", atoms=size)
                own = own._replace(neighbours=min(own.neighbours, size))
                result += try_poolings(training, held_out, codebook_for(training, own, stages), own, $poolings)
        for trial in result:
            print(trial.recipe.coding, trial.recipe.pooling, trial.recipe.atoms, f"{trial.accuracy:.1%}")
    """,
    "Speed": """
        from latticescope.coding.trials import time_predictions
        result = {}  # the times are this computer's
        for kernel in "linear", "intersection":
            result[kernel] = time_predictions(train(training, recipe._replace(kernel=kernel)))
            print(kernel, *result[kernel], sep="\\n")
    """,
}


def write(script: Script, page: Page, given: Photo) -> None:
    _TOPICS[page.view["topic"]](script, page, given)


def _plane(script: Script, page: Page, photo: Photo) -> None:
    _coders(script, page, photo, plane := script.outcome.findings)
    script.add(_PLANE, point=plane.point)


def _function(script: Script, page: Page, photo: Photo) -> None:
    _coders(script, page, photo, script.outcome.findings.plane)
    script.add(_FUNCTION, waves=int(page.parameters["waves"]))


def _codebook(script: Script, page: Page, photo: Photo) -> None:
    _shape(script, page, photo)
    script.add(
        _CODEBOOK,
        rows=Code("descriptors" if page.view["shape"] == "Patches" else "samples"),
        size=min(int(page.parameters["plane_atoms"]), len(script.outcome.findings.manifold.samples)),
        sparsity=page.parameters["plane_sparsity"],
    )


def _patch(script: Script, page: Page, photo: Photo) -> None:
    _coded(script, photo, script.outcome.findings.recipe)
    script.add(
        'result = coder(patches.descriptors)  # (patches, atoms)\nprint(result.nnz / result.shape[0], "atoms a patch")'
    )


def _pyramid(script: Script, page: Page, photo: Photo) -> None:
    _coded(script, photo, (pyramid := script.outcome.findings).coded.recipe)
    script.add(_PYRAMID, furthest=int(SHIFT.high), shift=pyramid.shift)


def _classifier(script: Script, page: Page, photo: Photo) -> None:
    """It never asks for the outcome, which may take minutes."""
    report, recipe = page.view["report"], recipe_of(page)
    is_photo = report == "Decision" and page.view["subject"] == "Photo"
    if is_photo:
        read_photo(script, photo.source)
    if page.view["folder"]:
        script.add(
            "from latticescope.coding import read_classes\n"
            "whole, tests = read_classes($folder)\ntraining, held_out = (whole, tests) if tests else whole.split()",
            **page.view,
        )
    else:
        script.add("from latticescope.coding import textures\ntraining, held_out = textures(), textures(seed=1)")
    _recipe(script, recipe if report == "Compare" else recipe.checked())  # each coding resolves "auto" for itself
    if report != "Compare":
        script.add("from latticescope.coding import train")
    example = max(int(page.view["example"]), 0)
    script.add(
        _REPORTS[report],
        subject=Code("image" if is_photo else f"held_out.images[min({example}, len(held_out.images) - 1)]"),
        sizes=sorted({max(recipe.atoms // each, 2) for each in (16, 4, 1)}),
        codings=[METHODS[name] for name in CODINGS],
        poolings=tuple(POOLINGS.values()),
    )


_TOPICS: dict[str, Callable[[Script, Page, Photo], None]] = {
    "Plane": _plane,
    "Function": _function,
    "Codebook": _codebook,
    "Patch": _patch,
    "Pyramid": _pyramid,
    "Classifier": _classifier,
}


def _shape(script: Script, page: Page, photo: Photo) -> None:
    """As `samples`, and `alongs` for how far along the shape each lies."""
    if page.view["shape"] == "Patches":
        read_photo(script, photo.source)
        script.add(_PROJECTED)
    elif page.view["shape"] == "Swiss roll":
        script.add(_ROLLED, first=1.5, last=4.5, radius=0.8, dimensions=3)
    else:
        script.add(_ROLLED, first=0.8, last=4.3, radius=0.94, dimensions=2)


def _coders(script: Script, page: Page, photo: Photo, plane: Plane) -> None:
    _shape(script, page, photo)
    codings, size = plane.codings, len(plane.codings["VQ"].atoms)
    script.add(
        _CODERS,
        size=size,
        sparsity=codings["Sparse"].setting,
        locality=codings["LCC"].setting,
        neighbours=min(int(codings["LLC"].setting), size),
        sigma=codings["Lattice"].setting,
    )


def _recipe(script: Script, recipe: Recipe) -> None:
    script.add("from latticescope.coding import Recipe\nrecipe = Recipe($values)", values=keywords(recipe._asdict()))


def _coded(script: Script, photo: Photo, recipe: Recipe) -> None:
    read_photo(script, photo.source)
    _recipe(script, recipe)
    script.add(_CODED, sparsity=recipe.sparsity if recipe.learner == "dictionary" else 1)
