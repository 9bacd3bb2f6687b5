"""`--settings FILE`: each of its entries stands for a flag that was not typed."""

import re
from argparse import Action, Namespace
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from types import ModuleType

from latticescope_app.cli.arguments import FILE_FLAGS, Parser, UsageError

# By operator, the command that takes its settings and the flags that choose it there.
OPERATORS: Mapping[str, tuple[str, Mapping[str, str]]] = {
    "bilateral": ("filter", {}),
    "gaussian": ("filter", {"filter": "gaussian"}),
    "custom_filter": ("filter", {"filter": "custom"}),
    "nl_means": ("filter", {"filter": "nl-means"}),
    "enhance_details": ("filter", {"filter": "details"}),
    "tone_map": ("filter", {"filter": "tone-map"}),
    "saliency": ("filter", {"filter": "saliency"}),
    "joint_upsample": ("filter", {"filter": "upsample"}),
    "bilateral_cloud": ("filter", {"smooth": "colour"}),
    "dense_crf": ("segment", {}),
    "segment_image": ("segment", {}),
    "segment_cloud": ("segment", {}),
    "classify_images": ("train", {}),
}
# A file may come from someone else, and these replace files or run code from another machine.
_TYPED_ONLY = ("overwrite", "scheduler", "settings", "help")
_SWITCHED = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def declare(parser: Parser) -> None:
    purpose = "take flags from a file with lines such as sigma_space = 4, as `tune` exports. Typed flags win."
    parser.add_argument("--settings", metavar="FILE", type=Path, help=purpose)


def parse(name: str, command: ModuleType, parser: Parser, words: list[str]) -> Namespace:
    """With `settings_of`, the operator that the file names, and `from_settings`, the flags that came from it.

    A command that sets `TAKES_ANY_SETTING` gets the entries that are not its flags as `other_settings`.
    """
    parser.set_defaults(settings=None, settings_of="", from_settings=(), other_settings={})
    typed = parser.parse_args(words)
    if typed.settings is None:
        return typed
    from latticescope.tuning.settings_file import OPERATOR, read_settings

    settings, takes_any = read_settings(typed.settings), getattr(command, "TAKES_ANY_SETTING", False)
    flags = {flag[2:].replace("-", "_"): each for flag, each in parser._option_string_actions.items()}
    operator = settings.get(OPERATOR, "").lower().replace("-", "_")
    try:
        if not takes_any:
            settings.pop(OPERATOR, None)
            settings = _for_command(settings, operator, name)
            _refuse_unknown(settings, flags, name)
        own = {key: each for key, each in settings.items() if key in flags}
        stood_for = [word for key, each in own.items() for word in _words(key, each, flags[key], typed.settings)]
        arguments = parser.parse_args([*stood_for, *words])
    except UsageError as error:
        raise UsageError(f"In {typed.settings}: {error}") from None
    arguments.settings_of = operator
    arguments.from_settings = [key for key in own if getattr(typed, flags[key].dest) == flags[key].default]
    arguments.other_settings = {key: each for key, each in settings.items() if key not in own}
    return arguments


@contextmanager
def blamed(arguments: Namespace) -> Iterator[None]:
    """An error about a flag that the user never typed says where it is from."""
    try:
        yield
    except UsageError as error:
        named = {flag.replace("-", "_") for flag in re.findall(r"--([\w-]+)", str(error))[:1]}
        if named.isdisjoint(arguments.from_settings):
            raise
        raise UsageError(f"In {arguments.settings}: {error}") from None


def require_operator(arguments: Namespace, job: str, *operators: str) -> None:
    """Parameters of one name have other meanings and units in other operators."""
    if arguments.settings_of not in ("", *operators):
        raise UsageError(f"{arguments.settings} holds settings of {arguments.settings_of}, which are not for {job}.")


def _for_command(settings: dict[str, str], operator: str, name: str) -> dict[str, str]:
    if operator and operator not in OPERATORS:
        raise UsageError(f"operator must be one of {', '.join(OPERATORS)}, not {operator!r}.")
    owner, choosing = OPERATORS.get(operator, (name, {}))
    if owner != name:
        raise UsageError(f"the settings are those of {operator}. Give them to `latticescope {owner}`.")
    return {**choosing, **{"sigma_color" if key == "sigma_value" else key: each for key, each in settings.items()}}


def _refuse_unknown(settings: Mapping[str, str], flags: Mapping[str, Action], name: str) -> None:
    for key in (each for each in settings if each not in flags):
        close = get_close_matches(key, flags, 1, 0.7)
        advice = f"Did you mean {close[0]}?" if close else f"See `latticescope {name} --help`."
        raise UsageError(f"{key} is not a setting of {name}. {advice}")


def _words(key: str, value: str, flag: Action, path: Path) -> list[str]:
    option = flag.option_strings[-1]
    if key in _TYPED_ONLY:
        raise UsageError(f"{key} cannot be set from a file. Type {option} on the command line.")
    if flag.nargs == 0:
        if value.lower() not in _SWITCHED:
            raise UsageError(f"{key} must be true or false, not {value!r}.")
        return [option] * _SWITCHED[value.lower()]
    if key in FILE_FLAGS and (beside := path.parent / Path(value).expanduser()).exists():
        value = str(beside)
    elif flag.type in (int, float):
        value = _plain_number(value)
    elif flag.choices:
        value = next((each for each in flag.choices if str(each).lower() == value.lower()), value)
    return [f"{option}={value}"]


def _plain_number(text: str) -> str:
    """1,000 stays as it is, to be refused, as it may be one or a thousand."""
    return text if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text) else re.sub(r"\.0$", "", text.replace(",", "."))
