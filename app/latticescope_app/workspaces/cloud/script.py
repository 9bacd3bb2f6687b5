"""A Cloud page as a script. `result` is each point's class code, or the smoothed cloud."""

from pathlib import Path

from latticescope.segment.model import SUFFIX
from latticescope_app.document.page import Page
from latticescope_app.document.script import Code, Script, keywords
from latticescope_app.document.script_pieces import paint, read_cloud, save
from latticescope_app.document.strokes import Strokes, require_two_classes
from latticescope_app.workspaces.cloud import guards, start
from latticescope_app.workspaces.cloud.labelling import parameters_of
from latticescope_app.workspaces.cloud.network.script import write_network
from latticescope_app.workspaces.cloud.scan import LARGEST_CODE, Scan
from latticescope_app.workspaces.cloud.smoothing.outcome import what_of
from latticescope_app.workspaces.cloud.smoothing.settings import widths_of
from latticescope_app.workspaces.cloud.workspace import NETWORK, SMOOTHING, mode_of


def write(script: Script, page: Page, given: Scan) -> None:
    read_cloud(script, given.source)
    if given.lacks_unit and page.view["unit"]:
        script.add("from latticescope.points.units import in_unit\ncloud = in_unit(cloud, $unit)", **page.view)
    given, own = given.in_unit_of(page), Path(given.source.path).suffix.lower()
    suffix = own if own in (".las", ".laz") else ".ply"
    if mode_of(page) == SMOOTHING:
        script.add("from latticescope.filters.clouds import bilateral_cloud")
        script.add(
            "result = bilateral_cloud(cloud, $what, $settings)",
            what=what_of(page, given),
            settings=keywords(widths_of(page), device=script.device),
        )
        return save(script, "write_cloud", "result", f"-smooth{suffix}")
    if mode_of(page) == NETWORK:
        write_network(script, page, given)
        script.add("\nfrom latticescope.networks import relabelled")
        script.add("codes = relabelled(cloud, result, model.description)  # keeps water, noise and the like")
    else:
        _segment(script, page, given)
    codes = Code("codes" if script.has("codes") else "result")
    return save(script, "write_cloud", "cloud", f"-labelled{suffix}", classification=codes)


def _segment(script: Script, page: Page, given: Scan) -> None:
    options = {}
    own = (
        script.workspace.attached(page, start.OWN_MODEL, script.stages)
        if page.view["start"] == start.OWN_MODEL
        else None
    )
    if start.start_labels(page, given, own, script.stages) is not None:
        _start(script, page, given)
        options["start"] = Code("start")
    else:
        require_two_classes(page.strokes.class_count)
    paint(script, "strokes", Code("len(cloud)"), page.strokes, page.classes)
    numbers = tuple(each.number for each in page.classes)
    if (kept := guards.kept_labels(page.view["locked"], given.count, numbers)) is not None:
        paint(script, "locked", Code("len(cloud)"), Strokes.from_dense(kept), page.classes)
        options["keep"] = Code("locked")
    script.add(
        "\nlabels = ls.segment_cloud(cloud, strokes, $settings)",
        settings=keywords(options, **parameters_of(page), device=script.device),
    )
    script.add(
        "from latticescope.points.classes import PointClass, codes_of\nclasses = $classes",
        classes=[
            Code(f"PointClass({keywords(number=each.number, name=each.name, code=each.code)})") for each in page.classes
        ],
    )
    script.add("result = codes_of(labels, classes)")


def _start(script: Script, page: Page, given: Scan) -> None:
    """As `start`, each point's class number."""
    name = page.view["start"]
    model = page.attachments[name].path if name == start.OWN_MODEL else name
    if name == start.FILE:
        script.add('\nbegun = cloud.fields["classification"]')
    elif Path(model).suffix.lower() == SUFFIX:
        _taught(script, model, given)
    else:
        script.add(
            "\nfrom latticescope.networks import relabelled\n"
            "model = ls.load_model($model)\n"
            "begun = relabelled(cloud, model.predict(cloud, device=$device), model.description)",
            model=model,
            device=script.device,
        )
    known = {each.number for each in page.classes}
    numbers = {each.code: each.number for each in page.classes if each.code} | start.numbers_by_code(page)
    numbers = {code: number for code, number in sorted(numbers.items()) if number in known and code <= LARGEST_CODE}
    script.add(
        "numbers = $numbers  # of the class that each code begins as\n"
        "start = sum((number * (begun == code) for code, number in numbers.items()), np.zeros(len(cloud), int))",
        numbers=numbers,
    )


def _taught(script: Script, path: str, given: Scan) -> None:
    script.add(
        "\nfrom latticescope.networks import relabelled\n"
        "from latticescope.segment.model import StrokeModel\n"
        "model = StrokeModel.load($path)\n"
        "predicted = model.predict(cloud, device=$device)\n"
        "begun = relabelled(cloud, predicted, everything=True)",
        path=path,
        device=script.device,
    )
    if (own := given.cloud.fields.get("classification")) is not None and own.ndim == 1:
        script.add(
            'is_known = np.isin(cloud.fields["classification"], [each.code for each in model.classes])\n'
            "begun = np.where(is_known, begun, relabelled(cloud, predicted))"
        )
