"""A CRF's settings in pydensecrf's terms: the Python that sets them. It is parsed, and never run."""

import ast
import textwrap
import warnings
from collections.abc import Mapping
from pathlib import Path

from latticescope.io.atomic import replacing
from latticescope.io.errors import AnyPath, Unreadable, output_suffix, reading
from latticescope.io.text import read_text

SCRIPT_SUFFIXES = (".py",)

# Each call's arguments in their order, and the parameter that each is.
_CALLS: dict[str, dict[str, str]] = {
    "addPairwiseGaussian": {"sxy": "sigma_smooth", "compat": "weight_smooth"},
    "addPairwiseBilateral": {"sxy": "sigma_space", "srgb": "sigma_color", "rgbim": "", "compat": "weight"},
    "inference": {"niter": "iterations"},
}
_USUAL_OPTIONS = ("DIAG_KERNEL", "NORMALIZE_SYMMETRIC")
_SCRIPT = '''import numpy as np
import pydensecrf.densecrf as dcrf
from pydensecrf.utils import unary_from_softmax


def refine(probabilities, image):
    """(L, H, W) probabilities, from (L, H, W) probabilities and an (H, W, 3) uint8 image."""
    labels, height, width = probabilities.shape
    crf = dcrf.DenseCRF2D(width, height, labels)
    crf.setUnaryEnergy(np.ascontiguousarray(unary_from_softmax(probabilities)) / {temperature:g})
    crf.addPairwiseGaussian(sxy={sigma_smooth:g}, compat={weight_smooth:g})
    crf.addPairwiseBilateral(sxy={sigma_space:g}, srgb={srgb:g}, rgbim=np.array(image, order="C"), compat={weight:g})
    return np.reshape(crf.inference({iterations:g}), probabilities.shape)
'''


def pydensecrf_script(parameters: Mapping[str, float]) -> str:
    """From all of `dense_crf`'s parameters."""
    return _SCRIPT.format(**parameters, srgb=255 * parameters["sigma_color"])


def write_pydensecrf(path: AnyPath, parameters: Mapping[str, float], *, overwrite: bool = False) -> None:
    output_suffix(path, SCRIPT_SUFFIXES)
    with replacing(path, overwrite=overwrite) as temporary:
        temporary.write_text(pydensecrf_script(parameters), encoding="utf-8")


def read_pydensecrf(path: AnyPath) -> dict[str, float]:
    """`dense_crf`'s parameters, from calls whose arguments are numbers, or names that are given one number."""
    path = Path(path)
    with reading(path, (*SCRIPT_SUFFIXES, ".txt")):
        nodes = _nodes_in(read_text(path))
        calls = [
            (node.func.attr, node)
            for node in nodes
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)
        ]
        names = [name for name, _ in calls]
        if "addPairwiseEnergy" in names or not {"addPairwiseGaussian", "addPairwiseBilateral"} & set(names):
            raise Unreadable("it must set its kernels with addPairwiseGaussian and addPairwiseBilateral.")
        bindings = _bindings(nodes)
        found: dict[str, float] = {}
        for name, call in calls:
            for parameter, value in _settings_of(name, call, bindings).items():
                if found.setdefault(parameter, value) != value or (names.count(name) > 1 and name != "inference"):
                    raise Unreadable(f"it calls {name} more than once. Keep the call that you mean.")
    if "sigma_color" in found:
        found["sigma_color"] /= 255
    return {"weight": 0, "weight_smooth": 0, "temperature": 1} | found


def _nodes_in(text: str) -> list[ast.AST]:
    try:
        with warnings.catch_warnings(action="ignore"):  # of a Windows path's backslashes, say
            tree = ast.parse(textwrap.dedent(text))
            ast.unparse(tree)  # so that any part can be quoted later
    except (SyntaxError, ValueError, MemoryError, RecursionError) as error:  # the last two, if it is nested too deep
        place = f"line {line}" if (line := getattr(error, "lineno", None)) else "it"
        raise Unreadable(f"{place} is not Python. Give the script that calls pydensecrf.") from None
    return list(ast.walk(tree))


def _bindings(nodes: list[ast.AST]) -> dict[str, list[ast.expr]]:
    """All that each name is given, by assignment or as a default. `self.x` counts as `x`."""
    pairs: list[tuple[str, ast.expr]] = []
    for node in nodes:
        if isinstance(node, ast.Assign):
            pairs += [(_name_of(target), node.value) for target in node.targets]
        elif isinstance(node, ast.arguments):
            pairs += [(each.arg, value) for each, value in zip(node.args[::-1], node.defaults[::-1], strict=False)]
    bindings: dict[str, list[ast.expr]] = {}
    for name, value in pairs:
        bindings.setdefault(name, []).extend([value] * (name != _name_of(value)))
    return bindings


def _name_of(node: ast.expr) -> str:
    return ast.unparse(node).removeprefix("self.")


def _settings_of(name: str, call: ast.Call, bindings: Mapping[str, list[ast.expr]]) -> dict[str, float]:
    if name == "setUnaryEnergy" and call.args and isinstance(unary := call.args[0], ast.BinOp):
        return {"temperature": _number(unary.right, bindings)} if isinstance(unary.op, ast.Div) else {}
    if name not in _CALLS:
        return {}
    wanted = _CALLS[name]
    given = dict(zip(wanted, call.args, strict=False)) | {each.arg or "": each.value for each in call.keywords}
    for option in *call.args[len(wanted) :], *(value for key, value in given.items() if key not in wanted):
        if not ast.unparse(option).endswith(_USUAL_OPTIONS):
            raise Unreadable(
                f"line {call.lineno} asks for {ast.unparse(option)}, and only pydensecrf's default is here."
            )
    for missing in wanted.keys() - given.keys():
        raise Unreadable(f"line {call.lineno} gives no {missing}. Add it.")
    return {parameter: _number(given[key], bindings) for key, parameter in wanted.items() if parameter}


def _number(node: ast.expr, bindings: Mapping[str, list[ast.expr]]) -> float:
    if isinstance(node, ast.Constant) and isinstance(node.value, int | float) and node.value < 1e300:
        return float(node.value)
    others = {name: values for name, values in bindings.items() if name != _name_of(node)}
    parts = node.elts if isinstance(node, ast.Tuple | ast.List) else bindings.get(_name_of(node), [])
    if len(numbers := {_number(each, others) for each in parts}) != 1:
        raise Unreadable(f"{ast.unparse(node)} on line {node.lineno} is not one number. Write the number there.")
    return numbers.pop()
