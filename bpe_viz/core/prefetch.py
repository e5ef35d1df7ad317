"""A hint that lets a kernel wait for many rows of a large array at once, and not for each."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from bpe_viz.core.arrays import Array

_FOR_READING, _IN_EVERY_CACHE, _AS_DATA = 0, 3, 1


def prefetch(array: Array, row: int) -> None:
    """Start to bring a row into the processor's cache. Nothing is read, so it need not exist."""


def _hint(_: object, array: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rows = context.make_array(array)(context, builder, arguments[0])
        offset = builder.mul(arguments[1], builder.extract_value(rows.strides, 0))
        address = cgutils.pointer_add(builder, rows.data, offset, cgutils.voidptr_t)
        flags = [cgutils.int32_t(flag) for flag in (_FOR_READING, _IN_EVERY_CACHE, _AS_DATA)]
        kind = ir.FunctionType(ir.VoidType(), [address.type, *(flag.type for flag in flags)])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *flags])
        return context.get_dummy_value()

    return types.void(array, types.intp), emit


_compiled_hint = intrinsic(_hint)


def _in_kernels(array: Any, row: Any) -> Callable[..., None]:
    return lambda array, row: _compiled_hint(array, row)


overload(prefetch, jit_options={"_nrt": False, "forceinline": True}, strict=False)(_in_kernels)
