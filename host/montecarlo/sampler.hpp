#pragma once

#include "montecarlo/distribution.hpp"
#include "montecarlo/model.hpp"
#include "montecarlo/moments.hpp"
#include "montecarlo/sobol.hpp"
#include "runtime/job.hpp"

#include <memory>
#include <span>

namespace lockstep::montecarlo {

inline constexpr std::uint32_t vegas_bins = 128;

/// Where the points of the unit cube come from.
struct PointSource {
    std::uint64_t seed = 0;
    std::optional<ScrambledSobol> sobol;  ///< else Philox
    std::vector<double> edges;     ///< for VEGAS: `vegas_bins` + 1 for each dimension, exact in the model's precision
    std::vector<double> settings;  ///< the settings of the case that the points are drawn for
};

/// Consecutive chunks. Only a single one may be shorter than `stride`.
struct Batch {
    std::uint64_t first_sample = 0;  ///< a multiple of `stride`
    std::uint32_t chunks = 0;
    std::uint32_t length = chunk_length;
    std::uint32_t stride = chunk_length;  ///< the model's `stride`

    bool operator==(const Batch&) const = default;
};

/// What a chunk's values add up to. The sums are of the differences from the first value.
struct ChunkSums {
    double first = 0, sum = 0, squares = 0, minimum = 0, maximum = 0;

    bool operator==(const ChunkSums&) const = default;
};

/// A whole subtree of a replicate's MomentTree. Devices and workers merge their own chunks into these, which leaves
/// little to send.
struct Subtree {
    Moments moments;
    std::uint64_t chunks = 0;

    bool operator==(const Subtree&) const = default;
};

/// The chunks in each of the largest subtrees that make up a batch.
std::vector<std::uint32_t> subtree_sizes(const Batch& batch);
std::vector<Subtree> subtrees_of(const Batch& batch, std::span<const ChunkSums> chunks);

/// What a batch gave for one column of one replicate.
struct BatchResult {
    std::vector<Subtree> subtrees;
    std::vector<ChunkSums> chunks;  ///< on request, or if one is not finite
    std::vector<double> values;     ///< every sample's weighted value, on request

    /// Finds the subtrees from the chunks, and then drops the chunks unless they are wanted.
    void fold(const Batch& batch, bool keep_chunks);

    bool operator==(const BatchResult&) const = default;
    void serialize(auto& archive) { archive(subtrees, chunks, values); }
};

/// What a sampler returns beside the subtrees.
struct Keep {
    bool chunks = false, values = false;
};

/// What one sample takes, roughly and at most.
struct SampleCost {
    std::uint64_t loop_passes, instructions;
    std::uint64_t code;  ///< the instructions that the kernel holds for it, however often they run
};

SampleCost sample_cost(const Model& model);

/// Evaluates a model at batches of points, on a device or serially.
class Sampler {
public:
    virtual ~Sampler() = default;

    /// A chunk is serial, so a batch of fewer than this takes no less time.
    [[nodiscard]] virtual std::uint32_t parallel_chunks() const = 0;
    [[nodiscard]] virtual std::uint32_t max_chunks() const = 0;
    /// Draws the same batch from each replicate. Replicates differ only in their scrambled sequence. Gives the
    /// columns of one replicate after another; only a single column has values.
    virtual std::vector<BatchResult> run(std::span<const PointSource> replicates, const Batch& batch, Keep keep) = 0;
};

/// The first samples of each replicate, drawn in one launch. Their values stay on the device.
struct EarlySamples {
    std::vector<BatchResult> replicates;  ///< with their chunks
    /// The first so many values of every replicate.
    std::function<std::unique_ptr<Values>(std::uint32_t each)> values;
};

/// Draws the early samples. Nothing unless the device is a GPU on which that takes no longer than a few
/// small launches would.
std::optional<EarlySamples> draw_early_samples(const Model& model, runtime::Device& device,
                                               std::span<const PointSource> replicates, std::uint32_t chunks,
                                               bool copy_values);

/// The serial sampler. It obeys the model's time limit only if it `keeps_time`, since one that checks another's samples
/// needs no limit.
std::unique_ptr<Sampler> make_reference_sampler(const Model& model, bool keeps_time = false);
std::unique_ptr<Sampler> make_device_sampler(const Model& model, Method method, runtime::Device& device);

/// The serial definition of a sample's point, and of the VEGAS bin that a coordinate falls in.
std::vector<double> point_at(const Model& model, const PointSource& points, std::uint64_t sample);
std::uint32_t bin_at(const Model& model, const PointSource& points, std::uint64_t sample, std::uint32_t dimension);

}  // namespace lockstep::montecarlo
