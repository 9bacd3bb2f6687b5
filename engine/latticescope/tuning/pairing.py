"""Which files of another folder belong to each input, by name."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple, TypeVar

Name = TypeVar("Name", bound=PurePath)

# Where a name may be cut: before a separator, or where digits give way to letters.
_CUT = re.compile(r"(?<![\W_])(?=[\W_])|(?<=\d)(?=[^\W\d_])")
_FIRST_WORD = re.compile(r"[^\W\d_]+[\W_]*")


class _Match(NamedTuple):
    file: PurePath
    tail: str  # what its name adds


def partners(inputs: Sequence[Name], files: Sequence[Name]) -> dict[Name, list[Name]]:
    """For each input, the files that may be its own: one, none, or several if the names do not decide.

    Paths are relative to their folders. Case and file types do not count. A file's name may add a suffix to its
    input's, and may replace a first word or a suffix that all inputs share. Subfolders tell equal names apart.

    >>> found = partners([PurePath("A1.jpg"), PurePath("a10.jpg")], [PurePath("a10_mask.png")])
    >>> [[str(file) for file in files] for files in found.values()]
    [[], ['a10_mask.png']]
    """
    stems = [{path: _folded(path.stem) for path in paths} for paths in (inputs, files)]
    readings = (
        _matched(_without(_shared_tail, stems[0]), stems[1]),
        _matched(_without(_shared_tail, _without(_first_word, stems[0])), _without(_first_word, stems[1])),
        _matched(_without(_shared_tail, stems[0]), _without(_first_word, stems[1])),
    )
    found = max(readings, key=len)
    usual = Counter(each.tail for matches in found.values() for each in matches)
    return {path: _likeliest(found.get(path, []), usual) for path in inputs}  # type: ignore[misc]


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _cuts(stem: str) -> Iterator[tuple[str, str]]:
    """Each name with the suffix that would follow it, the longest name first. A number is never a suffix."""
    yield stem, ""
    for cut in reversed([each.start() for each in _CUT.finditer(stem)]):
        tail = stem[cut:]
        # One letter on a number, as in 12a, is another item.
        if cut and re.match(r"[\W_]+[^\W\d_]|[^\W\d_]{2}", tail):
            yield stem[:cut], tail


def _shared_tail(stems: Iterable[str]) -> tuple[str, str]:
    first, *others = stems
    tails = [tail for _, tail in _cuts(first) if all(each.endswith(tail) and each != tail for each in others)]
    return "", tails[-1] if len(set(others) - {first}) else ""


def _first_word(stems: Iterable[str]) -> tuple[str, str]:
    distinct = set(stems)
    word, *others = {found[0] if (found := _FIRST_WORD.match(each)) and found[0] != each else "" for each in distinct}
    return word if len(distinct) > 1 and not others else "", ""


def _without(shared: Callable[[Iterable[str]], tuple[str, str]], stems: dict[Name, str]) -> dict[Name, str]:
    head, tail = shared(stems.values()) if stems else ("", "")
    return {path: stem.removeprefix(head).removesuffix(tail) for path, stem in stems.items()}


def _matched(inputs: dict[Name, str], files: dict[Name, str]) -> dict[Name, list[_Match]]:
    by_stem, found = defaultdict(list), defaultdict(list)
    for path, stem in inputs.items():
        by_stem[stem].append(path)
    folders = {_folded(str(path.parent)) for path in inputs}
    for file, stem in files.items():
        name, tail = next((cut for cut in _cuts(stem) if cut[0] in by_stem), ("", ""))
        owners, folder = by_stem.get(name, []), _folded(str(file.parent))
        if len(owners) > 1 or (folder in folders and folder != "."):
            owners = [each for each in owners if _folded(str(each.parent)) == folder]
        if len(owners) == 1:
            found[owners[0]].append(_Match(file, tail))
    return found


def _likeliest(matches: list[_Match], usual: Counter[str]) -> list[PurePath]:
    """Among masks that end in `_gt`, `cat_big_gt` is not `cat`'s, though `cat_big` be missing."""
    if not matches:
        return []
    commonest, count = usual.most_common(1)[0]
    own = [each for each in matches if each.tail == commonest or not each.tail.endswith(commonest) or count == 1]
    own = own if commonest else matches
    best = max((usual[each.tail] for each in own), default=0)
    likeliest = [each for each in own if usual[each.tail] == best]
    return [each.file for each in likeliest if not each.tail] or [each.file for each in likeliest]
