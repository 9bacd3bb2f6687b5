"""The vocabulary of `lanes.py` for the CPU, where a pack is a vector register. Each name matches one there."""

import math
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_constant
from numba.extending import intrinsic, typeof_impl
from numba.np.arrayobj import populate_array

from latticescope.backend.linker import formula
from latticescope.backend.packs import LANE_NUMBER, PackType, SpanType, as_pack, common_pack, compare
from latticescope.backend.registers import CHANNEL_LANES, LANES, packs_at_once

PACKS_AT_ONCE = packs_at_once()


class _EveryLane:
    pass


ALL = _EveryLane()
typeof_impl.register(_EveryLane)(lambda value, context: SpanType(LANES, ragged=False))
lower_constant(SpanType)(lambda context, builder, span, value: context.get_value_type(span)(None))


@intrinsic(prefer_literal=True)
def scratch(typing_context: Any, shape: Any, dtype: Any) -> Any:
    lengths = [each.literal_value for each in (shape if isinstance(shape, types.BaseTuple) else [shape])]
    array_type = types.Array(dtype.dtype, len(lengths), "C")

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        element = context.get_data_type(array_type.dtype)
        size = context.get_abi_sizeof(element)
        memory = cgutils.alloca_once(builder, element, size=math.prod(lengths))
        memory.align = 64
        array = context.make_array(array_type)(context, builder)
        strides = [size * math.prod(lengths[axis + 1 :]) for axis in range(len(lengths))]
        shape, steps = ([cgutils.intp_t(each) for each in group] for group in (lengths, strides))
        populate_array(array, data=memory, shape=shape, strides=steps, itemsize=size, meminfo=None)
        return array._getvalue()

    return array_type(shape, dtype), lower


def _lower_span(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
    return cgutils.pack_array(builder, [arguments[0], arguments[-1]])


@intrinsic
def span(typing_context: Any, first: Any) -> Any:
    return SpanType(LANES, ragged=False)(types.intp), _lower_span


@intrinsic
def ragged(typing_context: Any, first: Any, stop: Any) -> Any:
    return SpanType(LANES, ragged=True)(types.intp, types.intp), _lower_span


@intrinsic
def channel_span(typing_context: Any, first: Any) -> Any:
    return SpanType(CHANNEL_LANES, ragged=False)(types.intp), _lower_span


@intrinsic
def ragged_channels(typing_context: Any, first: Any, stop: Any) -> Any:
    return SpanType(CHANNEL_LANES, ragged=True)(types.intp, types.intp), _lower_span


@intrinsic
def numbered(typing_context: Any, index: SpanType) -> Any:
    pack = PackType(types.int32, index.width)

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        first = as_pack(context, builder, builder.extract_value(arguments[0], 0), types.intp, pack)
        return builder.add(first, first.type(list(range(pack.width))))

    return pack(index), lower


def _conversion(source: types.Type, target: PackType) -> Callable[..., ir.Value]:
    return lambda context, builder, signature, arguments: as_pack(context, builder, arguments[0], source, target)


@intrinsic
def spread(typing_context: Any, value: Any) -> Any:
    value = types.unliteral(value)
    pack = PackType(value, LANES)
    return pack(value), _conversion(value, pack)


@intrinsic
def cast(typing_context: Any, value: Any, dtype: Any) -> Any:
    if not isinstance(value, PackType):
        return dtype.dtype(dtype.dtype, dtype), lambda context, builder, signature, arguments: arguments[0]
    pack = PackType(dtype.dtype, value.width)
    return pack(value, dtype), _conversion(value, pack)


@intrinsic
def where(typing_context: Any, condition: PackType, chosen: Any, otherwise: Any) -> Any:
    pack = common_pack(chosen, otherwise) or PackType(types.unliteral(chosen), condition.width)

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        choices = (as_pack(context, builder, arguments[each], signature.args[each], pack) for each in (1, 2))
        return builder.select(arguments[0], *choices)

    return pack(condition, chosen, otherwise), lower


def _extreme(sign: str, first: Any, second: Any) -> Any:
    pack = common_pack(first, second)
    assert pack is not None

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        pair = [as_pack(context, builder, *each, pack) for each in zip(arguments, signature.args, strict=True)]
        return builder.select(compare(builder, pack.dtype, sign, *pair), *pair)

    return pack(first, second), lower


@intrinsic
def minimum(typing_context: Any, first: Any, second: Any) -> Any:
    return _extreme("<", first, second)


@intrinsic
def maximum(typing_context: Any, first: Any, second: Any) -> Any:
    return _extreme(">", first, second)


def _llvm_function(name: str, pack: PackType, result: types.Type) -> Any:
    """The signature and lowering of one of LLVM's built-in functions of a vector."""
    element = "i1" if pack.dtype == types.boolean else f"f{pack.dtype.bitwidth}"

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        kind = ir.FunctionType(context.get_value_type(result), [each.type for each in arguments])
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{pack.width}{element}")
        return builder.call(function, arguments)

    return result(pack), lower


@intrinsic
def floor(typing_context: Any, value: PackType) -> Any:
    return _llvm_function("floor", value, value)


@intrinsic
def multiply_add(typing_context: Any, first: Any, second: Any, addend: Any) -> Any:
    pack = common_pack(first, second, addend)
    assert pack is not None

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        packs = [as_pack(context, builder, *each, pack) for each in zip(arguments, signature.args, strict=True)]
        return _llvm_function("fmuladd", pack, pack)[1](context, builder, signature, packs)

    return pack(first, second, addend), lower


@intrinsic
def any_lane(typing_context: Any, condition: PackType) -> Any:
    return _llvm_function("vector.reduce.or", condition, types.boolean)


def _fold(value: PackType, combine: Callable[..., ir.Value]) -> Any:
    """All the lanes into one, by halves. LLVM's own reductions of floats go lane by lane."""

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        total = arguments[0]
        for bit in reversed(range(value.width.bit_length() - 1)):
            partners = [lane ^ (1 << bit) for lane in range(value.width)]
            total = combine(builder, total, _shuffled(builder, total, total, partners))
        return builder.extract_element(total, LANE_NUMBER(0))

    return value.dtype(value), lower


@intrinsic
def largest_lane(typing_context: Any, value: PackType) -> Any:
    return _fold(value, lambda builder, *pair: builder.select(compare(builder, value.dtype, ">", *pair), *pair))


@intrinsic
def smallest_lane(typing_context: Any, value: PackType) -> Any:
    return _fold(value, lambda builder, *pair: builder.select(compare(builder, value.dtype, "<", *pair), *pair))


@intrinsic
def last_lane(typing_context: Any, value: PackType) -> Any:
    last = LANE_NUMBER(value.width - 1)
    return value.dtype(value), lambda context, builder, signature, arguments: builder.extract_element(
        arguments[0], last
    )


@formula
def accumulate(array: Any, index: Any, value: Any) -> None:
    array[index] += cast(value, array.dtype)


@intrinsic
def prefetch(typing_context: Any, array: types.Array, index: Any) -> Any:
    def lower(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        address = builder.gep(context.make_array(array)(context, builder, arguments[0]).data, [arguments[1]])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, keep_near, as_data = (cgutils.int32_t(each) for each in (0, 3, 1))
        builder.call(function, [builder.bitcast(address, cgutils.voidptr_t), for_reading, keep_near, as_data])

    return types.none(array, types.intp), lower


@intrinsic
def gather(typing_context: Any, array: types.Array, indices: PackType) -> Any:
    pack = PackType(array.dtype, indices.width)

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        data = context.make_array(array)(context, builder, arguments[0]).data
        value = context.get_value_type(pack)(None)
        for lane in map(LANE_NUMBER, range(pack.width)):
            index = context.cast(builder, builder.extract_element(arguments[1], lane), indices.dtype, types.uintp)
            value = builder.insert_element(value, builder.load(builder.gep(data, [index])), lane)
        return value

    return pack(array, indices), lower


@intrinsic
def lane_sum(typing_context: Any, value: PackType) -> Any:
    return _fold(value, ir.IRBuilder.fadd if isinstance(value.dtype, types.Float) else ir.IRBuilder.add)


@intrinsic
def sqrt(typing_context: Any, value: PackType) -> Any:
    return _llvm_function("sqrt", value, value)


@intrinsic
def _float_of_bits(typing_context: Any, bits: PackType) -> Any:
    pack = PackType(types.float32, bits.width)
    return pack(bits), lambda context, builder, _, arguments: builder.bitcast(
        arguments[0], context.get_value_type(pack)
    )


@formula
def exp(value: Any) -> Any:
    """2ⁿ·eʳ with |r| ≤ ln(2)/2, since LLVM would call the C library once for each lane."""
    value = maximum(value, -87.0)
    whole = floor(multiply_add(value, 1.442695041, 0.5))
    rest = multiply_add(whole, 2.12194440e-4, multiply_add(whole, -0.693359375, value))  # ln 2, first its exact part
    series = multiply_add(multiply_add(multiply_add(rest, 1 / 720, 1 / 120), rest, 1 / 24), rest, 1 / 6)
    series = multiply_add(multiply_add(multiply_add(series, rest, 1 / 2), rest, 1.0), rest, 1.0)
    return series * _float_of_bits((cast(whole, types.int32) + 127) * (1 << 23))


def _triples_at(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
    array = signature.args[0]
    address = builder.gep(context.make_array(array)(context, builder, arguments[0]).data, [arguments[1]])
    return builder.bitcast(address, context.get_value_type(PackType(array.dtype, 3 * LANES)).as_pointer())


def _shuffled(builder: ir.IRBuilder, first: ir.Value, second: ir.Value, lanes: Any) -> ir.Value:
    return builder.shuffle_vector(first, second, ir.VectorType(LANE_NUMBER, len(lanes))(list(lanes)))


@intrinsic
def read_triples(typing_context: Any, array: types.Array, first: Any) -> Any:
    def lower(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        mixed = builder.load(_triples_at(context, builder, signature, arguments), align=1)
        channels = [_shuffled(builder, mixed, mixed, range(channel, 3 * LANES, 3)) for channel in range(3)]
        return context.make_tuple(builder, signature.return_type, channels)

    return types.UniTuple(PackType(array.dtype, LANES), 3)(array, types.intp), lower


@intrinsic
def write_triples(typing_context: Any, array: types.Array, first: Any, red: Any, green: Any, blue: Any) -> Any:
    def lower(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        first_two, last = (
            _shuffled(builder, arguments[a], arguments[b], range(2 * LANES)) for a, b in [(2, 3), (4, 4)]
        )
        mixed = _shuffled(builder, first_two, last, [each % 3 * LANES + each // 3 for each in range(3 * LANES)])
        builder.store(mixed, _triples_at(context, builder, signature, arguments), align=1)

    return types.none(array, types.intp, *[PackType(array.dtype, LANES)] * 3), lower
