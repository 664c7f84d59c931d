#pragma once
// Hints that compilers spell differently. None changes a result.

#ifdef __GNUC__
#define LOCKSTEP_INLINE_LAMBDA __attribute__((always_inline))
#define LOCKSTEP_PREFETCH(address) __builtin_prefetch(address)
#else
#define LOCKSTEP_INLINE_LAMBDA
#define LOCKSTEP_PREFETCH(address) static_cast<void>(address)
#endif
