"""A Segment page as a script. `result` is the labels at the iteration in view, numbered as files have them."""

import numpy as np

from latticescope_app.document.page import Page
from latticescope_app.document.script import Code, Script, keywords
from latticescope_app.document.script_pieces import paint, read_photo, save
from latticescope_app.document.strokes import require_two_classes
from latticescope_app.views.photo import Photo
from latticescope_app.workspaces.segment.outcome import Segmented
from latticescope_app.workspaces.segment.settings import GARAGE, NAMES, OUTPUT, TRUTH, step_of, values_of

# What each view is drawn from, beside the labels.
_VIEWS = {
    "Unary": "unary = crf.probabilities(0)",
    "Messages": "messages = crf.on_pixels(crf.inference.beliefs($step, unary=False))",
    "Belief": "belief = crf.probabilities($step)",
    "Entropy": "entropy = crf.on_pixels(crf.inference.summary(crf.inference.beliefs($step)).entropy)",
    "Changes": "changes = crf.labels($step) != crf.labels(0)",
}


def write(script: Script, page: Page, given: Photo) -> None:
    if OUTPUT not in page.attachments:
        require_two_classes(page.strokes.class_count)
    outcome: Segmented = script.outcome
    if outcome.solution is None:
        raise ValueError(outcome.trouble)
    if given.source.sample == GARAGE:
        script.add("from latticescope.io.samples.segmentation import garage\nimage = garage() / np.float32(255)")
    else:
        read_photo(script, given.source)
    is_plain = page.view["show"] not in _VIEWS and step_of(page) == page.parameters["iterations"]
    (_refine if outcome.solution.reading else _spread)(script, page, is_plain)
    if view := _VIEWS.get(page.view["show"]):
        script.add(view, step=step_of(page))
    if outcome.truth:
        _score(script, page, outcome)
    palette = {"palette": dict(outcome.key.palette)} if outcome.key.palette else {}
    save(script, "write_labels", "result", "-labels.png", **palette)


def _refine(script: Script, page: Page, is_plain: bool) -> None:
    reading, source = script.outcome.solution.reading, page.attachments[OUTPUT]
    options = {"kind": reading.kind}
    if source.sample:
        script.add("from latticescope.io.samples.segmentation import garage_logits")
        script.add('from latticescope.io.outputs import Output\noutput = Output("garage", garage_logits())')
    else:
        script.add("from latticescope.io.outputs import read_output\noutput = read_output($path)", path=source.path)
    chosen = {"kind": reading.kind, "axes": reading.axes}
    if reading.kind == "labels":
        names = script.workspace.attached(page, NAMES, script.stages) or ()
        colours = {each.number: each.colour for each in names if each.colour}
        chosen = {"kind": "labels", "ignored": int(page.parameters["ignore"]), "colours": colours}
        options |= {"confidence": page.parameters["confidence"], "unknown": -1}
    script.add(
        "from latticescope.segment import fitted\n"
        "reading = output.understood(image.shape[:2], $chosen)\n"
        "evidence = fitted(reading.values, image.shape[:2], reading.kind)",
        chosen=keywords(chosen),
    )
    settings = keywords(options, **values_of(page))
    if is_plain:
        script.add("\nprobabilities = ls.dense_crf(evidence, image, $settings)", settings=settings)
        script.add("result = reading.numbers[probabilities.argmax(axis=2)]")
    else:
        script.add("\nfrom latticescope.segment import DENSE_CRF")
        script.add("crf = DENSE_CRF.run(evidence, image, $settings)", settings=settings)
        script.add("result = reading.numbers[crf.labels($step)]", step=step_of(page))


def _spread(script: Script, page: Page, is_plain: bool) -> None:
    paint(script, "strokes", Code("image.shape[:2]"), page.strokes, page.classes)
    settings = keywords(values_of(page), device=script.device)
    if is_plain:
        script.add("\nlabels = ls.segment_image(image, strokes, $settings)", settings=settings)
    else:
        script.add("\nfrom latticescope.segment import SEGMENT_IMAGE")
        script.add("crf = SEGMENT_IMAGE.run(image, strokes, $settings)", settings=settings)
        script.add("labels = crf.labels($step)", step=step_of(page))
    codes = np.zeros(max(each.number for each in page.classes) + 1, int)
    codes[[each.number for each in page.classes]] = [each.code for each in page.classes]
    script.add("result = np.array($codes)[labels]  # each class's label in files", codes=codes)


def _score(script: Script, page: Page, outcome: Segmented) -> None:
    assert outcome.solution and outcome.truth
    if (source := page.attachments[TRUTH]).sample:
        script.add("\nfrom latticescope.io.samples.segmentation import garage_truth\ntruth = garage_truth()")
    else:
        script.add("\nfrom latticescope.io.masks import read_mask\nmask = read_mask($path)", path=source.path)
        if script.workspace.attached(page, TRUTH, script.stages).is_colour_coded:
            colours, ignored = dict(outcome.solution.key.palette), int(page.parameters["ignore"])
            script.add("mask = mask.in_colours($colours, $ignored)", colours=colours, ignored=ignored)
        labels = outcome.solution.labels if outcome.solution.reading else [each.code for each in page.classes]
        script.add(
            "truth, _ = mask.as_truth(image.shape[:2], $labels, $ignored)",
            labels=labels,
            ignored=int(page.parameters["ignore"]),
        )
    script.add(
        "from latticescope.metrics import miou\n"
        "score = miou(truth, result, ignore=$ignored)\n"
        'print(f"mIoU {score:.3f}")',
        ignored=outcome.truth.ignored,
    )
