/* Lockstep's C interface: Mandelbrot, Life, Monte Carlo and array jobs, with the same bits on every OpenCL device.
 *
 * Errors    A function that can fail returns a status, and lockstep_last_error() then says why. Nothing is thrown or
 *           printed, and no signal handler is installed. After a failure an output buffer's contents are unspecified.
 * Memory    The caller owns every buffer, and gives its size as a `count` of elements or in `bytes`. No pointer is
 *           kept after a call returns. A pointer may be null only where that is stated.
 * Structs   Zero a struct, set `struct_size` to its sizeof, then set the fields that you need: zero is the default of
 *           each. A release that changes a struct has a new soname, so compile again for it.
 * Threads   Any thread may call any function at any time. Jobs on one device take turns, and jobs on different devices
 *           run at once. A pattern never changes. Only closing or freeing a handle must not overlap another use of it.
 * Fork      A forked child cannot use its parent's devices, nor open an OpenCL device once the parent has listed or
 *           opened one. That is LOCKSTEP_SYSTEM_ERROR: start the process with spawn, or fork before those calls.
 */
#ifndef LOCKSTEP_LOCKSTEP_H
#define LOCKSTEP_LOCKSTEP_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Statuses and messages ---- */

/** The program's exit statuses have the same values. */
typedef int32_t lockstep_status;
enum {
    LOCKSTEP_OK = 0,
    LOCKSTEP_VERIFICATION_ERROR = 1, /**< the device's result differs from the serial reference's */
    LOCKSTEP_INPUT_ERROR = 2,        /**< an argument is wrong */
    LOCKSTEP_SYSTEM_ERROR = 3,       /**< the device, its driver or the system failed */
    LOCKSTEP_CANCELLED = 130         /**< the progress callback stopped the job */
};

/** The library's release, such as "0.1.0". */
const char* lockstep_version(void);

/** Why this thread's last call that returns a status failed, and what to do; "" if it succeeded. The text is UTF-8,
 *  and is valid until the thread's next such call. */
const char* lockstep_last_error(void);

enum {
    LOCKSTEP_ERROR_NONE,
    LOCKSTEP_ERROR_INPUT,          /**< this and the next four have the status LOCKSTEP_INPUT_ERROR */
    LOCKSTEP_ERROR_TOO_LONG,       /**< a formula is past a limit of size */
    LOCKSTEP_ERROR_VARIABLE_INDEX, /**< an index that must be a constant is none */
    LOCKSTEP_ERROR_NAN,            /**< a sample of a Monte Carlo job is NaN */
    LOCKSTEP_ERROR_INFINITE,       /**< such a sample is infinite */
    LOCKSTEP_ERROR_SYSTEM,         /**< this and the next have the status LOCKSTEP_SYSTEM_ERROR */
    LOCKSTEP_ERROR_MEMORY,
    LOCKSTEP_ERROR_VERIFICATION,
    LOCKSTEP_ERROR_CANCELLED
};

/** An error in parts. Its message is "PLACE: CAUSE; REMEDY". A part that it does not have is "" or 0. */
typedef struct lockstep_diagnostic {
    int32_t kind;          /**< LOCKSTEP_ERROR_... */
    uint32_t formula_line; /**< from 1, if the place is in a formula */
    const char* setting;   /**< the one at fault, or else the first that the message names: "rel-tol" */
    const char* place;     /**< "gun.rle:3:17" */
    const char* cause;
    const char* remedy;
} lockstep_diagnostic;

/** The parts of lockstep_last_error(), valid for as long. Never null. */
const lockstep_diagnostic* lockstep_last_diagnostic(void);

/** The warnings of that same call, by `index` from 0; null after the last. */
const char* lockstep_last_warning(size_t index);

/* ---- Devices ---- */

/** An open device, which keeps the kernels that it has built. Open one, and use it for many jobs. */
typedef struct lockstep_device lockstep_device;

enum { LOCKSTEP_DEVICE_OTHER, LOCKSTEP_DEVICE_CPU, LOCKSTEP_DEVICE_GPU, LOCKSTEP_DEVICE_ACCELERATOR };

/** A device's facts. The texts are valid until the process ends. */
typedef struct lockstep_device_info {
    size_t struct_size;
    const char* name;
    const char* vendor;
    const char* platform;
    const char* driver;
    uint64_t global_memory_bytes;
    uint32_t type; /**< LOCKSTEP_DEVICE_... */
    uint32_t compute_units;
    uint32_t fp64;   /**< 1 if it has double precision */
    uint32_t usable; /**< 1 if it can be opened */
} lockstep_device_info;

/** The devices are listed once in a process, in the order of `lockstep devices`. Having none is no error. */
lockstep_status lockstep_device_count(size_t* count);
lockstep_status lockstep_device_describe(size_t index, lockstep_device_info* info);

/** `spec` is "reference" (the serial code, which needs no OpenCL), "cpu", "gpu", an index or part of a name; or several
 *  devices, as "all" or "0,1". With null or "" the environment's LOCKSTEP_DEVICE decides, and without that the best GPU
 * is taken, else the CPU. */
lockstep_status lockstep_device_open(const char* spec, lockstep_device** device);

/** Valid until the device is closed; "" for null. */
const char* lockstep_device_name(const lockstep_device* device);

/** Does nothing for null. */
void lockstep_device_close(lockstep_device* device);

/* ---- What every job takes: `options` may be null for the defaults, and `result` if it is not wanted ---- */

/** Called at least every few tenths of a second of computing, on the calling thread, with the share of the job that is
 *  done. It returns nonzero to go on, and 0 to cancel. While the job waits for its device the share is 0; after that,
 *  a job that the callback starts on the same device fails. Two callbacks that start jobs on each other's devices
 *  deadlock. It runs in the caller's floating-point environment, and what it changes there changes no result. */
typedef int32_t (*lockstep_progress)(double done, void* context);

typedef struct lockstep_options {
    size_t struct_size;
    lockstep_progress progress; /**< may be null */
    void* context;              /**< passed to `progress` */
    uint64_t flags;
} lockstep_options;

enum {
    LOCKSTEP_VERIFY = 1,     /**< compare with the serial reference; on a sample, if the job is big */
    LOCKSTEP_SHOW_SOURCE = 2 /**< keep the OpenCL C of a job on one device; lockstep_launch then runs nothing */
};

/** After a call with LOCKSTEP_SHOW_SOURCE: its programs, by `index` from 0; null after the last. They are valid until
 *  the thread's next such call. */
const char* lockstep_last_source(size_t index);

/* ---- Any job, by the names that the command line has for it and its options ---- */

/** JSON that lists the jobs. Each has a `name`, a `summary` and `settings`, and each of those a `name`, the `form` of
 *  its value, `help`, and whether it is `positional`, `repeatable` and a `switch`. Null if memory runs out. */
const char* lockstep_jobs(void);

/** A list may be null if its count is 0. */
typedef struct lockstep_job_request {
    size_t struct_size;
    const char* job;             /**< "life" */
    const char* const* settings; /**< each is NAME=VALUE: "pattern=gun.rle", "generations=1e6", "analyze=true" */
    size_t setting_count;
    const void* input; /**< the contents of the pattern or the location that is called "-"; may be null */
    size_t input_bytes;
    const char* const* outputs; /**< names such as "end.rle", of outputs that stay in memory */
    size_t output_count;
} lockstep_job_request;

/** What a job gave. It never changes. */
typedef struct lockstep_outcome lockstep_outcome;

/** Makes an outcome, for the caller to free. With a null `device`, the job takes the one that the setting "device"
 * names, if it needs one. The library then keeps that open. */
lockstep_status lockstep_run(lockstep_device* device, const lockstep_job_request* request,
                             const lockstep_options* options, lockstep_outcome** outcome);

/** What the command prints as JSON; "" for null. */
const char* lockstep_outcome_json(const lockstep_outcome* outcome);

/** The contents of one of the request's `outputs`, and their size. Null past the last. */
const void* lockstep_outcome_output(const lockstep_outcome* outcome, size_t index, size_t* bytes);

/** Does nothing for null. */
void lockstep_outcome_free(lockstep_outcome* outcome);

/* ---- Jobs with structs of their own ---- */

/** Only Mandelbrot has the deep precisions. By default Mandelbrot takes the cheapest that suits the view, and others
 * double. */
enum {
    LOCKSTEP_PRECISION_DEFAULT,
    LOCKSTEP_PRECISION_SINGLE,
    LOCKSTEP_PRECISION_DOUBLE,
    LOCKSTEP_PRECISION_DEEP,
    LOCKSTEP_PRECISION_DEEP_SINGLE
};

/* ---- Mandelbrot ---- */

/** Without a centre, a location or the setting "region", the view is the whole set. The imaginary axis points up. */
typedef struct lockstep_mandelbrot_request {
    size_t struct_size;
    uint32_t width, height;
    uint32_t iterations; /**< the limit, at which a point is inside; 0 chooses one for the view */
    /** Decimal text, so that a deep zoom loses no digit: "-0.75", "1e300". Give both parts of the centre, or none. */
    const char* center_re;
    const char* center_im;
    const char* zoom; /**< the view is 4 / zoom high; with a centre, 1 by default */
    /* Each of these may be null. A field above that is not 0 overrides the location. */
    const void* location; /**< the contents of any location file; an EXR is coloured with no iteration */
    size_t location_bytes;
    const void* palette_file; /**< the contents of a .map, .kfp or .ugr; the setting "palette" then names a gradient */
    size_t palette_file_bytes;
    /** Any options of `lockstep mandelbrot` that say what to draw: "precision=double", "shading=true", "cycle=200". */
    const char* const* settings;
    size_t setting_count;
} lockstep_mandelbrot_request;

typedef struct lockstep_mandelbrot_result {
    size_t struct_size;
    double compute_seconds;    /**< without kernel builds and verification */
    double verified_share;     /**< of the work, that was compared with the reference */
    uint64_t total_iterations; /**< the sum of the counts */
    uint64_t inside;           /**< pixels whose count is the limit */
    uint32_t iterations;       /**< the limit that was used */
    uint32_t precision;        /**< the one that was used */
} lockstep_mandelbrot_result;

/** Writes width * height escape counts, row by row from the top. */
lockstep_status lockstep_mandelbrot_counts(lockstep_device* device, const lockstep_mandelbrot_request* request,
                                           const lockstep_options* options, uint32_t* counts, size_t count,
                                           lockstep_mandelbrot_result* result);

/** Writes width * height pixels of four bytes: sRGB red, green and blue, and 255. */
lockstep_status lockstep_mandelbrot_picture(lockstep_device* device, const lockstep_mandelbrot_request* request,
                                            const lockstep_options* options, uint8_t* rgba, size_t bytes,
                                            lockstep_mandelbrot_result* result);

/** Writes a file whose name ends in .png, .exr, .npy, .kfr or .toml. A size of 0 x 0 takes the location's. */
lockstep_status lockstep_mandelbrot_save(lockstep_device* device, const lockstep_mandelbrot_request* request,
                                         const lockstep_options* options, const char* path,
                                         lockstep_mandelbrot_result* result);

/** A small copy of the set. The texts last until the thread's next call of lockstep_locate. */
typedef struct lockstep_minibrot {
    size_t struct_size;
    uint64_t period;
    const char* center_re;
    const char* center_im;
    const char* size; /**< that of the whole set is 1 */
    const char* zoom;
    const char* location; /**< a .kfr that frames it, for a request's `location` */
} lockstep_minibrot;

/** Finds a minibrot on the host: the nearest of `period`, or for 0 that of the lowest period in the view. `depth` is
 *  the share of its depth to go to, and 0 counts as 1. A size of 0 x 0 takes the location's. */
lockstep_status lockstep_locate(const lockstep_mandelbrot_request* view, uint32_t period, double depth,
                                const lockstep_options* options, lockstep_minibrot* minibrot);

/* ---- Life ---- */

/** Cells with their rule, grid and generation. Coordinates are Golly's: y grows downwards, and a bounded grid's top
 *  left cell is (-(width / 2), -(height / 2)). */
typedef struct lockstep_pattern lockstep_pattern;

typedef struct lockstep_pattern_info {
    size_t struct_size;
    const char* rule; /**< with its grid suffix; valid until the pattern is freed */
    uint64_t generation;
    uint64_t population; /**< cells that are not in state 0 */
    /** The whole of a finite grid, else the bounding box; all 0 if that is empty. */
    int64_t x, y;
    uint64_t width, height;
    uint64_t population_high; /**< the population's bits from 2^64 up, which only HashLife reaches */
} lockstep_pattern_info;

/** From the contents of any file that `lockstep life` reads. `rule`, unless null or "", replaces the file's. A .rule
 *  file is sought in `rule_folders`, which is null or a list that ends with null, and then in Golly's folders. */
lockstep_status lockstep_pattern_parse(const void* contents, size_t bytes, const char* rule,
                                       const char* const* rule_folders, lockstep_pattern** pattern);

/** From the first width * height of `count` states, row by row. The rule is B3/S23 for null or "". The grid is a torus
 *  of that size, unless the rule has a suffix such as ":P64,64". The first state is the cell
 *  (-(width / 2), -(height / 2)), or (0, 0) on the unbounded plane. */
lockstep_status lockstep_pattern_from_cells(const uint8_t* cells, size_t count, uint64_t width, uint64_t height,
                                            const char* rule, const char* const* rule_folders,
                                            lockstep_pattern** pattern);

/** A soup of a census, on the plane: `text` is its seed followed by its number. The others may be null. */
lockstep_status lockstep_pattern_from_hash_soup(const char* text, const char* symmetry, const char* rule,
                                                lockstep_pattern** pattern);

lockstep_status lockstep_pattern_describe(const lockstep_pattern* pattern, lockstep_pattern_info* info);

/** Writes the states of any rectangle, row by row from its top left cell (x, y). */
lockstep_status lockstep_pattern_cells(const lockstep_pattern* pattern, int64_t x, int64_t y, uint64_t width,
                                       uint64_t height, uint8_t* cells, size_t count);

/** Writes a file whose name ends in .rle, or in .mc for a macrocell, which holds a regular pattern of any size. */
lockstep_status lockstep_pattern_save(const lockstep_pattern* pattern, const char* path);

/** Does nothing for null. */
void lockstep_pattern_free(lockstep_pattern* pattern);

/** The algorithm changes no cell. By default a run moves between the device and HashLife, to whichever is faster. */
enum { LOCKSTEP_ALGORITHM_AUTO, LOCKSTEP_ALGORITHM_CELLS, LOCKSTEP_ALGORITHM_HASHLIFE };

typedef struct lockstep_life_request {
    size_t struct_size;
    const lockstep_pattern* start;
    uint64_t generations;
    uint64_t algorithm;    /**< LOCKSTEP_ALGORITHM_... */
    uint64_t memory_bytes; /**< the most for HashLife; 0 is a quarter of the machine's */
} lockstep_life_request;

typedef struct lockstep_life_result {
    size_t struct_size;
    double compute_seconds, verified_share;
    uint64_t hashed_generations; /**< those that HashLife ran */
} lockstep_life_result;

/** Makes a new pattern, for the caller to free. */
lockstep_status lockstep_life(lockstep_device* device, const lockstep_life_request* request,
                              const lockstep_options* options, lockstep_pattern** end, lockstep_life_result* result);

/** Kinds of still lifes, oscillators and spaceships with their counts: the commonest first, ties by apgcode. */
typedef struct lockstep_objects lockstep_objects;

typedef struct lockstep_object_info {
    size_t struct_size;
    const char* apgcode; /**< valid until the list is freed */
    uint64_t count;
    uint64_t first_soup; /**< in a census, the lowest soup that leaves one */
} lockstep_object_info;

/** 0 for null. */
size_t lockstep_objects_count(const lockstep_objects* objects);
lockstep_status lockstep_objects_describe(const lockstep_objects* objects, size_t index, lockstep_object_info* info);
/** Does nothing for null. */
void lockstep_objects_free(lockstep_objects* objects);

enum {
    LOCKSTEP_KIND_DIES,
    LOCKSTEP_KIND_STILL_LIFE,
    LOCKSTEP_KIND_OSCILLATOR,
    LOCKSTEP_KIND_SPACESHIP,
    LOCKSTEP_KIND_GUN,
    LOCKSTEP_KIND_SETTLES,
    LOCKSTEP_KIND_UNRESOLVED,
    LOCKSTEP_KIND_PUFFER,
    LOCKSTEP_KIND_RAKE,
    LOCKSTEP_KIND_GROWS
};

typedef struct lockstep_analysis {
    size_t struct_size;
    double compute_seconds, verified_share;
    uint64_t kind;           /**< LOCKSTEP_KIND_... */
    uint64_t generation;     /**< the first that holds only the objects; else where the analysis ended */
    uint64_t lifespan;       /**< the first generation from which the population is periodic; 0 if there is none */
    uint64_t period;         /**< 0 if there is none, or it is past 2^63 */
    int64_t dx, dy;          /**< how far a spaceship, a puffer or a rake moves in a period */
    int64_t growth;          /**< the cells gained in a period; 0 unless that stays the same */
    double heat, volatility; /**< of an oscillator; else 0 */
} lockstep_analysis;

/** As `lockstep life --analyze`, on the host, for at most `generations` (0 is 100000). Makes a list for the caller to
 *  free: what is left, or what a gun, a puffer or a rake adds in one period. */
lockstep_status lockstep_pattern_analyze(const lockstep_pattern* pattern, uint64_t generations,
                                         const lockstep_options* options, lockstep_objects** objects,
                                         lockstep_analysis* result);

/** What `lockstep census` takes. The texts may be null. */
typedef struct lockstep_census_request {
    size_t struct_size;
    uint64_t soups;
    const char* seed;
    uint64_t first;
    const char* rule;     /**< by default B3/S23 */
    const char* symmetry; /**< by default C1 */
} lockstep_census_request;

typedef struct lockstep_census_result {
    size_t struct_size;
    double compute_seconds, verified_share;
    uint64_t objects;           /**< the sum of the counts */
    const uint64_t* unresolved; /**< the soups that neither settled nor grew regularly; valid until the list is freed */
    size_t unresolved_count;
} lockstep_census_result;

/** Makes a list for the caller to free. */
lockstep_status lockstep_census(lockstep_device* device, const lockstep_census_request* request,
                                const lockstep_options* options, lockstep_objects** objects,
                                lockstep_census_result* result);

/* ---- Monte Carlo ---- */

enum { LOCKSTEP_RNG_PHILOX, LOCKSTEP_RNG_XOROSHIRO };

typedef struct lockstep_pi_request {
    size_t struct_size;
    uint64_t samples; /**< by default 1e9 */
    uint64_t seed;
    uint32_t rng;     /**< LOCKSTEP_RNG_... */
    uint32_t streams; /**< only for xoroshiro; by default 262144 */
} lockstep_pi_request;

typedef struct lockstep_pi_result {
    size_t struct_size;
    double compute_seconds, verified_share;
    double estimate, standard_error;
    double interval[2]; /**< 95% */
    uint64_t samples, hits;
} lockstep_pi_result;

lockstep_status lockstep_pi(lockstep_device* device, const lockstep_pi_request* request,
                            const lockstep_options* options, lockstep_pi_result* result);

enum { LOCKSTEP_METHOD_SOBOL, LOCKSTEP_METHOD_PLAIN, LOCKSTEP_METHOD_VEGAS };

/** What `lockstep mc` takes. A list may be null if its count is 0. */
typedef struct lockstep_integrate_request {
    size_t struct_size;
    const char* formula;
    const char* const* variables; /**< "x=0..1", "z[12]~normal(0,1)" */
    size_t variable_count;
    const char* const* correlations; /**< "a,b=0.6" */
    size_t correlation_count;
    uint32_t method;    /**< LOCKSTEP_METHOD_... */
    uint32_t precision; /**< single or double */
    uint64_t seed;
    /** The first of these that is met stops the job; with none, 2^24 samples do. */
    uint64_t samples;
    double relative_tolerance, absolute_tolerance, max_seconds;
    const double* probabilities; /**< for which quantiles of the formula's value are wanted */
    size_t probability_count;
} lockstep_integrate_request;

typedef struct lockstep_integrate_result {
    size_t struct_size;
    double compute_seconds, verified_share;
    double estimate, standard_error;
    double interval[2]; /**< 95% */
    uint64_t samples;
    double sd; /**< of the formula's value; NaN, like the quantiles, over an infinite interval */
} lockstep_integrate_result;

/** Writes a quantile for each probability; with none, `quantiles` may be null. Read the warnings: they say when the
 *  error bar cannot be trusted. */
lockstep_status lockstep_integrate(lockstep_device* device, const lockstep_integrate_request* request,
                                   const lockstep_options* options, double* quantiles, size_t count,
                                   lockstep_integrate_result* result);

/** Is given the next `count` samples of `total`, each with a value for every output. */
typedef void (*lockstep_sample_sink)(const double* values, size_t count, size_t outputs, uint64_t total, void* context);

/** The rest of what `lockstep mc` takes. */
typedef struct lockstep_study_request {
    size_t struct_size;
    /** With a model its formula is null, and its variables and correlations replace the model's or add to them. */
    const lockstep_integrate_request* integral;
    const char* model;         /**< the text of a model file; may be null */
    const char* model_path;    /**< for messages, and its data files are sought beside it; may be null */
    const char* const* sweeps; /**< "K=90,100,110" */
    size_t sweep_count;
    double coverage;           /**< the probability of the coverage intervals; 0 for none */
    uint32_t digits;           /**< stop when those are stable to so many; 2 if nothing else says when to stop */
    uint32_t budget;           /**< 1 for Sobol' indices */
    double budget_tolerance;   /**< for half of their 95% intervals; with 0 they take `samples`, or 2^20 */
    lockstep_sample_sink sink; /**< may be null; it is called on the calling thread, and must not start a job */
    void* sink_context;
} lockstep_study_request;

typedef struct lockstep_study_result {
    size_t struct_size;
    double compute_seconds, verified_share;
    size_t rows, outputs; /**< each is at least 1 */
    size_t swept;         /**< constants */
    size_t groups;        /**< in a budget: inputs, with correlated ones taken together */
} lockstep_study_result;

/** The results of every row and output. It never changes. */
typedef struct lockstep_study lockstep_study;

/** One output in one row. Its pointers are valid until the study is freed. */
typedef struct lockstep_study_entry {
    size_t struct_size;
    const char* name;        /**< of the output; "" for a formula */
    const double* constants; /**< the swept ones, in the order of the sweeps */
    double estimate, standard_error;
    double interval[2]; /**< 95%, of the sampling error */
    uint64_t samples;
    double sd;                 /**< the standard uncertainty */
    const double* quantiles;   /**< one for each probability */
    const double* correlation; /**< with each output; null if there is only one */
    /** With a coverage, else 0: the intervals, and the standard errors of the sd and of their ends. */
    double coverage_interval[2], shortest_interval[2];
    double sd_error, coverage_errors[2], shortest_errors[2];
    /** With a budget, one for each group: its name, its indices and their standard errors. */
    const char* const* inputs;
    const double *first_order, *first_order_errors, *total, *total_errors;
} lockstep_study_entry;

/** Makes a study, for the caller to free. */
lockstep_status lockstep_study_run(lockstep_device* device, const lockstep_study_request* request,
                                   const lockstep_options* options, lockstep_study** study,
                                   lockstep_study_result* result);

lockstep_status lockstep_study_describe(const lockstep_study* study, size_t row, size_t output,
                                        lockstep_study_entry* entry);

/** Does nothing for null. */
void lockstep_study_free(lockstep_study* study);

/* ---- Arrays: dense, in C order ---- */

enum {
    LOCKSTEP_TYPE_DEFAULT, /**< for a result: the formula's own type */
    LOCKSTEP_TYPE_BOOL,
    LOCKSTEP_TYPE_INT8,
    LOCKSTEP_TYPE_INT16,
    LOCKSTEP_TYPE_INT32,
    LOCKSTEP_TYPE_INT64,
    LOCKSTEP_TYPE_UINT8,
    LOCKSTEP_TYPE_UINT16,
    LOCKSTEP_TYPE_UINT32,
    LOCKSTEP_TYPE_UINT64,
    LOCKSTEP_TYPE_FLOAT16,
    LOCKSTEP_TYPE_FLOAT32,
    LOCKSTEP_TYPE_FLOAT64
};

enum { LOCKSTEP_MAX_RANK = 32 };

/** Memory on a device, in which arrays stay from one job to the next. It may outlive the closing of its device. */
typedef struct lockstep_buffer lockstep_buffer;

/** A new buffer's contents are undefined. Of several devices, the first holds it. */
lockstep_status lockstep_buffer_create(lockstep_device* device, size_t bytes, lockstep_buffer** buffer);
lockstep_status lockstep_buffer_write(lockstep_buffer* buffer, size_t offset, const void* data, size_t bytes);
lockstep_status lockstep_buffer_read(const lockstep_buffer* buffer, size_t offset, void* data, size_t bytes);
/** For a CPU or the reference: where the buffer's bytes lie, until it is freed. The host may use them after this call
 *  or lockstep_device_wait, until its next call on the device. Another device gives null. */
lockstep_status lockstep_buffer_address(lockstep_buffer* buffer, void** address);
/** Does nothing for null. */
void lockstep_buffer_free(lockstep_buffer* buffer);
/** Returns when the device has done all that it was given. Reading a buffer waits by itself, so this is for timing.
 *  It calls `progress` first if it may have to wait. */
lockstep_status lockstep_device_wait(lockstep_device* device, const lockstep_options* options);

/** A named array. */
typedef struct lockstep_input {
    size_t struct_size;
    const char* name; /**< in the formula */
    const void* data; /**< may be null if there are no elements */
    size_t bytes;
    const size_t* shape; /**< may be null for rank 0, which is one number */
    uint32_t rank;
    uint32_t type;           /**< LOCKSTEP_TYPE_... */
    lockstep_buffer* buffer; /**< if not null, the elements are there from the byte `offset` on, and `data` is null */
    size_t offset;
    /** Null for C order. A map's input in a buffer may give each axis's step instead, in elements and of any sign. */
    const int64_t* strides;
} lockstep_input;

/** The type, shape and size of a result. */
typedef struct lockstep_layout {
    size_t struct_size;
    size_t bytes;
    size_t shape[LOCKSTEP_MAX_RANK];
    uint32_t rank;
    uint32_t type;
} lockstep_layout;

typedef struct lockstep_array_result {
    size_t struct_size;
    double compute_seconds, verified_share;
} lockstep_array_result;

typedef struct lockstep_map_request {
    size_t struct_size;
    const char* formula;
    const lockstep_input* inputs; /**< broadcast by NumPy's rules; may be null if there are none */
    size_t input_count;
    uint32_t type;      /**< of the output */
    uint32_t precision; /**< single or double: of fractions made from integers */
    /** At most one of these: "sum", "prod", "min", "max", "mean", another that `lockstep map` takes, or a
     *  formula in a and b. */
    const char* reduce;
    const char* scan;
    uint32_t has_axis; /**< if 0, all elements are reduced or scanned */
    int32_t axis;      /**< from the end if negative */
    lockstep_buffer*
        output_buffer; /**< if not null, the result goes there from `output_offset` on, and `output` is null */
    size_t output_offset;
    uint64_t associative; /**< if not 0, vouches that the formula in a and b is, so that it can run in parallel */
    /** If not 0, the kernel takes the formula's numbers as arguments, so that other values build no new one. */
    uint64_t numbers_vary;
    /** Null for C order. Without `reduce` and `scan`, a result in a buffer may have strides, as an input may. */
    const int64_t* output_strides;
} lockstep_map_request;

/** The output may be null if it has no elements. It must not overlap an input, except that without `reduce` and `scan`
 *  it may replace an input in a buffer, element for element. */
lockstep_status lockstep_map(lockstep_device* device, const lockstep_map_request* request,
                             const lockstep_options* options, void* output, size_t bytes,
                             lockstep_array_result* result);

/** What lockstep_map would write. It computes nothing. */
lockstep_status lockstep_map_layout(const lockstep_map_request* request, lockstep_layout* layout);

/** FILL gives a cell whose neighbourhood leaves the array the value. The others pad the inputs, as scipy.ndimage. */
enum {
    LOCKSTEP_BORDER_FILL,
    LOCKSTEP_BORDER_CONSTANT,
    LOCKSTEP_BORDER_WRAP,
    LOCKSTEP_BORDER_NEAREST,
    LOCKSTEP_BORDER_REFLECT,
    LOCKSTEP_BORDER_MIRROR
};

typedef struct lockstep_stencil_request {
    size_t struct_size;
    const char* formula; /**< with relative indices: "(m[-1] + m[1]) / 2" */
    const lockstep_input* inputs;
    size_t input_count;
    uint32_t type, precision;       /**< as for lockstep_map */
    double value;                   /**< for the borders FILL and CONSTANT */
    uint32_t border;                /**< LOCKSTEP_BORDER_... */
    uint32_t steps;                 /**< each replaces the first input by its result; by default 1 */
    lockstep_buffer* output_buffer; /**< as for lockstep_map */
    size_t output_offset;
    uint64_t numbers_vary; /**< as for lockstep_map */
} lockstep_stencil_request;

/** The output is as for lockstep_map, and overlaps no input. */
lockstep_status lockstep_stencil(lockstep_device* device, const lockstep_stencil_request* request,
                                 const lockstep_options* options, void* output, size_t bytes,
                                 lockstep_array_result* result);

lockstep_status lockstep_stencil_layout(const lockstep_stencil_request* request, lockstep_layout* layout);

/** Groups of threads that run statements of the formula language, and read and write buffers. */
typedef struct lockstep_launch_request {
    size_t struct_size;
    const char* kernel;           /**< "i = group_x * group_size_x + thread_x; if i < n { y[i] += a * x[i]; }" */
    const lockstep_input* inputs; /**< each is one number, or an array in a buffer, which takes one index */
    size_t input_count;
    uint32_t groups[3], group[3]; /**< their number, and the threads of each; a second or third side of 0 is 1 */
    uint64_t unchecked;           /**< 1 promises that no index is out of range */
    /** 1 lets a repeated launch that cannot fail return before a GPU has run it. Neither that one, nor one that is
     *  known to be short, calls `progress`. */
    uint64_t may_return_early;
    /** For LOCKSTEP_VERIFY: null, or for each input 1 if nothing has stored into its buffer yet. */
    const uint8_t* unset;
} lockstep_launch_request;

enum {
    LOCKSTEP_FINDING_NONE,
    LOCKSTEP_FINDING_RACE,
    LOCKSTEP_FINDING_UNSET,      /**< the first access reads an element that nothing has stored into */
    LOCKSTEP_FINDING_OUTSIDE,    /**< the first access has an unchecked index that is out of range */
    LOCKSTEP_FINDING_DIFFERENCE, /**< between the device and the reference; the accesses are an ORDER's, if any */
    LOCKSTEP_FINDING_ORDER       /**< no failure: two atomic operations whose outcome depends on which comes first */
};

enum { LOCKSTEP_ACCESS_NONE, LOCKSTEP_ACCESS_LOAD, LOCKSTEP_ACCESS_STORE, LOCKSTEP_ACCESS_ATOMIC };

/** One thread's use of an element. */
typedef struct lockstep_access {
    uint32_t kind; /**< LOCKSTEP_ACCESS_... */
    uint32_t line; /**< of the kernel, from 1 */
    uint32_t group[3], thread[3];
} lockstep_access;

typedef struct lockstep_launch_result {
    size_t struct_size;
    double compute_seconds, verified_share;
    uint64_t failed_check; /**< 0 for none, 1 for an index, or the number that the kernel gave to `check` */
    /** The index and the length, or those that it gave to `check`. For a difference, the device's element and the
     *  reference's; a real is the bits of a double. */
    int64_t values[2];
    uint64_t finding; /**< LOCKSTEP_FINDING_..., with LOCKSTEP_VERIFY */
    size_t array;     /**< where in `kernel` the name of the finding's array stands */
    int64_t index;    /**< of its element */
    lockstep_access accesses[2];
} lockstep_launch_result;

/** Bytes that the kernel stores into must not be in two inputs of different types.
 *  A failed check ends the launch and is LOCKSTEP_INPUT_ERROR, with `result` filled in.
 *  LOCKSTEP_VERIFY runs the whole launch on the reference first, which also looks for races and unset elements, and
 *  leaves out arrays whose names start with __. `result` is filled in after LOCKSTEP_VERIFICATION_ERROR too. */
lockstep_status lockstep_launch(lockstep_device* device, const lockstep_launch_request* request,
                                const lockstep_options* options, lockstep_launch_result* result);

/** A kernel of the caller's own OpenCL C. It is built at its first launch on a device, and kept. */
typedef struct lockstep_raw_request {
    size_t struct_size;
    const char* source;
    const char* path;    /**< what messages call it; its includes are looked for beside that. May be null */
    const char* name;    /**< of the kernel; may be null if there is only one */
    const char* options; /**< for the driver's compiler, such as "-D TILE=16"; may be null */
    /** In the order of the parameters; the names are ignored. An array must have its parameter's type, and be in
     *  memory or fill a buffer. A value is converted. Local memory takes the number of its elements. */
    const lockstep_input* inputs;
    size_t input_count;
    void* const* outputs; /**< null, or for each input in memory: null, or where its bytes go after the launch */
    uint32_t groups[3], group[3]; /**< their number, and the work-items of each; a side of 0 ends the axes */
} lockstep_raw_request;

typedef struct lockstep_raw_result {
    size_t struct_size;
    double kernel_seconds; /**< by the device's clock, without the copies */
} lockstep_raw_result;

/** Waits for the kernel, which nothing can interrupt. A store just outside an array is LOCKSTEP_VERIFICATION_ERROR.
 *  On a CPU, one that is further out may crash the process. LOCKSTEP_VERIFY is refused. */
lockstep_status lockstep_raw_launch(lockstep_device* device, const lockstep_raw_request* request,
                                    const lockstep_options* options, lockstep_raw_result* result);

#ifdef __cplusplus
}
#endif

#endif
