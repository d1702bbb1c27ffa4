"""How inner loops are compiled and spread over cores."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numba
from llvmlite import ir
from numba.extending import intrinsic

Item = TypeVar("Item")
Output = TypeVar("Output")


def kernel(function: Callable[..., Any], **more: Any) -> Any:
    """Compile a loop that allocates nothing: its caller hands in every array.

    Without reference counting such loops compile in half the time and call each other cheaply.
    """
    options = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True, **more}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # Neither the package's folder nor the user's cache is writable.
        return numba.njit(**options)(function)


def inlined(function: Callable[..., Any], **more: Any) -> Any:
    """A kernel that only other kernels call, so often that passing its arrays would cost more than it."""
    return kernel(function, forceinline=True, no_cpython_wrapper=True, **more)


def _prefetch(typing_context: Any, array: Any, position: Any) -> Any:
    """Start loading an element into the cache. It reads nothing, so a position past the end is harmless."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        flag = ir.IntType(32)
        function_type = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], function_type)
        builder.call(function, [address, flag(0), flag(3), flag(1)])  # to read, to keep, as data
        return context.get_dummy_value()

    return numba.void(array, position), generate


prefetch: Any = intrinsic(_prefetch)


def thread_count() -> int:
    """The cores that this process may use, lowered by ``OMP_NUM_THREADS``."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    cores = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    return max(1, min(cores, int(asked))) if asked.isdigit() else cores


def in_threads(work: Callable[[Item], Output], items: Sequence[Item]) -> list[Output]:
    """``work`` on every item, in order; kernels release the GIL, so they run side by side."""
    if len(items) < 2:
        return [work(item) for item in items]
    with ThreadPoolExecutor(thread_count()) as pool:
        return list(pool.map(work, items))
