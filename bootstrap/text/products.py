"""The matrix product of the tagger and the scoring network.

BLAS rounds a row differently with other rows beside it, more threads or another processor, and a block's
result must not depend on its batch or its worker. Here each entry is one chain of fused multiply-adds, in
order. It also starts no threads, and reaches full speed on the small matrices that stay in the cache.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

Matrix = NDArray[np.float32]

PANEL = 64  # the columns of every right-hand matrix
_ROWS = 6  # whose sums are held in registers at once


def panels(weights: Matrix) -> Matrix:
    """A matrix as a stack of `PANEL` columns at a time, the last filled up with zeros."""
    padded = np.pad(weights, ((0, 0), (0, -weights.shape[1] % PANEL)))
    return np.ascontiguousarray(padded.reshape(len(weights), -1, PANEL).swapaxes(0, 1))


@njit(cache=True, nogil=True)
def multiply(left: Matrix, right: Matrix, product: Matrix) -> None:
    """Set the first rows of ``product`` to ``left @ right``. All three are contiguous."""
    assert right.shape == (left.shape[1], PANEL) and product.shape[1] == PANEL and len(product) >= len(left)
    for row in range(0, len(left), _ROWS):
        _multiply_rows(left, right, product, row)  # type: ignore[call-arg]


@intrinsic
def _multiply_rows(typing: Any, left: Any, right: Any, product: Any, row: Any) -> Any:
    """`_ROWS` rows of the product, in explicit vectors: from plain loops, LLVM keeps the sums in memory."""
    if not all(matrix.layout == "C" and matrix.dtype == types.float32 for matrix in (left, right, product)):
        return None

    def generate(context: Any, build: Any, signature: Any, arguments: Any) -> None:
        lanes = PANEL if "+avx512f" in context.codegen().magic_tuple()[2] else 16  # what the registers hold
        vector, index = ir.VectorType(ir.FloatType(), lanes), cgutils.intp_t
        fused = cgutils.get_or_insert_function(
            build.module, ir.FunctionType(vector, [vector] * 3), f"llvm.fmuladd.v{lanes}f32"
        )
        left, right, product = (
            context.make_array(kind)(context, build, value)
            for kind, value in zip(signature.args[:3], arguments, strict=False)
        )
        height, depth = cgutils.unpack_tuple(build, left.shape)
        last = build.sub(height, index(1))
        rows = [build.add(arguments[3], index(offset)) for offset in range(_ROWS)]
        rows = [build.select(build.icmp_signed("<", row, last), row, last) for row in rows]

        def in_panel(matrix: Any, row: Any, column: Any) -> Any:
            place = build.gep(matrix.data, [build.add(build.mul(row, index(PANEL)), column)])
            return build.bitcast(place, vector.as_pointer())

        def in_every_lane(number: Any) -> Any:
            first = build.insert_element(vector(None), number, index(0))
            return build.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), lanes)(None))

        with cgutils.for_range_slice(build, index(0), index(PANEL), index(lanes)) as (column, _):
            sums = [cgutils.alloca_once_value(build, vector(None)) for _ in rows]
            with cgutils.for_range(build, depth) as inner:
                weights = build.load(in_panel(right, inner.index, column), align=4)
                for row, total in zip(rows, sums, strict=True):
                    factor = build.load(build.gep(left.data, [build.add(build.mul(row, depth), inner.index)]))
                    build.store(build.call(fused, [in_every_lane(factor), weights, build.load(total)]), total)
            for row, total in zip(rows, sums, strict=True):
                build.store(build.load(total), in_panel(product, row, column), align=4)

    return types.void(left, right, product, types.intp), generate
