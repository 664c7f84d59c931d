// Calls the user's `row` once a work-item. It follows the user's file, so its own names have a prefix.
//
// LOCKSTEP_INPUTS(X), LOCKSTEP_OUTPUTS(X)  X(name, type) for each array
// LOCKSTEP_SIZES(X)                        X(name) for each size of the signature
// LOCKSTEP_ARGUMENTS                       what `row` is called with
// LOCKSTEP_NORMALISE                       a LOCKSTEP_NORMALISE_ statement for each output that needs one
// LOCKSTEP_GUARD_BYTES                     the guard zone before each output

#define LOCKSTEP_ARRAY(name, type) global type *name, const ulong name##_stride,
#define LOCKSTEP_SIZE(name) const long name,
#define LOCKSTEP_ADVANCE(name, type) name += get_global_id(0) * name##_stride;
#define LOCKSTEP_SKIP_GUARD(name, type) name += LOCKSTEP_GUARD_BYTES / sizeof(type);

// Every NaN is stored with the same bits, and every true as 1.
#define LOCKSTEP_EACH(name, statement)                                                                                 \
    for (ulong lockstep_i = 0; lockstep_i < name##_stride; ++lockstep_i) statement;
#define LOCKSTEP_NORMALISE_NAN(name, nan) LOCKSTEP_EACH(name, if (isnan(name[lockstep_i])) name[lockstep_i] = nan)
#define LOCKSTEP_NORMALISE_f32(name) LOCKSTEP_NORMALISE_NAN(name, as_float(0x7fc00000U))
#define LOCKSTEP_NORMALISE_f64(name) LOCKSTEP_NORMALISE_NAN(name, as_double(0x7ff8000000000000UL))
#define LOCKSTEP_NORMALISE_b8(name) LOCKSTEP_EACH(name, name[lockstep_i] = name[lockstep_i] != 0)

kernel void lockstep_rows(LOCKSTEP_INPUTS(LOCKSTEP_ARRAY) LOCKSTEP_OUTPUTS(LOCKSTEP_ARRAY) LOCKSTEP_SIZES(LOCKSTEP_SIZE)
                              const ulong lockstep_count) {
    if (get_global_id(0) >= lockstep_count) return;
    LOCKSTEP_INPUTS(LOCKSTEP_ADVANCE)
    LOCKSTEP_OUTPUTS(LOCKSTEP_SKIP_GUARD)
    LOCKSTEP_OUTPUTS(LOCKSTEP_ADVANCE)
    row(LOCKSTEP_ARGUMENTS);
    LOCKSTEP_NORMALISE
}
