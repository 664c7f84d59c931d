"""Kernels, as numba.cuda.jit makes them."""
from __future__ import annotations

import functools
import operator
from typing import Any, Callable, Sequence, overload

from ._devices import Device, DeviceSpec, opened
from ._errors import warn
from ._frontend.translator import Translator
from ._frontend.values import describe
from ._function import decorator
from ._intrinsics import OnlyInKernel
from ._kernel import Translation, example_of, leaves_of, quick_key, types_of
from ._listing import opencl_source_of
from ._memory import device_for
from ._njit import Function, cast_for
from ._streams import check_stream
from ._types import Signature, Type, void
from .types import typeof

# With one of these, `jit` has come from numba, and not from numba.cuda.
_FOR_HOST = {"nopython", "forceobj", "parallel", "nogil"}


def _sides(given: Any, what: str) -> tuple[int, ...]:
    if type(given) is int and given > 0:
        return (given,)
    listed = list(given) if isinstance(given, (tuple, list)) else [given]
    try:
        sides = tuple(map(operator.index, listed))
    except TypeError:
        raise TypeError(f"{what} must be a sequence of integers, got {listed}; write int(...) or use //") from None
    if not 1 <= len(sides) <= 3:
        raise ValueError(f"{what} must be a sequence of 1, 2 or 3 integers, got {listed}")
    if min(sides) < 1:
        raise ValueError(f"{what} must be positive, got {listed}")
    return sides


class Launch(functools.partial[None]):
    """A kernel with its grid. Call it with the arguments."""

    @property
    def griddim(self) -> tuple[int, ...]:
        return (*self.args[0], 1, 1)[:3]

    @property
    def blockdim(self) -> tuple[int, ...]:
        return (*self.args[1], 1, 1)[:3]

    def opencl_source(self, *arguments: Any, device: DeviceSpec = None) -> str:
        """The OpenCL C for this grid and these arguments. Nothing is launched."""
        return opencl_source_of(lambda: self(*arguments, device=device))


class Kernel(Function):
    """A function that every thread of a grid runs: kernel[groups, group](arguments)."""

    _CACHES = "_translations", "_repeated", "_variants"

    def __init__(
        self,
        function: Callable[..., Any],
        signatures: Any = None,
        *,
        device: DeviceSpec | bool = None,
        boundscheck: bool = True,
        extensions: Sequence[Any] = (),
        **options: Any,
    ) -> None:
        self._is_device_function = device is True
        self._checks_indices = boundscheck
        self._shared_bytes = 0
        self.extensions = list(extensions)
        self._variants: dict[Any, Kernel] = {}  # for other shared bytes
        self._repeated: dict[Any, tuple[Translation, Signature | None, Device]] = {}  # by quick_key and device=
        self.specializations: dict[Any, Kernel] = {}
        options = {**options, "device": None if isinstance(device, bool) else device, "target": "cuda"}
        super().__init__(function, signatures, **options)
        # This freezes what its helpers read too, and shows a mistake at once.
        for signature in [] if _FOR_HOST & options.keys() else self._signatures:
            examples = [*map(example_of, signature.parameters)]
            Translation(self._translator(True), examples, lambda t, symbols: t.translate(self.py_func, *symbols))

    def __getitem__(self, configuration: tuple[Any, ...]) -> Launch:
        if self._is_device_function:
            raise TypeError(f"{self.__name__} is a device function; call it from a kernel")
        if not isinstance(configuration, tuple) or not 2 <= len(configuration) <= 4:
            raise ValueError("write kernel[groups, group], or kernel[groups, group, stream, shared_bytes]")
        kernel = self._on(*configuration[2:]) if len(configuration) > 2 else self
        return Launch(kernel._launch, _sides(configuration[0], "griddim"), _sides(configuration[1], "blockdim"))

    def configure(self, griddim: Any, blockdim: Any, stream: Any = 0, sharedmem: int = 0) -> Callable[..., None]:
        return self[griddim, blockdim, stream, sharedmem]

    def _on(self, stream: Any, shared_bytes: int = 0) -> Kernel:
        """Each size of the dynamic shared memory has its own translations."""
        if type(stream) is int and stream:
            warn(f"the launch ignores the stream {stream}; shared bytes come fourth, as in [groups, group, 0, bytes]")
        else:
            check_stream(stream)
        if operator.index(shared_bytes) < 0:
            raise ValueError(f"a launch cannot have {shared_bytes} bytes of shared memory")
        if shared_bytes and shared_bytes not in self._variants:
            variant = object.__new__(type(self))
            vars(variant).update(vars(self), _shared_bytes=int(shared_bytes), **{name: {} for name in self._CACHES})
            self._variants[shared_bytes] = variant
        return self._variants[shared_bytes] if shared_bytes else self

    def forall(self, ntasks: int, tpb: int = 0, stream: Any = 0, sharedmem: int = 0) -> Callable[..., None]:
        """Launches at least so many threads on one axis, in groups of `tpb`."""
        if ntasks < 0:
            raise ValueError(f"Can't create ForAll with negative task count: {ntasks}")
        return Launch(self._on(stream, sharedmem)._launch, (-(-ntasks // (tpb or 256)),), (tpb or 256,))

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        """Without a grid it runs on the host, as a function under numba.jit does."""
        try:
            return super().__call__(*arguments, **keywords)
        except OnlyInKernel:
            if self._is_device_function:
                raise
            raise TypeError(f"a kernel needs its grid: write {self.__name__}[groups, group](...)") from None

    def specialize(self, *arguments: Any) -> Kernel:
        """The kernel for only the types of these arguments, or for these types."""
        if self.specialized:
            raise RuntimeError(f"Dispatcher already specialized: {self.__name__} has its signature")
        signature = void(*(each if isinstance(each, Type) else typeof(each) for each in arguments))
        key = signature, *(getattr(each, "layout", "") for each in signature.parameters)
        if key not in self.specializations:
            options: dict[str, Any] = {"device": self._device, "precision": self._precision}
            self.specializations[key] = Kernel(
                self.py_func, signature, boundscheck=self._checks_indices, extensions=self.extensions, **options
            )
        return self.specializations[key]

    @property
    def specialized(self) -> bool:
        return len(self._signatures) == 1

    @property
    def overloads(self) -> dict[Any, Translation]:
        """What its launches have translated, by the arguments' types."""
        return dict(self._translations)

    def opencl_source(self, *arguments: Any, device: DeviceSpec = None) -> str:
        """The OpenCL C for these arguments, in 1,024 groups of 64. kernel[groups, group].opencl_source takes a grid."""
        return Launch(self._launch, (1024,), (64,)).opencl_source(*arguments, device=device)

    def bind(self) -> None:
        """Opens its device."""
        opened(self._device)

    def _translation(self, arguments: Sequence[Any]) -> Translation:
        key = types_of(arguments)
        found: Translation | None = self._translations.get(key)
        if found is None:
            t = self._translator(True, self._checks_indices)
            t.writer.shared_bytes = self._shared_bytes
            found = self._translations[key] = Translation(t, arguments, self._body)
        return found

    def _body(self, t: Translator, symbols: tuple[Any, ...]) -> None:
        result = t.translate(self.py_func, *symbols)
        if result is not None:
            raise t.error(f"a kernel returns nothing, and this returns {describe(result)}; store it in an array")

    def _launch(
        self,
        groups: tuple[int, ...],
        group: tuple[int, ...],
        *arguments: Any,
        device: DeviceSpec = None,
        verify: bool = False,
    ) -> None:
        key = None if self.extensions else quick_key(arguments)
        if known := self._repeated.get((key, device)):
            translation, signature, chosen = known
            given = arguments if signature is None else cast_for(signature, arguments)
            return translation.run(given, groups, group, chosen, verify)
        afterwards: list[Callable[[], object]] = []
        if self.extensions:
            arguments = tuple(self._prepared(each, afterwards) for each in arguments)
        signature, given = self._as_declared(arguments) if self._signatures else (None, arguments)
        leaves = leaves_of(given)
        chosen = device_for(leaves, self._device if device is None else device)
        translation = self._translation(given)
        if not translation.check_views(leaves) and key:
            self._repeated[key, device] = translation, signature, chosen
        translation.run(leaves, groups, group, chosen, verify)
        for step in afterwards:
            step()

    def _prepared(self, value: Any, afterwards: list[Callable[[], object]]) -> Any:
        """Numba's protocol, by which an extension turns an object of its own into an argument."""
        kind = typeof(value) if hasattr(value, "dtype") else None
        for extension in reversed(self.extensions):
            kind, value = extension.prepare_args(kind, value, stream=0, retr=afterwards)
        return value


@overload
def jit(func_or_sig: Callable[..., Any], **options: Any) -> Kernel:
    ...


@overload
def jit(func_or_sig: Any = None, **options: Any) -> Callable[[Callable[..., Any]], Kernel]:
    ...


def jit(func_or_sig: Any = None, **options: Any) -> Any:
    """Makes a kernel of a function, as numba.cuda.jit does.

    device=True makes a function for kernels to call, and any other device= chooses where it runs. boundscheck=False
    leaves out the check that raises IndexError. precision="single" computes in float32 wherever Numba has float64.
    """
    return decorator(Kernel, func_or_sig, **options)
