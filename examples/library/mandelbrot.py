"""Fills a 512x512 NumPy array with Mandelbrot's escape counts, and maps it to another.

The library gets pointers to the arrays' own memory, so Python copies nothing in or out.
"""
import ctypes
import ctypes.util
import sys
from ctypes import byref, c_char_p, c_int32, c_size_t, c_uint32, c_uint64, c_void_p, sizeof

import numpy as np

library = ctypes.CDLL(ctypes.util.find_library("lockstep.dll") if sys.platform == "win32" else "liblockstep.so.2")
library.lockstep_last_error.restype = c_char_p
TYPE_BOOL, TYPE_UINT32 = 1, 8


class MandelbrotRequest(ctypes.Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        *[(name, c_uint32) for name in ("width", "height", "iterations")],
        *[(name, c_char_p) for name in ("center_re", "center_im", "zoom")],
        ("location", c_void_p),
        ("location_bytes", c_size_t),
        ("palette_file", c_void_p),
        ("palette_file_bytes", c_size_t),
        ("settings", ctypes.POINTER(c_char_p)),
        ("setting_count", c_size_t),
    ]


class Input(ctypes.Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        ("name", c_char_p),
        ("data", c_void_p),
        ("bytes", c_size_t),
        ("shape", ctypes.POINTER(c_size_t)),
        ("rank", c_uint32),
        ("type", c_uint32),
        ("buffer", c_void_p),
        ("offset", c_size_t),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
    ]


class MapRequest(ctypes.Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        ("formula", c_char_p),
        ("inputs", ctypes.POINTER(Input)),
        ("input_count", c_size_t),
        ("type", c_uint32),
        ("precision", c_uint32),
        ("reduce", c_char_p),
        ("scan", c_char_p),
        ("has_axis", c_uint32),
        ("axis", c_int32),
        ("output_buffer", c_void_p),
        ("output_offset", c_size_t),
        ("associative", c_uint64),
        ("numbers_vary", c_uint64),
        ("output_strides", ctypes.POINTER(ctypes.c_int64)),
    ]


def check(status: int) -> None:
    if status != 0:
        raise SystemExit("error: " + library.lockstep_last_error().decode())


device = c_void_p()
check(library.lockstep_device_open(None, byref(device)))

counts = np.empty((512, 512), np.uint32)
view = MandelbrotRequest(sizeof(MandelbrotRequest), width=512, height=512, iterations=1000)
check(library.lockstep_mandelbrot_counts(device, byref(view), None, counts.ctypes, c_size_t(counts.size), None))

# An input must be dense and in C order, as numpy.ascontiguousarray makes it.
k = Input(sizeof(Input), b"k", counts.ctypes.data, counts.nbytes, (c_size_t * 2)(*counts.shape), 2, TYPE_UINT32)
test = MapRequest(sizeof(MapRequest), b"k == 1000", ctypes.pointer(k), 1, TYPE_BOOL)
inside = np.empty(counts.shape, np.bool_)
check(library.lockstep_map(device, byref(test), None, inside.ctypes, c_size_t(inside.nbytes), None))

library.lockstep_device_close(device)
print(f"{inside.sum()} pixels inside, {counts.sum()} iterations")
