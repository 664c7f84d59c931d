// What a kernel calls in place of its operations on emulated reals. host/runtime/emulation puts the files of this
// folder in order behind this one, and expands their macros apart from the kernel's.

#define LANES 1
#include "common/vector.cl"

// Long enough for the compiler to choose whether to inline it.
#define OPERATION static inline
