"""Ufuncs: a function of numbers, applied to each element of arrays."""
from __future__ import annotations

import contextlib
import functools
import math
import operator
import re
from types import SimpleNamespace
from typing import Any, Callable, NamedTuple, Sequence, overload

import numpy as np

from ._arrays import as_array, axes_of, check_output, compute, delivered, empty, reduction_fields, with_axes_joined
from ._devices import DeviceSpec
from ._errors import TypingError
from ._folding import Fold
from ._frontend import numbers
from ._frontend.translator import Translator
from ._frontend.values import BOOL, Complex, Unsupported
from ._frontend.views import part_of
from ._frontend.writer import Check
from ._function import Compiled, decorator, number_inputs, raise_failed, read_number
from ._labels import handed_over, overriding
from ._listing import opencl_source_of
from ._streams import check_stream
from ._types import DType, Parameter, Signature, matching, type_of


class Formula(NamedTuple):
    dtype: DType
    parts: list[str]  # one text, or those of a real and an imaginary part
    checks: list[Check]
    checks_text: str

    def canonical(self) -> tuple[DType, str]:
        """With its locals and labels numbered as they appear, so that two translations can be compared."""
        seen: dict[str, str] = {}
        text = ";".join(self.parts)
        return self.dtype, re.sub(r"\bL?(_\d+)+\b", lambda name: seen.setdefault(name[0], f"_{len(seen)}"), text)


def _either_way(*operators: Callable[[Any, Any], Any]) -> list[Callable[[Any, Any], Any]]:
    def both(op: Callable[[Any, Any], Any]) -> list[Callable[[Any, Any], Any]]:
        return [lambda a, b: op(a, b), lambda a, b: op(b, a)]

    return [each for op in operators for each in both(op)]


# No trial can prove that an operator is associative, so only those that translate to one of these are joined as a tree.
_ASSOCIATIVE = _either_way(
    lambda a, b: a + b, lambda a, b: a * b, np.add, np.multiply, np.minimum, np.maximum, np.fmin, np.fmax,
    lambda a, b: a & b, lambda a, b: a | b, lambda a, b: a ^ b,
)  # fmt: skip
_ASSOCIATIVE_WITHOUT_NAN = _either_way(
    min, max, lambda a, b: a if a < b else b, lambda a, b: a if a > b else b,
    lambda a, b: a if a <= b else b, lambda a, b: a if a >= b else b,
)  # fmt: skip


class UFunc(Compiled):
    """Call it like one of NumPy's ufuncs."""

    nout, signature = 1, None

    def __init__(
        self, function: Callable[..., Any], signatures: Any = None, *, identity: Any = None, **options: Any
    ) -> None:
        super().__init__(function, signatures, **options)
        self.nin = len(self._parameters)
        self.identity = None if identity == "reorderable" else identity
        self._is_reorderable = identity == "reorderable"
        for signature in self._signatures:  # a mistake shows at once
            self._formula([p.dtype for p in signature.parameters], signature)

    def _signature(self, arguments: list[Any]) -> Signature | None:
        return self._loop(arguments) if self._signatures else None

    def _loop(self, arguments: list[Any]) -> Signature:
        """On Numba's default target, an earlier signature wins even over one that fits exactly. On its CUDA target,
        NumPy's numbers too adopt a signature's type.
        """
        try:
            return matching(self._signatures, arguments, self.__name__, prefers_exact=self._target != "cpu")
        except TypeError:
            if self._target != "cuda":
                raise
        plain = [x.item() if isinstance(x, (np.ndarray, np.number)) and not x.ndim else x for x in arguments]
        return matching(self._signatures, plain, self.__name__)

    def _inner_signature(self, t: Translator, arguments: Sequence[Any]) -> Signature:
        try:
            return self._loop([numbers.number(x) for x in arguments])
        except TypeError as error:
            raise Unsupported(str(error).replace("use astype", "use a cast")) from None

    def _formula(self, types: Sequence[DType], signature: Signature | None, names: Sequence[str] = ()) -> Formula:
        key = tuple(types), signature, tuple(names)
        if key not in self._translations:
            t = self._translator()
            w = t.writer
            symbols = [read_number(w, names[i] if names else f"x{i}", dtype) for i, dtype in enumerate(types)]
            if signature:
                symbols = [numbers.convert(w, x, p.dtype) for x, p in zip(symbols, signature.parameters)]
            declared = signature.result if signature else None
            result = self._value(t, symbols, declared)
            parts = (result.real, result.imag) if isinstance(result, Complex) else (result,)
            dtype = declared if declared == np.float16 else result.dtype
            texts: list[str] = [w.text(part.text) for part in parts]
            self._translations[key] = Formula(np.dtype(dtype), texts, w.checks, w.checks_text(parts[0]))
        formula: Formula = self._translations[key]
        return formula

    def opencl_source(self, *arguments: Any, **keywords: Any) -> str:
        """The OpenCL C for a call with these arguments. This makes the call, and drops its result."""
        return opencl_source_of(lambda: self(*arguments, **keywords))

    def __call__(
        self,
        *arguments: Any,
        out: Any = None,
        where: Any = True,
        stream: Any = 0,
        device: DeviceSpec = None,
        verify: bool = False,
    ) -> Any:
        check_stream(stream)
        if len(arguments) == self.nin + 1 and out is None:
            arguments, out = arguments[:-1], arguments[-1]
        if len(arguments) != self.nin:
            raise TypeError(f"{self.__name__} takes {self.nin} inputs, and got {len(arguments)}")
        (out,) = out if isinstance(out, tuple) else (out,)
        if where is not True:
            return self._where(where, arguments, out, device=device, verify=verify)
        if overriding([*arguments, out]):
            return handed_over(self, functools.partial(self, device=device, verify=verify), arguments, [out])
        device = self._device if device is None else device
        given = [x if type(x) in (int, float, complex) else as_array(x) for x in arguments]
        signature = self._signature(given)
        arrays = [
            np.asarray(x, signature.parameters[i].dtype if signature else None) if not hasattr(x, "dtype") else x
            for i, x in enumerate(given)
        ]
        formula = self._formula([type_of(array) for array in arrays], signature)
        inputs = {name: part for i, array in enumerate(arrays) for name, part in number_inputs(f"x{i}", array).items()}
        shape = np.broadcast_shapes(*(array.shape for array in arrays))
        if formula.checks and math.prod(shape):
            greatest = reduction_fields("max", None, False)
            raise_failed(formula.checks, compute("map", formula.checks_text, inputs, device=device, **greatest))
        common: dict[str, Any] = {"dtype": part_of(formula.dtype), "shape": shape, "device": device, "verify": verify}
        if len(formula.parts) == 1:
            return compute("map", formula.parts[0], inputs, out=out, **common)
        if out is not None:
            check_output(out, shape, formula.dtype)
        result = empty(shape, formula.dtype, arrays if shape else [], device) if out is None else out
        result.real[...], result.imag[...] = [compute("map", text, inputs, **common) for text in formula.parts]
        return result if shape or out is not None else result[()]

    def _where(self, mask: Any, arguments: Sequence[Any], out: Any, **keywords: Any) -> Any:
        """Where the mask is false, the function is not called, and the result is the element of `out`, or else 0."""
        if overriding([*arguments, out, mask]):

            def aligned(*arrays: Any, out: Any = None) -> Any:
                return self(*arrays[:-1], where=arrays[-1], out=out, **keywords)

            shape = SimpleNamespace(nin=self.nin + 1, nout=1, signature=None, __name__=self.__name__)
            return handed_over(shape, aligned, [*arguments, mask], [out])
        mask, given = as_array(mask), [x if type(x) in (int, float, complex) else as_array(x) for x in arguments]
        if mask.dtype != bool:
            raise TypeError(f"where= takes booleans, and these are {mask.dtype}; compare them with 0")
        signature = self._signature(given)
        types = [p.dtype for p in signature.parameters] if signature else [*map(type_of, given)]
        dtype = self._formula(types, signature).dtype
        if out is not None:
            check_output(out, np.broadcast_shapes(*map(np.shape, (mask, *given))), dtype)
        kept = dtype.type(0) if out is None else out
        key = signature, tuple(types), type_of(kept)
        if key not in self._translations:
            self._translations[key] = self._masked(types, dtype, type_of(kept))
        masked: UFunc = self._translations[key]
        cast = [x if hasattr(x, "dtype") else np.asarray(x, own) for x, own in zip(given, types)]
        return masked(mask, kept, *cast, out=out, **keywords)

    def _masked(self, types: Sequence[DType], dtype: DType, kept: DType) -> UFunc:
        """A ufunc of a mask, the element to keep, and this one's arguments."""
        rounded, stored = dtype.type, kept.type

        def choose(is_chosen: Any, old: Any, *arguments: Any) -> Any:
            return stored(rounded(self(*arguments))) if is_chosen else old

        made = UFunc(choose, device=self._device, precision=self._precision, target=self._target)
        made.nin, made._signatures = self.nin + 2, [Signature(kept, tuple(map(Parameter, (BOOL, kept, *types))))]
        return made

    def outer(self, a: Any, b: Any, **keywords: Any) -> Any:
        """Applies it to each pair of an element of `a` and one of `b`."""
        a, b = as_array(a), as_array(b)
        return self(a.reshape(a.shape + (1,) * b.ndim), b, **keywords)

    def reduce(
        self,
        array: Any,
        axis: int | tuple[int, ...] | None = 0,
        *,
        out: Any = None,
        keepdims: bool = False,
        stream: Any = 0,
        device: DeviceSpec = None,
        verify: bool = False,
    ) -> Any:
        """Joins the elements along an axis: from left to right, or as a tree where only rounding differs."""
        check_stream(stream)
        array = as_array(array)
        axes = axes_of(axis, array.ndim)
        shape = tuple(1 if i in axes else side for i, side in enumerate(array.shape) if keepdims or i not in axes)
        joined, place = (array, axes[0]) if len(axes) == 1 else with_axes_joined(array, axes)
        result = self._join(joined, place, False, device, verify)
        return delivered(result.reshape(shape) if shape else result, out)

    def accumulate(
        self, array: Any, axis: int = 0, *, out: Any = None, device: DeviceSpec = None, verify: bool = False
    ) -> Any:
        """The same, keeping each running result."""
        array = as_array(array)
        return delivered(self._join(array, axes_of(operator.index(axis), array.ndim)[0], True, device, verify), out)

    def _closed(self, dtype: DType) -> tuple[DType, Formula]:
        """The narrowest type, from this one up, in which it takes two numbers and gives one."""
        if self.nin != 2:
            raise ValueError(f"only a function of two numbers can reduce, and {self.__name__} takes {self.nin}")
        while True:
            signature = self._signature([np.empty(0, dtype)] * 2)
            formula = self._formula([dtype, dtype], signature, "ab")
            if np.can_cast(formula.dtype, dtype):
                return dtype, formula
            dtype = np.promote_types(dtype, formula.dtype)

    def _is_one_of(self, operators: Sequence[Callable[[Any, Any], Any]], dtype: DType, formula: Formula) -> bool:
        key = tuple(operators), dtype
        if key not in self._translations:
            signature = self._signature([np.empty(0, dtype)] * 2)
            known = []
            for each in operators:
                with contextlib.suppress(TypingError):  # such as & of reals
                    other = UFunc(each, precision=self._precision, target=self._target)
                    known.append(other._formula([dtype, dtype], signature, "ab"))
            self._translations[key] = formula.canonical() in map(Formula.canonical, known)
        return bool(self._translations[key])

    def _suits_tree(self, array: Any, dtype: DType, formula: Formula, device: DeviceSpec) -> bool:
        if dtype.kind == "c" or formula.checks:
            return False
        if self._is_reorderable or self._is_one_of(_ASSOCIATIVE, dtype, formula):
            return True
        return self._is_one_of(_ASSOCIATIVE_WITHOUT_NAN, dtype, formula) and not (
            dtype.kind == "f"
            and compute("map", "isnan(x)", {"x": array}, device=device, **reduction_fields("any", None, False))
        )

    def _join(self, array: Any, axis: int, is_scan: bool, device: DeviceSpec, verify: bool) -> Any:
        device = self._device if device is None else device
        dtype, formula = self._closed(type_of(array))
        if array.shape[axis] == 0 and not is_scan:
            if self.identity is None:
                raise ValueError(f"there is nothing to reduce, and {self.__name__} has no identity")
            result = empty(array.shape[:axis] + array.shape[axis + 1:], dtype, [array], device)
            result[...] = self.identity
            return result[()]
        if self._suits_tree(array, dtype, formula, device):
            fields = reduction_fields(formula.parts[0], axis, is_scan)
            fields["associative"] = True
            total = compute(
                "map", f"{dtype.name}(x)", {"x": array}, dtype=dtype, device=device, verify=verify, **fields
            )
            if is_scan or self.identity is None:
                return total
            start = np.asarray(self.identity).astype(dtype)
            return compute("map", formula.parts[0], {"a": start, "b": total}, dtype=dtype, device=device)
        order = [*(each for each in range(array.ndim) if each != axis), axis]
        if (dtype, is_scan) not in self._translations:
            # As in NumPy, a reduction starts from the identity if there is one, and a scan never does.
            first = None if is_scan or self.identity is None else np.asarray(self.identity).astype(dtype)[()]
            options = {"precision": self._precision, "target": self._target, "boundscheck": bool(formula.checks)}
            self._translations[dtype, is_scan] = Fold(self, dtype, first, is_scan, **options)
        result = self._translations[dtype, is_scan](array.transpose(*order), device)
        return result.transpose(*np.argsort(order)) if is_scan else result


@overload
def vectorize(ftylist_or_function: Callable[..., Any], **options: Any) -> UFunc:
    ...


@overload
def vectorize(ftylist_or_function: Any = None, **options: Any) -> Callable[[Callable[..., Any]], UFunc]:
    ...


def vectorize(ftylist_or_function: Any = None, **options: Any) -> Any:
    """Makes a ufunc of a function of numbers, as numba.vectorize does: with a list of signatures, or lazily typed.

    device= chooses where it runs. precision="single" computes in float32 wherever Numba has float64.
    """
    return decorator(UFunc, ftylist_or_function, **options)
