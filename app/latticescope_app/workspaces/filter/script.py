"""A Filter page as a script."""

from collections.abc import Callable, Iterable

from latticescope.backend.devices import to_host
from latticescope.filters import BILATERAL, JOINT_UPSAMPLE, NL_MEANS
from latticescope.filters.custom import WIDTHS
from latticescope.filters.noise import AMOUNT
from latticescope.filters.salience import MEASURING
from latticescope.operators import Parameter
from latticescope_app.document.page import Page
from latticescope_app.document.script import Code, Script, keywords
from latticescope_app.document.script_pieces import read_photo, save
from latticescope_app.workspaces.filter.inputs import STEREO_SAMPLE, Photo
from latticescope_app.workspaces.filter.settings import study_of
from latticescope_app.workspaces.filter.studies.layers import LIGHT
from latticescope_app.workspaces.filter.studies.smoothing import ticked

_ROUNDING = 1e-5


def write(script: Script, page: Page, given: Photo) -> None:
    if given.source.sample == STEREO_SAMPLE:
        script.add("""
            from skimage.data import stereo_motorcycle
            left, _, disparity = stereo_motorcycle()
            image = left / np.float32(255)
        """)
    else:
        read_photo(script, given.source)
    parts = script.outcome.finding.parts
    part = next((each for each in parts if each.name == page.view["part"]), parts[-1])
    if (name := _FILTERS[study_of(page).word](script, page, given).get(part.name, "result")) != "result":
        script.add("result = $name", name=Code(name))
    if page.view["compare"] == "Difference" and study_of(page).keeps_kind and part is parts[-1]:
        script.add("removed = $before - result", before=Code("noisy" if script.has("noisy") else "image"))
    image = to_host(part.image)
    if image.min() > -_ROUNDING and image.max() < 1 + _ROUNDING:
        save(script, "write_image", "result", "-filtered.png", **({"like": part.like} if part.like else {}))
    else:
        save(script, "write_image", "result", "-filtered.tif")


# Each writes one filter, and returns the expression for each part other than its result.


def _gaussian(script: Script, page: Page, given: Photo) -> dict[str, str]:
    settings = _settings(page, study_of(page).parameters, method=_method(script))
    script.add("from latticescope import filters\nresult = filters.gaussian(image, $settings)", settings=settings)
    return {}


def _bilateral(script: Script, page: Page, given: Photo) -> dict[str, str]:
    script.add("result = ls.bilateral(image, $settings)", settings=_with_colours(script, BILATERAL.parameters))
    return {}


def _joint(script: Script, page: Page, given: Photo) -> dict[str, str]:
    if source := page.attachments.get("guide"):
        read_photo(script, source, "guide")
    noisy, guide = _noisy(script, page, given), Code("guide" if source else "image")
    settings = _with_colours(script, BILATERAL.parameters)
    script.add("result = ls.bilateral($noisy, guide=$guide, $settings)", noisy=noisy, guide=guide, settings=settings)
    return {"Guide": guide}


def _custom(script: Script, page: Page, given: Photo) -> dict[str, str]:
    sigmas = {name: page.parameters[WIDTHS[name].name] for name in ticked(page.view)}
    script.add("from latticescope import filters\nsigmas = $sigmas", sigmas=sigmas)
    script.add("result = filters.custom_filter(image, sigmas, method=$method)", method=_method(script))
    return {}


def _upsample(script: Script, page: Page, given: Photo) -> dict[str, str]:
    if source := page.attachments.get("coarse"):
        read_photo(script, source, "coarse")
    else:
        script.add(
            "from latticescope.filters.upsampling import sample_places\n"
            "rows, columns = (sample_places(-(-side // $factor), side) for side in image.shape[:2])\n"
            "coarse = $truth[rows][:, columns]",
            factor=int(page.parameters["factor"]),
            truth=Code("image" if given.disparity is None else "disparity[..., None]"),
        )
    settings = _settings(page, JOINT_UPSAMPLE.parameters)
    script.add("result = ls.joint_upsample(coarse, $guide, $settings)", guide=_seen(given), settings=settings)
    if page.view["part"] in ("Coarse", "Bicubic"):
        script.add("""
            from latticescope.filters.upsampling import without_missing
            filled, size = without_missing(coarse)[0], image.shape[:2]
        """)
    if page.view["part"] == "Coarse":
        script.add("down, across = ((2 * np.arange(n) + 1) * m // (2 * n) for n, m in zip(size, filled.shape))")
    elif page.view["part"] == "Bicubic":
        script.add("from latticescope.convolution import resize")
    return {
        "Guide": "image",
        "Coarse": "filled[down][:, across]",
        "Bicubic": 'resize(filled, size, "bicubic").clip(filled.min(), filled.max())',
    }


def _nl_means(script: Script, page: Page, given: Photo) -> dict[str, str]:
    noisy, (noise, *others) = _noisy(script, page, given), NL_MEANS.parameters
    if page.parameters[noise.name]:
        script.add("noise = $noise", noise=page.parameters[noise.name])
    else:
        script.add("from latticescope import filters\nnoise = filters.estimate_noise($noisy)", noisy=noisy)
    script.add("result = ls.nl_means($noisy, noise, $settings)", noisy=noisy, settings=_settings(page, others))
    return {"Noisy": noisy}


def _denoisers(script: Script, page: Page, given: Photo) -> dict[str, str]:
    parts = _nl_means(script, page, given)
    script.add(
        "from latticescope import filters\n"
        "gaussian = filters.gaussian($noisy, $blur_space)\n"
        "bilateral = ls.bilateral($noisy, $bilateral_space, $bilateral_color * (noise or 1e-30))",
        noisy=Code(parts["Noisy"]),
        **page.parameters,
    )
    return {**parts, "Gaussian": "gaussian", "Bilateral": "bilateral"}


def _details(script: Script, page: Page, given: Photo) -> dict[str, str]:
    return _layers(script, "DETAILS", _with_colours(script, study_of(page).parameters))


def _tone_map(script: Script, page: Page, given: Photo) -> dict[str, str]:
    options = {"linear": LIGHT[page.view["light"]], "method": _method(script)}
    return _layers(script, "TONE_MAP", _settings(page, study_of(page).parameters, **options))


def _layers(script: Script, operator: str, settings: Code) -> dict[str, str]:
    script.add("from latticescope import filters")
    script.add("layers = filters.$operator.run(image, $settings)", operator=Code(operator), settings=settings)
    return {
        "Original": "image",
        "Base": "layers.base",
        "Detail": "layers.detail",
        study_of(script.page).parts[-1]: "layers.image",
    }


def _saliency(script: Script, page: Page, given: Photo) -> dict[str, str]:
    study = study_of(page)
    if page.view["part"] not in study.parts[1:-1]:
        settings = _settings(page, study.parameters)
        script.add("result = ls.saliency($image, $settings)[..., None]", image=_seen(given), settings=settings)
        return {"Original": "image"}
    script.add(
        "from latticescope.filters.salience import judged_pixels, measure, superpixels_of\n"
        "pixels = judged_pixels($image)\n"
        "elements = measure(superpixels_of(pixels, $count), $settings)",
        image=_seen(given),
        count=int(page.parameters["superpixels"]),
        settings=keywords({name: page.parameters[name] for name in MEASURING}),
    )
    rows = {name: f"{name.lower()}[:, None]" for name in study.parts[2:-1]}
    rows["Superpixels"] = f"superpixels.stored_colours[:, :{3 if given.image.shape[2] > 2 else 1}]"
    return {name: f"elements.paint(elements.{each}.astype(np.float32), pixels)" for name, each in rows.items()}


_FILTERS: dict[str, Callable[[Script, Page, Photo], dict[str, str]]] = {
    "gaussian": _gaussian,
    "bilateral": _bilateral,
    "joint": _joint,
    "upsample": _upsample,
    "nl-means": _nl_means,
    "denoisers": _denoisers,
    "custom": _custom,
    "details": _details,
    "tone-map": _tone_map,
    "saliency": _saliency,
}


def _settings(page: Page, parameters: Iterable[Parameter], **options: object) -> Code:
    return keywords({each.name: page.parameters[each.name] for each in parameters}, **options)


def _with_colours(script: Script, parameters: Iterable[Parameter]) -> Code:
    return _settings(script.page, parameters, colors=script.page.view["colors"].lower(), method=_method(script))


def _method(script: Script) -> str:
    """The lattice that "auto" takes is tuned, and has no name of its own. The choice depends on the σs alone."""
    method = script.outcome.finding.filtered.method
    if script.page.view["method"] == "Auto" and method == "lattice":
        script.add('# At these widths "auto" always takes its lattice, which is tuned to be nearer the exact sum.')
        return "auto"
    return method


def _noisy(script: Script, page: Page, given: Photo) -> Code:
    if not page.parameters[AMOUNT.name]:
        return Code("image")
    script.add(
        "from latticescope import filters\nnoisy = filters.add_noise(image, $kind, $amount, scale=$scale)",
        kind=page.view["noise_kind"].lower(),
        amount=page.parameters[AMOUNT.name],
        scale=given.shown_range,
    )
    return Code("noisy")


def _seen(given: Photo) -> Code:
    return Code("image" if given.without_highlights is given.image else "image.clip(0, 1)")
