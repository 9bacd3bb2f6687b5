"""`range` for a GPU's kernels. NVIDIA's compiler cannot see through Numba's own, so it unrolls no loop over one."""

from collections.abc import Callable
from typing import Any

from numba.cuda import cgutils, types
from numba.cuda.core.imputils import RefType, iternext_impl
from numba.cuda.extending import intrinsic, lower_builtin, models, register_model

from latticescope.backend.linker import bound


def with_counting(function: Callable[..., Any]) -> Callable[..., Any]:
    """A copy that calls ours wherever it says `range`, a name that Numba will not have rebound."""
    copy = bound(function, function.__name__, _counting=_counting)
    names = tuple("_counting" if name == "range" else name for name in copy.__code__.co_names)
    copy.__code__ = copy.__code__.replace(co_names=names)
    return copy


class _Counter(types.SimpleIteratorType):
    def __init__(self) -> None:
        super().__init__("latticescope.counter", types.int64)


@register_model(_Counter)
class _Model(models.StructModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        members = [("coming", types.EphemeralPointer(types.int64)), ("stop", types.int64), ("step", types.int64)]
        super().__init__(manager, kind, members)


@intrinsic
def _counting(typing_context: Any, *bounds: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kinds, values = signature.args[0], cgutils.unpack_tuple(builder, arguments[0])
        given = [context.cast(builder, value, kind, types.int64) for kind, value in zip(kinds, values, strict=True)]
        zero, one = (context.get_constant(types.int64, each) for each in (0, 1))
        counter = context.make_helper(builder, signature.return_type)
        start, counter.stop, counter.step = (zero, *given, one) if len(given) == 1 else (*given, one)[:3]
        counter.coming = cgutils.alloca_once_value(builder, start)
        return counter._getvalue()

    return _Counter()(types.StarArgTuple.from_types(bounds)), build


@lower_builtin("iternext", _Counter)
@iternext_impl(RefType.UNTRACKED)
def _next(context: Any, builder: Any, signature: Any, arguments: Any, result: Any) -> None:
    counter = context.make_helper(builder, signature.args[0], arguments[0])
    value, rising = builder.load(counter.coming), builder.icmp_signed(">", counter.step, counter.step.type(0))
    result.set_valid(builder.select(rising, *(builder.icmp_signed(sign, value, counter.stop) for sign in "<>")))
    result.yield_(value)
    builder.store(builder.add(value, counter.step, flags=["nsw"]), counter.coming)
