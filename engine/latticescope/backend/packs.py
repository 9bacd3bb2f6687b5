"""Teach Numba a pack: an LLVM vector with Python's operators, read from and written to arrays by a span."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, overload, register_model, type_callable

LANE_NUMBER = ir.IntType(32)
_INLINED = {"forceinline": True, "_nrt": False, "no_cfunc_wrapper": True}


class PackType(types.Type):
    def __init__(self, dtype: types.Type, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Pack({dtype} x {width})")


class SpanType(types.Type):
    """`width` consecutive indices, held as (first, stop). Only a ragged span heeds its stop."""

    def __init__(self, width: int, ragged: bool) -> None:
        self.width, self.ragged = width, ragged
        super().__init__(f"Span({width}, ragged={ragged})")


@register_model(PackType)
class _PackModel(models.PrimitiveModel):
    def __init__(self, manager: Any, pack: PackType) -> None:
        super().__init__(manager, pack, ir.VectorType(manager.lookup(pack.dtype).get_value_type(), pack.width))


@register_model(SpanType)
class _SpanModel(models.PrimitiveModel):
    def __init__(self, manager: Any, span: SpanType) -> None:
        super().__init__(manager, span, ir.ArrayType(cgutils.intp_t, 2))


def as_pack(context: Any, builder: ir.IRBuilder, value: ir.Value, source: types.Type, pack: PackType) -> ir.Value:
    """`value`, a number or a pack of any dtype, as `pack`."""
    vector = context.get_value_type(pack)
    if not isinstance(source, PackType):
        first = builder.insert_element(vector(None), context.cast(builder, value, source, pack.dtype), LANE_NUMBER(0))
        return builder.shuffle_vector(first, first, ir.VectorType(LANE_NUMBER, pack.width)(None))
    old, new = source.dtype, pack.dtype
    if value.type == vector:
        return value
    signed = getattr(old, "signed", False)
    if isinstance(old, types.Float) and isinstance(new, types.Float):
        return (builder.fpext if new.bitwidth > old.bitwidth else builder.fptrunc)(value, vector)
    if isinstance(old, types.Float):
        return builder.fptosi(value, vector)
    if isinstance(new, types.Float):
        return (builder.sitofp if signed else builder.uitofp)(value, vector)
    if new.bitwidth < value.type.element.width:
        return builder.trunc(value, vector)
    return (builder.sext if signed else builder.zext)(value, vector)


def common_pack(*operands: types.Type) -> PackType | None:
    """The type of the packs among `operands`, which must agree. Plain numbers adopt it."""
    packs = {each for each in operands if isinstance(each, PackType)}
    return packs.pop() if len(packs) == 1 else None


def _define(operation: Callable[..., Any], emit: Callable[..., ir.Value], *, compares: bool = False) -> None:
    def result_type(left: types.Type, right: types.Type) -> PackType | None:
        pack = common_pack(left, right)
        return PackType(types.boolean, pack.width) if pack and compares else pack

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        pack = common_pack(*signature.args)
        assert pack is not None
        left, right = (as_pack(context, builder, *each, pack) for each in zip(arguments, signature.args, strict=True))
        return emit(builder, pack.dtype, left, right)

    type_callable(operation)(lambda context: result_type)
    for operands in (PackType, PackType), (PackType, types.Number), (types.Number, PackType):
        lower_builtin(operation, *operands)(lower)


def _arithmetic(name: str, on_floats: str | None, on_integers: str | None) -> None:
    def emit(builder: ir.IRBuilder, dtype: types.Type, left: ir.Value, right: ir.Value) -> ir.Value:
        instruction = on_floats if isinstance(dtype, types.Float) else on_integers
        if instruction is None:
            raise TypeError(f"Packs of {dtype} have no {name}.")
        return getattr(builder, instruction)(left, right)

    for spelling in f"__{name}__", f"__i{name}__":
        _define(getattr(operator, spelling), emit)


def compare(builder: ir.IRBuilder, dtype: types.Type, sign: str, left: ir.Value, right: ir.Value) -> ir.Value:
    if isinstance(dtype, types.Float):
        return (builder.fcmp_unordered if sign == "!=" else builder.fcmp_ordered)(sign, left, right)
    return (builder.icmp_signed if dtype.signed else builder.icmp_unsigned)(sign, left, right)


def _comparison(name: str, sign: str) -> None:
    _define(
        getattr(operator, name),
        lambda builder, dtype, *pair: compare(builder, dtype, sign, *pair),
        compares=True,
    )


_arithmetic("add", "fadd", "add")
_arithmetic("sub", "fsub", "sub")
_arithmetic("mul", "fmul", "mul")
_arithmetic("truediv", "fdiv", None)
_arithmetic("and", None, "and_")
_arithmetic("or", None, "or_")
_arithmetic("xor", None, "xor")
_arithmetic("rshift", None, "lshr")  # for unsigned packs
for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    _comparison(_name, _sign)


def _span_in(index: types.Type) -> SpanType | None:
    parts = index if isinstance(index, types.BaseTuple) else [index]
    return next((each for each in parts if isinstance(each, SpanType)), None)


def _pointers(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> list[ir.Value]:
    """The address of each lane of a ragged span, or of the first lane of a plain one."""
    array_type, index_type = signature.args[:2]
    array, span = context.make_array(array_type)(context, builder, arguments[0]), _span_in(index_type)
    assert span is not None
    parts = [(arguments[1], index_type)]
    if isinstance(index_type, types.BaseTuple):
        parts = list(zip(cgutils.unpack_tuple(builder, arguments[1]), index_type, strict=True))

    def position(value: ir.Value, kind: types.Type, lane: int) -> ir.Value:
        if not isinstance(kind, SpanType):
            return context.cast(builder, value, kind, types.intp)
        first, stop = cgutils.unpack_tuple(builder, value)
        wanted, last = builder.add(first, first.type(lane)), builder.sub(stop, stop.type(1))
        return builder.select(builder.icmp_signed("<", wanted, last), wanted, last) if kind.ragged else wanted

    return [
        cgutils.get_item_pointer(context, builder, array_type, array, [position(*part, lane) for part in parts])
        for lane in range(span.width if span.ragged else 1)
    ]


@intrinsic
def _load(typing_context: Any, array: types.Array, index: types.Type) -> Any:
    span = _span_in(index)
    assert span is not None
    pack = PackType(array.dtype, span.width)

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        vector, pointers = context.get_value_type(pack), _pointers(context, builder, signature, arguments)
        if not span.ragged:
            return builder.load(builder.bitcast(pointers[0], vector.as_pointer()), align=1)
        value = vector(None)
        for lane, pointer in enumerate(pointers):
            value = builder.insert_element(value, builder.load(pointer), LANE_NUMBER(lane))
        return value

    return pack(array, index), lower


@intrinsic
def _store(typing_context: Any, array: types.Array, index: types.Type, value: types.Type) -> Any:
    span = _span_in(index)
    assert span is not None

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        vector = as_pack(context, builder, arguments[2], value, PackType(array.dtype, span.width))
        pointers = _pointers(context, builder, signature, arguments)
        if not span.ragged:
            builder.store(vector, builder.bitcast(pointers[0], vector.type.as_pointer()), align=1)
            return
        # Backwards, so that the last real lane overwrites the spare lanes that share its address.
        for lane in reversed(range(span.width)):
            builder.store(builder.extract_element(vector, LANE_NUMBER(lane)), pointers[lane])

    return types.none(array, index, value), lower


@overload(operator.getitem, jit_options=_INLINED, strict=False)
def _getitem(array: Any, index: Any) -> Any:
    if isinstance(array, types.Array) and _span_in(index):
        return lambda array, index: _load(array, index)
    return None


@overload(operator.setitem, jit_options=_INLINED, strict=False)
def _setitem(array: Any, index: Any, value: Any) -> Any:
    if isinstance(array, types.Array) and _span_in(index):
        return lambda array, index, value: _store(array, index, value)
    return None
