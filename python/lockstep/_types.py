"""Numba's types and signatures: float32(float32, int64), "void(f8[:], f8[:, :])"."""
from __future__ import annotations

import re
from typing import Any, Callable, NamedTuple, Sequence

import numpy as np
import numpy.typing as npt

DType = np.dtype[Any]
Array = npt.NDArray[Any]


class Parameter(NamedTuple):
    dtype: DType
    ndim: int = 0


class Signature(NamedTuple):
    result: DType | None
    parameters: tuple[Parameter, ...]


class NumberType:
    """As in Numba: float32(x) is a cast, float32[:] an array's type, and float32(float32) a signature."""

    def __init__(self, name: str) -> None:
        self.dtype: DType = np.dtype(name)

    def __call__(self, *arguments: Any) -> Any:
        if all(isinstance(argument, (NumberType, Parameter)) for argument in arguments):
            return Signature(self.dtype, tuple(map(_parameter, arguments)))
        return self.dtype.type(*arguments)

    def __getitem__(self, axes: slice | tuple[slice, ...]) -> Parameter:
        return Parameter(self.dtype, len(axes) if isinstance(axes, tuple) else 1)

    def __repr__(self) -> str:
        return self.dtype.name


def void(*parameters: NumberType | Parameter) -> Signature:
    """The signature of a function that returns nothing."""
    return Signature(None, tuple(map(_parameter, parameters)))


def _parameter(given: Any) -> Parameter:
    if isinstance(given, Parameter):
        return given
    if not isinstance(given, str):
        return Parameter(np.dtype(given))
    name, _, axes = given.partition("[")
    aliases = {"boolean": "bool", "bool_": "bool", "float_": "float32", "int_": "int64"}
    return Parameter(np.dtype(aliases.get(name.strip(), name.strip())), axes.count(",") + 1 if axes else 0)


def signature_of(given: Any) -> Signature:
    if isinstance(given, Signature):
        return given
    try:
        if not isinstance(given, str):
            return void(*given)
        parts = re.fullmatch(r"\s*(?:(\w*)\s*\((.*)\)|([^()]*))\s*", given)
        if parts is None:
            raise TypeError
        result = None if parts[1] in (None, "", "void", "none") else _parameter(parts[1]).dtype
        listed = re.split(r",(?![^\[]*\])", parts[2] or parts[3] or "")
        return Signature(result, tuple(_parameter(each) for each in listed if each.strip()))
    except TypeError:
        raise ValueError(f"{given!r} is not a signature; write one such as 'float32(float32, int64[:])'") from None


def signatures_of(given: Any) -> list[Signature]:
    """One, a list of them, or None."""
    return [signature_of(each) for each in (given if isinstance(given, list) else [] if given is None else [given])]


def type_of(value: Any) -> DType:
    """Of an array or a number, in this machine's byte order."""
    dtype: DType = value.dtype if hasattr(value, "dtype") else np.asarray(value).dtype
    if dtype.kind not in "biufc" or dtype.itemsize > (16 if dtype.kind == "c" else 8):
        raise TypeError(f"a device has no {dtype}; convert it to a type of numbers, such as float64")
    return dtype if dtype.isnative else dtype.newbyteorder("=")


def _conversions(given: Any, declared: Any, held: Callable[[DType], DType]) -> list[str]:
    """Numba's name for the conversion of each number and array in a type."""
    if isinstance(given, Parameter) and isinstance(declared, Parameter) and given.ndim == declared.ndim:
        own, wanted = given.dtype, declared.dtype
        if own in (wanted, held(wanted)):
            return []
        if np.can_cast(own, wanted) and not given.ndim:
            return ["promote" if own.kind == wanted.kind else "safe"]
        return ["none" if given.ndim or own.kind == "c" != wanted.kind else "unsafe"]
    if type(given) is type(declared) is tuple and len(given) == len(declared):
        return [each for pair in zip(given, declared) for each in _conversions(*pair, held)]
    return [] if given is declared is None else ["none"]


def closest(
    signatures: Sequence[Signature], types: tuple[Any, ...], held: Callable[[DType], DType] = np.dtype
) -> Signature | None:
    """As Numba chooses for a function that is no ufunc: the one with the fewest casts, of which those with loss count
    most. An array is never cast. `held` gives the type that stands in for a declared one.
    """

    def rating(signature: Signature) -> list[int]:
        conversions = _conversions(types, signature.parameters, held)
        return [conversions.count(kind) for kind in ("none", "unsafe", "safe", "promote")]

    best = min(signatures, key=rating)
    return None if rating(best)[0] else best


def matching(signatures: list[Signature], arguments: list[Any], name: str, prefers_exact: bool = True) -> Signature:
    """NumPy's choice of a ufunc's loop: the first that takes the arguments without loss, or one that fits exactly.

    As in NumPy 2, a Python number beside an array takes any type of its kind that holds it.
    """
    types = [type_of(argument) for argument in arguments]
    is_weak = [type(argument) in (int, float, complex) for argument in arguments]

    def fits(place: int, wanted: DType, exactly: bool, adopts: bool) -> bool:
        own, argument = types[place], arguments[place]
        if not (adopts and is_weak[place]):
            return own == wanted if exactly else bool(np.can_cast(own, wanted))
        if wanted.kind in "iu":
            return isinstance(argument, int) and np.iinfo(wanted).min <= argument <= np.iinfo(wanted).max
        return wanted.kind == "c" or (wanted.kind == "f" and own.kind != "c")

    for exactly, adopts in ((True, not all(is_weak)), (False, not all(is_weak)), (False, True))[not prefers_exact:]:
        for signature in signatures:
            if all(fits(place, p.dtype, exactly, adopts) for place, p in enumerate(signature.parameters[:len(types)])):
                return signature
    raise TypeError(
        f"{name} has no signature that takes ({', '.join(map(str, types))}) without loss; add one, or use astype"
    )
