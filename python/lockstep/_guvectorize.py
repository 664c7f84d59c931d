"""Generalised ufuncs: a function of whole rows, run by one thread for each place on the other axes."""
from __future__ import annotations

import functools
import math
import re
from dataclasses import replace
from typing import Any, Callable, Sequence

import numpy as np

from . import _library
from ._arrays import DeviceArray, as_array, check_output, device_array, to_device
from ._devices import Device, DeviceSpec
from ._frontend import helpers, views
from ._frontend.numbers import infix
from ._frontend.translator import Translator
from ._frontend.values import INT64, View, integer
from ._function import Compiled
from ._kernel import Translation, example_of, types_of
from ._labels import handed_over, overriding
from ._listing import opencl_source_of
from ._memory import device_for
from ._streams import check_stream
from ._types import Parameter, Signature, matching, type_of

_GROUP = 64


def _cores(text: str) -> list[tuple[str, ...]]:
    if not re.fullmatch(r"\(\w*(,\w+)*\)(,\(\w*(,\w+)*\))*|", text):
        raise ValueError("expected a layout such as '(n),()->(n)'")
    return [tuple(filter(None, core.split(","))) for core in re.findall(r"\((.*?)\)", text)]


class GUFunc(Compiled):
    """Call it with the inputs, and then the outputs or out=, or neither."""

    def __init__(
        self,
        function: Callable[..., Any],
        signatures: Any,
        layout: str,
        *,
        boundscheck: bool = True,
        writable_args: Sequence[int | str] = (),
        **options: Any,
    ) -> None:
        super().__init__(function, signatures, **options)
        inputs, _, outputs = "".join(layout.split()).partition("->")
        self.signature = layout
        self._cores = _cores(inputs) + _cores(outputs)
        self.nin, self.nout = len(_cores(inputs)), len(_cores(outputs))
        self._checks_indices = boundscheck
        if len(self._cores) != len(self._parameters):
            raise TypeError(
                f"{self.__name__} has {len(self._parameters)} parameters, and its layout {len(self._cores)}"
            )
        for signature in self._signatures:
            for parameter, core in zip(signature.parameters, self._cores):
                if parameter.ndim != len(core) and (core or parameter.ndim > 1):
                    raise TypeError(f"a signature has {parameter.ndim} axes where the layout has ({','.join(core)})")
            examples = [example_of(p) for p in self._with_outputs_as_arrays(signature.parameters)]
            # This freezes the closure, and shows a mistake at once.
            Translation(self._translator(True), examples, lambda t, symbols: t.translate(self.py_func, *symbols))
        self._writable = {
            place
            for place, name in enumerate(self._parameters)
            if {name, place, place - len(self._cores)} & set(writable_args)
        }

    def _with_outputs_as_arrays(self, parameters: Sequence[Parameter]) -> tuple[Parameter, ...]:
        return tuple(Parameter(p.dtype, max(p.ndim, place >= self.nin)) for place, p in enumerate(parameters))

    def _inner_signature(self, t: Translator, arguments: Sequence[Any]) -> Signature:
        declared = [Signature(None, self._with_outputs_as_arrays(each.parameters)) for each in self._signatures]
        return helpers.closest_signature(t, declared, arguments)

    def _shapes(self, arrays: Sequence[Any]) -> tuple[tuple[int, ...], list[tuple[int, ...]]]:
        """The shape that the threads cover, and each array's own behind it."""
        sizes: dict[str, int] = {}
        outer = []
        for place, (array, core) in enumerate(zip(arrays, self._cores)):
            if array is None:
                continue
            if array.ndim < len(core):
                raise ValueError(
                    f"argument {place} has {array.ndim} axes, and the layout {self.signature} needs {len(core)}"
                )
            outer.append(array.shape[: array.ndim - len(core)])
            for name, side in zip(core, array.shape[array.ndim - len(core):]):
                if sizes.setdefault(name, int(name) if name.isdigit() else side) != side:
                    raise ValueError(
                        f"{name} in the layout {self.signature} is {sizes[name]}, and argument {place} has {side}"
                    )
        for name in {name for core in self._cores for name in core if not name.isdigit()} - sizes.keys():
            raise ValueError(f"no input gives the size {name}; pass the output array too")
        return np.broadcast_shapes(*outer), [
            tuple(sizes[name] if name in sizes else int(name) for name in core) for core in self._cores
        ]

    def _body(self, parameters: Sequence[Parameter], t: Translator, symbols: tuple[Any, ...]) -> None:
        w = t.writer
        count, *arrays = symbols
        rest = w.let(INT64, "group_x * group_size_x + thread_x")
        w.write(f"if {rest.text} >= {count.text} {{ return; }}")
        axes = len(arrays[0].shape) - len(self._cores[0])
        for axis in reversed(range(axes)):
            side = arrays[0].shape[axis]
            place, rest = infix(w, "%", rest, side) if axis else rest, infix(w, "//", rest, side)
            arrays = [replace(a, offset=infix(w, "+", a.offset, infix(w, "*", place, a.strides[axis]))) for a in arrays]

        def row(view: View, parameter: Parameter) -> Any:
            if len(view.shape) > axes:
                return replace(view, shape=view.shape[axes:], strides=view.strides[axes:])
            if parameter.ndim:  # one number, which the function reaches as x[0]
                return replace(view, shape=(integer(1),), strides=(integer(0),))
            return views.element(w, view, view.offset)

        t.translate(self.py_func, *map(row, arrays, parameters))

    def _signature(self, given: Sequence[Any]) -> Signature:
        """On Numba's CUDA target, NumPy arrays that no signature holds are narrowed."""
        try:
            return matching(self._signatures, list(given), self.__name__)
        except TypeError:
            narrows = self._target == "cuda" and not any(isinstance(x, DeviceArray) for x in given)
            for signature in self._signatures if narrows else ():
                if all(np.can_cast(p.dtype, type_of(x)) for x, p in zip(given, signature.parameters)):
                    return signature
            raise

    def _parameters_for(self, given: Sequence[Any], outputs: Sequence[Any]) -> tuple[Parameter, ...]:
        if self._signatures:
            parameters = self._signature(given).parameters
        elif any(output is None for output in outputs):
            raise TypeError(
                f"without signatures {self.__name__} cannot know its outputs' types; pass the output arrays"
            )
        else:
            parameters = tuple(Parameter(type_of(x), len(core)) for x, core in zip((*given, *outputs), self._cores))
        return self._with_outputs_as_arrays(parameters)

    def _along(self, axis: int, inputs: Sequence[Any], outputs: Sequence[Any], **keywords: Any) -> Any:
        """A call whose rows lie along `axis`, and not along the last one."""
        if len({core for core in self._cores if core}) != 1 or max(map(len, self._cores)) > 1:
            raise TypeError(f"axis= needs a layout with one core axis, unlike {self.signature}; transpose the arrays")

        def moved(array: Any, core: tuple[str, ...], source: int, destination: int) -> Any:
            if array is None or not core:
                return array
            array = as_array(array)
            numbered = np.empty(range(array.ndim))  # each side is its axis's number
            return array.transpose(np.moveaxis(numbered, source, destination).shape)

        turned = [moved(array, core, axis, -1) for array, core in zip((*inputs, *outputs), self._cores)]
        made = self(*turned[: self.nin], out=tuple(turned[self.nin:]), **keywords)
        results = tuple(
            moved(result, core, -1, axis) if output is None else output
            for output, result, core in zip(outputs, (made,) if self.nout == 1 else made or (), self._cores[self.nin:])
        )
        return results[0] if self.nout == 1 else results or None

    def opencl_source(self, *arguments: Any, **keywords: Any) -> str:
        """The OpenCL C for a call with these arguments. The function is not run."""
        return opencl_source_of(lambda: self(*arguments, **keywords))

    def __call__(
        self,
        *arguments: Any,
        out: Any = None,
        axis: int | None = None,
        stream: Any = 0,
        device: DeviceSpec = None,
        verify: bool = False,
    ) -> Any:
        check_stream(stream)
        if out is not None and arguments[self.nin:]:
            raise ValueError("cannot specify 'out' as both a positional and keyword argument")
        inputs = arguments[: self.nin]
        outputs = list(
            arguments[self.nin:] or (out if isinstance(out, tuple) else [None] * self.nout if out is None else [out])
        )
        if len(inputs) != self.nin or len(outputs) != self.nout:
            raise TypeError(f"{self.__name__} takes {self.nin} inputs, and then {self.nout} outputs or none")
        if overriding([*inputs, *outputs]):
            return handed_over(self, functools.partial(self, axis=axis, device=device, verify=verify), inputs, outputs)
        if axis is not None:
            return self._along(axis, inputs, outputs, device=device, verify=verify)
        given = [x if type(x) in (int, float, complex) else as_array(x) for x in inputs]
        if not all(output is None or isinstance(output, (np.ndarray, DeviceArray)) for output in outputs):
            raise TypeError("an output must be a NumPy array or a device array")
        parameters = self._parameters_for(given, outputs)
        arrays = [*map(as_array, given), *outputs]
        chosen = device_for(arrays, self._device if device is None else device)
        outer, cores = self._shapes(arrays)
        if self._target == "cuda" and math.prod(outer) == 1:  # where one row's output needs no further axes
            arrays[self.nin:] = [
                a if a is None or a.shape != core else a[(None,) * len(outer) + (...,)]
                for a, core in zip(outputs, cores[self.nin:])
            ]
        for output, core, parameter in zip(arrays[self.nin:], cores[self.nin:], parameters[self.nin:]):
            if output is not None and output.shape != outer + core:
                raise ValueError(f"the result has the shape {outer + core}, and the output has {output.shape}")
            if output is not None:
                check_output(output, output.shape, parameter.dtype)
        staged = [_staged(array, p, outer + core, chosen) for array, p, core in zip(arrays, parameters, cores)]
        written = [output._buffer for output in staged[self.nin:]]
        aliased = [any(a._buffer is b for b in written) for a in staged[: self.nin]]
        staged[: self.nin] = [a.copy() if is_aliased else a for a, is_aliased in zip(staged, aliased)]
        views_ = [a._view(lambda layout: np.broadcast_to(layout, outer + core)) for a, core in zip(staged, cores)]

        passed = [math.prod(outer), *views_]
        key = types_of(passed), parameters
        if key not in self._translations:
            t = self._translator(True, self._checks_indices)
            self._translations[key] = Translation(t, passed, functools.partial(self._body, parameters))
        translation = self._translations[key]
        for place, (array, view) in enumerate(zip(staged, views_)):
            if array.size < view.size and translation.stores_into(place + 1):
                raise ValueError(f"the function stores into argument {place}, which all rows share; pass one for each")
        translation.check_views(passed)
        translation.run(passed, (-(-math.prod(outer) // _GROUP),), (_GROUP,), chosen, verify)

        has_run = _library.showing.programs is None
        for place, (array, copy) in enumerate(zip(arrays, staged) if has_run else ()):
            if array is None or array is copy or not translation.stores_into(place + 1):
                continue
            # As in NumPy, an input that had to be cast is a copy, and what is stored there is dropped.
            if place >= self.nin or ((array.dtype == copy.dtype or place in self._writable) and not aliased[place]):
                array[...] = copy if isinstance(array, DeviceArray) else copy.copy_to_host()
        stays = any(isinstance(array, DeviceArray) for array in arrays)
        results = tuple(
            output if output is not None else copy if stays and copy.ndim else copy.copy_to_host()[()]
            for output, copy in zip(outputs, staged[self.nin:])
        )
        return results[0] if self.nout == 1 else results or None


def _staged(array: Any, parameter: Parameter, shape: tuple[int, ...], device: Device) -> DeviceArray:
    """A new output starts as zeros, so that what the function leaves out is the same on every device."""
    if array is None:
        made = device_array(shape, parameter.dtype, device=device)
        made[...] = 0
        return made
    if isinstance(array, DeviceArray):
        return array if array.dtype == parameter.dtype else array.astype(parameter.dtype)
    return to_device(np.asarray(array, parameter.dtype), device=device)


def guvectorize(*arguments: Any, **options: Any) -> Callable[[Callable[..., Any]], GUFunc]:
    """Makes a generalised ufunc, as numba.guvectorize does: guvectorize(signatures, layout), or guvectorize(layout).

    The options are those of jit.
    """
    if len(arguments) not in (1, 2) or not isinstance(arguments[-1], str):
        raise TypeError("write guvectorize(signatures, layout), as in guvectorize(['(f8[:], f8[:])'], '(n)->(n)')")
    return lambda function: GUFunc(function, arguments[0] if len(arguments) == 2 else None, arguments[-1], **options)
