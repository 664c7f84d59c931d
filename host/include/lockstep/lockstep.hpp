#pragma once
// Lockstep's C++20 interface. It is inline code over lockstep.h, whose rules for threads and whose notes on each field
// hold here too. So no C++ type crosses into the library, and any compiler and standard library can call it.
//
//     lockstep::Device device;
//     std::vector<std::uint32_t> counts(512 * 512);
//     device.mandelbrot_counts({.width = 512, .height = 512}, counts);
//
// Failures throw the errors of error.hpp.

#include "lockstep/error.hpp"
#include "lockstep/lockstep.h"
#include "lockstep/progress.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace lockstep {

/// The library's release, such as "0.1.0".
inline std::string_view version();

enum class DeviceType : std::uint32_t { other, cpu, gpu, accelerator };

struct DeviceInfo {
    std::size_t index = 0;
    std::string name, vendor, platform, driver;
    DeviceType type = DeviceType::other;
    std::uint32_t compute_units = 0;
    std::uint64_t global_memory_bytes = 0;
    bool fp64 = false;
    bool usable = false;
};

inline std::vector<DeviceInfo> devices();

struct Options {
    ProgressCallback progress{};  ///< an exception from it stops the job, and reaches the job's caller
    bool verify = false;          ///< compare with the serial reference; on a sample, if the job is big
};

/// What every job tells.
struct Report {
    double compute_seconds = 0;  ///< without kernel builds and verification
    double verified_share = 0;   ///< of the work, that was compared with the reference
    std::vector<std::string> warnings;
};

/// Any job, by the names that the command line has for it and its options.
struct JobRequest {
    std::string job{};                    ///< "life"
    std::vector<std::string> settings{};  ///< "pattern=gun.rle", "generations=1e6", "analyze=true"
    std::string_view input{};             ///< the contents of the pattern or the location that is called "-"
    std::vector<std::string> outputs{};   ///< names such as "end.rle", of outputs that stay in memory
};

struct Outcome {
    std::string json;                  ///< what the command prints as JSON, warnings included
    std::vector<std::string> outputs;  ///< the contents of the request's
};

/// Only Mandelbrot has the deep precisions. For other jobs `automatic` is double.
enum class Precision : std::uint32_t { automatic, single, double_, deep, deep_single };

// ---- Mandelbrot ----

/// Without a centre, a location or the setting "region", the view is the whole set.
struct MandelbrotRequest {
    std::uint32_t width = 0, height = 0;
    std::uint32_t iterations = 0;                  ///< 0 chooses a limit for the view
    std::string center_re{}, center_im{}, zoom{};  ///< decimal text, so that a deep zoom loses no digit
    std::string location{}, palette_file{};        ///< the contents of files, and not their names
    std::vector<std::string> settings{};           ///< "precision=double", "shading=true", "cycle=200"
};

struct MandelbrotResult {
    Report report;
    std::uint64_t total_iterations = 0;  ///< the sum of the counts
    std::uint64_t inside = 0;            ///< pixels whose count is the limit
    std::uint32_t iterations = 0;        ///< the limit that was used
    Precision precision = Precision::automatic;
};

struct Minibrot {
    std::uint64_t period = 0;
    std::string center_re, center_im, size, zoom;
    std::string location;  ///< a .kfr that frames it, for a request's `location`
    std::vector<std::string> warnings;
};

/// The nearest minibrot of `period`, or for 0 that of the lowest period in the view. `depth` is the share of its depth
/// to go to.
inline Minibrot locate(const MandelbrotRequest& view, std::uint32_t period = 0, double depth = 1,
                       const Options& options = {});

// ---- Life ----

/// Cells from (x, y) rightwards and downwards.
struct Rectangle {
    std::int64_t x = 0, y = 0;
    std::uint64_t width = 0, height = 0;
};

/// A kind of still life, oscillator or spaceship.
struct ObjectCount {
    std::string apgcode;
    std::uint64_t count = 0;
    std::uint64_t first_soup = 0;  ///< in a census, the lowest soup that leaves one
};

enum class PatternKind : std::uint32_t {
    dies,
    still_life,
    oscillator,
    spaceship,
    gun,
    settles,
    unresolved,
    puffer,
    rake,
    grows
};

struct Analysis {
    Report report;
    PatternKind kind = PatternKind::unresolved;
    std::uint64_t generation = 0, lifespan = 0, period = 0;
    std::int64_t dx = 0, dy = 0;
    std::vector<ObjectCount> objects;  ///< what is left, or what is emitted in one period; the commonest first
    std::int64_t growth = 0;           ///< the cells gained in a period
    double heat = 0, volatility = 0;   ///< of an oscillator
};

/// Cells with their rule, grid and generation. A pattern never changes, so copies share it.
class Pattern {
public:
    /// From the contents of any file that `lockstep life` reads. `rule` replaces the file's. A .rule file is sought in
    /// `rule_folders`, and then in Golly's.
    static Pattern parse(std::string_view contents, const std::string& rule = {},
                         const std::vector<std::string>& rule_folders = {});
    /// From exactly width * height states, row by row, on a torus of that size unless `rule` has a suffix. The first is
    /// the cell (-(width / 2), -(height / 2)), or (0, 0) on the unbounded plane.
    static Pattern from_cells(std::span<const std::uint8_t> cells, std::uint64_t width, std::uint64_t height,
                              const std::string& rule = {}, const std::vector<std::string>& rule_folders = {});
    /// A soup of a census: `text` is its seed followed by its number.
    static Pattern from_hash_soup(const std::string& text, const std::string& symmetry = {},
                                  const std::string& rule = {});

    [[nodiscard]] std::string rule() const { return info_.rule; }
    [[nodiscard]] std::uint64_t generation() const { return info_.generation; }
    [[nodiscard]] std::uint64_t population() const { return info_.population; }
    /// The population's bits from 2^64 up, which only HashLife reaches.
    [[nodiscard]] std::uint64_t population_high() const { return info_.population_high; }
    /// The whole of a finite grid, else the bounding box.
    [[nodiscard]] Rectangle extent() const { return {info_.x, info_.y, info_.width, info_.height}; }
    /// Writes the states of any rectangle, row by row.
    void cells(const Rectangle& rectangle, std::span<std::uint8_t> states) const;
    /// Writes a file whose name ends in .rle, or in .mc for a macrocell.
    void save(const std::string& path) const;
    /// What becomes of it within `generations`; 0 is 100000.
    [[nodiscard]] Analysis analyze(std::uint64_t generations = 0, const Options& options = {}) const;
    /// Signs that the contents it was parsed from were not whole.
    [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

private:
    friend class Device;
    explicit Pattern(lockstep_pattern* owned);

    std::shared_ptr<lockstep_pattern> handle_;
    lockstep_pattern_info info_{};
    std::vector<std::string> warnings_;
};

/// The algorithm changes no cell.
enum class Algorithm : std::uint32_t { automatic, cells, hashlife };

struct LifeRequest {
    Pattern start;
    std::uint64_t generations = 0;
    Algorithm algorithm = Algorithm::automatic;
    std::uint64_t memory_bytes = 0;  ///< the most for HashLife; 0 is a quarter of the machine's
};

struct LifeResult {
    Report report;
    Pattern end;
};

struct CensusRequest {
    std::uint64_t soups = 0;
    std::string seed{};
    std::uint64_t first = 0;
    std::string rule{}, symmetry{};  ///< by default B3/S23 and C1
};

struct CensusResult {
    Report report;
    std::uint64_t objects = 0;              ///< the sum of the counts
    std::vector<ObjectCount> census;        ///< the commonest first
    std::vector<std::uint64_t> unresolved;  ///< the soups that neither settled nor grew regularly
};

// ---- Monte Carlo ----

enum class Rng : std::uint32_t { philox, xoroshiro };

struct PiRequest {
    std::uint64_t samples = 0;  ///< 0 is 1e9
    std::uint64_t seed = 0;
    Rng rng = Rng::philox;
    std::uint32_t streams = 0;  ///< only for xoroshiro; 0 is 262144
};

struct PiResult {
    Report report;
    double estimate = 0, standard_error = 0;
    std::array<double, 2> interval{};  ///< 95%
    std::uint64_t samples = 0, hits = 0;
};

enum class Method : std::uint32_t { sobol, plain, vegas };

struct IntegrateRequest {
    std::string formula{};
    std::vector<std::string> variables{};     ///< "x=0..1", "z[12]~normal(0,1)"
    std::vector<std::string> correlations{};  ///< "a,b=0.6"
    Method method = Method::sobol;
    Precision precision = Precision::automatic;
    std::uint64_t seed = 0;
    /// The first of these that is met stops the job; with all 0, 2^24 samples do.
    std::uint64_t samples = 0;
    double relative_tolerance = 0, absolute_tolerance = 0, max_seconds = 0;
    std::vector<double> probabilities{};  ///< for which quantiles of the formula's value are wanted
};

struct IntegrateResult {
    Report report;  ///< its warnings say when the error bar cannot be trusted
    double estimate = 0, standard_error = 0;
    std::array<double, 2> interval{};  ///< 95%
    std::uint64_t samples = 0;
    double sd = 0;  ///< of the formula's value
    std::vector<double> quantiles;
};

struct StudyRequest {
    IntegrateRequest integral{};  ///< with a model, its formula is empty
    std::string model{}, model_path{};
    std::vector<std::string> sweeps{};  ///< "K=90,100,110"
    double coverage = 0;
    std::uint32_t digits = 0;
    bool budget = false;
    double budget_tolerance = 0;
    bool keep_samples = false;  ///< which takes memory for each; the C interface hands them over in blocks
};

struct SobolIndex {
    std::string name;
    double first_order = 0, first_order_error = 0, total = 0, total_error = 0;
};

struct StudyOutput {
    std::string name;
    double estimate = 0, standard_error = 0;
    std::array<double, 2> interval{};
    std::uint64_t samples = 0;
    double sd = 0, sd_error = 0;
    std::vector<double> quantiles, correlation;
    std::array<double, 2> coverage_interval{}, shortest_interval{}, coverage_errors{}, shortest_errors{};
    std::vector<SobolIndex> budget;
};

struct StudyRow {
    std::vector<double> constants;
    std::vector<StudyOutput> outputs;
};

struct StudyResult {
    Report report;
    std::vector<StudyRow> rows;
    std::vector<double> samples;  ///< the outputs of one sample after another
};

// ---- Arrays: dense, in C order ----

enum class Type : std::uint32_t {
    automatic,  ///< for a result: the formula's own type
    boolean,
    int8,
    int16,
    int32,
    int64,
    uint8,
    uint16,
    uint32,
    uint64,
    float16,
    float32,
    float64
};

namespace detail {
template <class Element>
constexpr Type type_of();
}

/// A named view of the caller's array, which must outlive it, and so cannot be a temporary. The shape covers the
/// array exactly.
struct Input {
    Input(std::string formula_name, Type element_type, std::span<const std::byte> memory,
          std::vector<std::size_t> sides)
        : name(std::move(formula_name)), type(element_type), bytes(memory), shape(std::move(sides)) {}
    template <std::ranges::range Bytes>
    requires(!std::ranges::borrowed_range<Bytes>) Input(std::string, Type, Bytes&&, std::vector<std::size_t>)
    = delete;
    /// Of a vector, an array or a span of numbers. With no sides it is one number.
    template <std::ranges::borrowed_range Numbers>
    Input(std::string formula_name, Numbers&& numbers, std::vector<std::size_t> sides)
        : Input(std::move(formula_name), detail::type_of<decltype(*std::data(numbers))>(),
                std::as_bytes(std::span(numbers)), std::move(sides)) {}
    /// With one axis.
    template <std::ranges::borrowed_range Numbers>
    Input(std::string formula_name, Numbers&& numbers)
        : Input(std::move(formula_name), numbers, {std::size(numbers)}) {}

    std::string name;
    Type type;
    std::span<const std::byte> bytes;
    std::vector<std::size_t> shape;
};

/// A view of the memory for a result, which is converted to its type. It must not overlap an input.
struct Output {
    Output(Type element_type, std::span<std::byte> memory) : type(element_type), bytes(memory) {}
    /// Of a vector, an array or a span of numbers.
    template <class Numbers, class Element = decltype(*std::data(std::declval<Numbers&>()))>
    Output(Numbers&& numbers) : Output(detail::type_of<Element>(), std::as_writable_bytes(std::span(numbers))) {}

    Type type;
    std::span<std::byte> bytes;
};

struct MapRequest {
    std::string formula{};
    std::vector<Input> inputs{};                 ///< broadcast by NumPy's rules
    Precision precision = Precision::automatic;  ///< of fractions made from integers
    std::string reduce{}, scan{};                ///< "sum", "prod", "min", "max", "mean", or a formula in a and b
    std::optional<std::int32_t> axis{};          ///< by default all elements
    bool associative = false;                    ///< vouches that the formula in a and b is
};

enum class Border : std::uint32_t { fill, constant, wrap, nearest, reflect, mirror };

struct StencilRequest {
    std::string formula{};
    std::vector<Input> inputs{};
    Precision precision = Precision::automatic;
    Border border = Border::fill;
    double value = 0;         ///< for `fill` and `constant`
    std::uint32_t steps = 1;  ///< at least 1; each replaces the first input by its result
};

struct ArrayResult {
    Report report;
};

struct Layout {
    Type type = Type::automatic;
    std::vector<std::size_t> shape;
    std::size_t bytes = 0;
};

/// What a job would write into an output of that type. It computes nothing.
inline Layout map_layout(const MapRequest& request, Type type = Type::automatic);
inline Layout stencil_layout(const StencilRequest& request, Type type = Type::automatic);

// ---- Running jobs ----

/// An open device, which keeps the kernels that it has built. Jobs from several threads take turns on it.
class Device {
public:
    /// "reference", "cpu", "gpu", an index, part of a name, "all" or "0,1"; by default LOCKSTEP_DEVICE, else the best
    /// there is.
    explicit Device(const std::string& spec = {});

    [[nodiscard]] std::string name() const { return lockstep_device_name(handle_.get()); }
    /// From opening it: a platform that failed, or a tuning file that was ignored.
    [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

    Outcome run(const JobRequest& request, const Options& options = {});
    /// Both write width * height pixels, row by row from the top: an escape count, or red, green, blue and 255.
    MandelbrotResult mandelbrot_counts(const MandelbrotRequest& request, std::span<std::uint32_t> counts,
                                       const Options& options = {});
    /// Writes a .png, .exr, .npy, .kfr or .toml. A size of 0 x 0 takes the location's.
    MandelbrotResult mandelbrot_save(const MandelbrotRequest& request, const std::string& path,
                                     const Options& options = {});
    MandelbrotResult mandelbrot_picture(const MandelbrotRequest& request, std::span<std::uint8_t> rgba,
                                        const Options& options = {});
    LifeResult life(const LifeRequest& request, const Options& options = {});
    CensusResult census(const CensusRequest& request, const Options& options = {});
    PiResult pi(const PiRequest& request, const Options& options = {});
    IntegrateResult integrate(const IntegrateRequest& request, const Options& options = {});
    StudyResult study(const StudyRequest& request, const Options& options = {});
    ArrayResult map(const MapRequest& request, Output output, const Options& options = {});
    ArrayResult stencil(const StencilRequest& request, Output output, const Options& options = {});

private:
    std::unique_ptr<lockstep_device, void (*)(lockstep_device*)> handle_{nullptr, lockstep_device_close};
    std::vector<std::string> warnings_;
};

}  // namespace lockstep

#include "lockstep/detail/calls.ipp"
