"""Remember each stage's result by its inputs, so that a slider redoes only what follows it."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import fields, is_dataclass
from threading import Lock
from typing import Any, TypeVar

Result = TypeVar("Result")


class Stages:
    """A cache within a byte budget that drops what was used longest ago. Safe to share between threads."""

    def __init__(self, budget_bytes: int = 1 << 30) -> None:
        self._budget_bytes = budget_bytes
        self._entries: OrderedDict[tuple[Hashable, ...], tuple[Any, dict[int, int], tuple[Any, ...]]] = OrderedDict()
        self._lock = Lock()

    def run(self, stage: Callable[..., Result], *inputs: Any) -> Result:
        """`stage(*inputs)`, computed only if it is not remembered.

        Numbers, strings and tuples of them are compared by value. Anything else is compared by identity, so
        the result of one stage can be the input of the next, and must not be changed afterwards.
        """
        key = (stage, *(_identity(each) for each in inputs))
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
                return self._entries[key][0]
        result = stage(*inputs)
        sizes = {id(each): size_bytes(each) for each in (*inputs, result)}
        with self._lock:
            # The entry holds its inputs, or their identities could pass to other objects.
            self._entries[key] = (result, sizes, inputs)
            while len(self._entries) > 1 and self.used_bytes > self._budget_bytes:
                self._entries.popitem(last=False)
        return result

    def recent(self, stage: Callable[..., Result], *inputs: Any) -> Result:
        """`run`, keeping only this stage's last two results: for large ones that each stroke or drag makes anew."""
        result = self.run(stage, *inputs)
        with self._lock:
            for key in [key for key in self._entries if key[0] == stage][:-2]:
                del self._entries[key]
        return result

    def forget(self, is_unwanted: Callable[[Any], bool]) -> None:
        """Drop each stage whose result, or one of whose inputs, is unwanted."""
        with self._lock:
            for key, (result, _, inputs) in list(self._entries.items()):
                if any(map(is_unwanted, (result, *inputs))):
                    del self._entries[key]

    @property
    def used_bytes(self) -> int:
        """The size of the results, and of the inputs that they keep alive."""
        return sum({key: size for _, sizes, _ in self._entries.values() for key, size in sizes.items()}.values())


def _identity(value: Any) -> Hashable:
    if isinstance(value, tuple):
        return tuple(_identity(each) for each in value)
    return value if value is None or isinstance(value, int | float | str) else ("object", id(value))


def size_bytes(value: Any) -> int:
    """The bytes of the arrays in `value`, which has `nbytes` or is a plain container of things that do."""
    if hasattr(value, "nbytes"):
        return int(value.nbytes)
    if is_dataclass(value):
        return sum(size_bytes(getattr(value, each.name)) for each in fields(value))
    if isinstance(value, dict):
        return sum(map(size_bytes, value.values()))
    return sum(map(size_bytes, value)) if isinstance(value, tuple | list) else 0
