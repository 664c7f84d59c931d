"""Numba's decorators on any OpenCL device, with the same bits on every one.

>>> import lockstep as ls
>>> @ls.vectorize
... def larger(x, y):
...     return x if x > y else y
>>> larger([1, 5], 3)
array([3, 5])

docs/python.md is the manual.
"""
import sys as _sys
from types import SimpleNamespace as _Namespace
from typing import TYPE_CHECKING as _TYPE_CHECKING

from . import _array_functions, _formulas, errors, fp16, random, types  # noqa: F401
from . import _library
from ._arrays import DeviceArray, device_array, device_array_like, to_device
from ._atomics import atomic
from ._bits import brev, cbrt, clz, ffs, fma, popc
from ._commands import Minibrot, Pattern, Picture, Result, census, life, locate, mandelbrot, pi, run
from ._devices import Device, DeviceInfo, devices, is_available, synchronize, use
from ._distributions import (
    Distribution,
    arcsine,
    bernoulli,
    beta,
    binomial,
    bridge,
    ctrap,
    exponential,
    gamma,
    lognormal,
    normal,
    poisson,
    resample,
    student_t,
    trapezoid,
    triangular,
    truncnormal,
    uniform,
    weibull,
)
from ._errors import TypingError, VerificationError
from ._formulas import evaluate, histogram
from ._frontend.calls import INSTEAD as _INSTEAD
from ._gpus import (
    close,
    current_context,
    defer_cleanup,
    detect,
    get_current_device,
    gpus,
    list_devices,
    profiling,
    select_device,
)
from ._guvectorize import GUFunc, guvectorize
from ._integrate import Study, integrate
from ._intrinsics import blockDim, blockIdx, grid, gridDim, gridsize, selp, syncthreads, threadIdx
from ._jit import Kernel, jit
from ._kernel import In, InOut
from ._njit import get_num_threads, literal_unroll, njit, prange, set_num_threads
from ._raw import RawKernel
from ._reduce import Reduce
from ._scopes import const, local, shared
from ._stencil import Stencil, stencil
from ._streams import (
    default_stream,
    event,
    event_elapsed_time,
    mapped,
    mapped_array,
    mapped_array_like,
    pinned,
    pinned_array,
    pinned_array_like,
    stream,
)
from ._vectorize import UFunc, vectorize
from ._warps import (
    activemask,
    all_sync,
    any_sync,
    ballot_sync,
    eq_sync,
    laneid,
    lanemask_lt,
    match_all_sync,
    match_any_sync,
    nanosleep,
    shfl_down_sync,
    shfl_sync,
    shfl_up_sync,
    shfl_xor_sync,
    syncthreads_and,
    syncthreads_count,
    syncthreads_or,
    syncwarp,
    threadfence,
    threadfence_block,
    threadfence_system,
    warpsize,
)
from ._vectors import VECTOR_TYPES as _VECTOR_TYPES
from .types import *  # noqa: F401, F403

__version__: str = _library.library().lockstep_version().decode()

reduce, Out, managed_array = Reduce, InOut, mapped_array
profile_start = profile_stop = synchronize
legacy_default_stream = per_thread_default_stream = default_stream

sum, prod, mean, min, max, any, all = map(_formulas.reduction, "sum prod mean min max any all".split())
nansum, nanprod, nanmean, nanmin, nanmax = map(_formulas.reduction, "nansum nanprod nanmean nanmin nanmax".split())
argmin, argmax, nanargmin, nanargmax = map(_formulas.reduction, "argmin argmax nanargmin nanargmax".split())
var, std, nanvar, nanstd = map(_formulas.spread, "var std nanvar nanstd".split())

globals().update(_VECTOR_TYPES)
DeviceNDArray = DeviceArray
config = _Namespace(ENABLE_CUDASIM=False)  # programs set Numba's switches here, and none has an effect

# Imports from Numba's subpackages carry over by their first word.
cuda = core = cudadrv = devicearray = _sys.modules[__name__]
for _path in "cuda core cuda.cudadrv cuda.cudadrv.devicearray".split():
    _sys.modules[f"{__name__}.{_path}"] = cuda
for _path, _module in {"cuda.random": random, "core.types": types, "core.errors": errors}.items():
    _sys.modules[f"{__name__}.{_path}"] = _module


if not _TYPE_CHECKING:  # which would take any name for one of ours

    def __getattr__(name: str) -> None:
        raise AttributeError(f"lockstep has no {name}" + (f"; {_INSTEAD[name]}" if name in _INSTEAD else ""))


# Without the reductions that would hide Python's own sum, min, max, any and all.
# fmt: off
__all__ = [
    "Device", "DeviceArray", "DeviceInfo", "Distribution", "GUFunc", "In", "InOut", "Kernel", "Minibrot", "Out",
    "Pattern", "Picture", "RawKernel", "Reduce", "Result", "Stencil", "Study", "TypingError", "UFunc",
    "VerificationError", "activemask", "all_sync", "any_sync", "arcsine", "argmax", "argmin", "atomic", "ballot_sync",
    "bernoulli", "beta", "binomial", "blockDim", "blockIdx", "brev", "bridge", "cbrt", "census", "close", "clz",
    "const", "ctrap", "cuda", "current_context", "default_stream", "defer_cleanup", "detect", "device_array",
    "device_array_like", "devices", "eq_sync", "evaluate", "event", "event_elapsed_time", "exponential", "ffs", "fma",
    "fp16", "gamma", "get_current_device", "get_num_threads", "gpus", "grid", "gridDim", "gridsize", "guvectorize",
    "histogram", "integrate", "is_available", "jit", "laneid", "lanemask_lt", "legacy_default_stream", "life",
    "list_devices", "literal_unroll", "local", "locate", "lognormal", "managed_array", "mandelbrot", "mapped",
    "mapped_array", "mapped_array_like", "match_all_sync", "match_any_sync", "mean", "nanargmax", "nanargmin", "nanmax",
    "nanmean", "nanmin", "nanosleep", "nanprod", "nanstd", "nansum", "nanvar", "njit", "normal",
    "per_thread_default_stream", "pi", "pinned", "pinned_array", "pinned_array_like", "poisson", "popc", "prange",
    "prod", "profile_start", "profile_stop", "profiling", "random", "reduce", "resample", "run", "select_device",
    "selp", "set_num_threads", "shared", "shfl_down_sync", "shfl_sync", "shfl_up_sync", "shfl_xor_sync", "std",
    "stencil", "stream", "student_t", "synchronize", "syncthreads", "syncthreads_and", "syncthreads_count",
    "syncthreads_or", "syncwarp", "threadIdx", "threadfence", "threadfence_block", "threadfence_system", "to_device",
    "trapezoid", "triangular", "truncnormal", "types", "uniform", "use", "var", "vectorize", "warpsize", "weibull",
]
__all__ += types.__all__
# fmt: on
