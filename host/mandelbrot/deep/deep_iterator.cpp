#include "mandelbrot/formula_defines.hpp"
#include "mandelbrot/kernel_parameters.hpp"
#include "mandelbrot/renderer.hpp"
#include "mandelbrot/samples.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/launch_loop.hpp"
#include "runtime/quirks.hpp"

namespace lockstep::mandelbrot {
namespace {

using runtime::Buffer;
using runtime::Device;
using runtime::Shape;
using runtime::Tunable;

/// Vectors interleaved on a CPU, or the size of a GPU's work-group.
Tunable tunable(Shape shape) {
    return shape == Shape::cpu ? Tunable{"deep.ways", 2, {1, 2, 3}} : Tunable{"deep.group", 64, {32, 64, 128, 256}};
}

template <class Real>
class DeepIterator final : public Iterator {
public:
    using Tables = deep::Tables<Real>;

    DeepIterator(const Scene& scene, const std::shared_ptr<const Tables>& tables, Samples& samples, Device& device)
        : scene_(scene), tables_(*tables), samples_(samples), device_(device),
          lanes_(runtime::compiles_vectors_slowly(device.info()) || tables->is_compressed() ||
                         is_emulated(scene, device)
                     ? 1
                     : device.lanes(sizeof(Real))),
          longest_strip_(lanes_ == 1                                      ? 1
                         : device.info().type == runtime::DeviceType::cpu ? 512
                                                                          : 32),
          perturb_(build()), plain_(device.constant(tables, tables->plain)),
          exact_(device.constant(tables, tables->exact)), folds_(device.constant(tables, tables->folds)),
          blas_(device.constant(tables, tables->blas)),
          second_columns_(device.constant(tables, tables->second_columns)),
          segments_(device.constant(tables, tables->segments)), lasts_(device.constant(tables, tables->lasts)),
          waypoints_(device.constant(tables, tables->waypoints)),
          first_waypoints_(device.constant(tables, tables->first_waypoints)),
          max_exponents_(device.constant(tables, tables->max_exponents)),
          exponents_(device.buffer<std::int32_t>(samples.capacity * (1 + scene.tangents()))),
          positions_(device.buffer<std::int32_t>(samples.capacity)),
          skipped_(device.buffer<std::int32_t>(scene.count_work ? samples.capacity : 0)),
          offsets_(scene, device, Coordinates::Kind::offsets, samples.band),
          pending_(device.buffer<std::uint32_t>(samples.capacity)),
          unfinished_(device.buffer<std::uint32_t>(samples.capacity)), lengths_(device.buffer<std::uint32_t>(3)) {}

    void iterate(const runtime::Progress& progress) override {
        offsets_.select(samples_.band);
        lengths_.clear();
        const std::uint32_t count = samples_.band.width * samples_.band.height;
        const unsigned group = device_.shape() == Shape::gpu ? device_.value_of(tunable(Shape::gpu)) : 1;
        kernels::perturb_parameters parameters{.samples = count,
                                               .width = samples_.band.width,
                                               .separable = offsets_.separable,
                                               .exponent = scene_.lattice.exponent(),
                                               .unit_exponent = scene_.lattice.steps().exponent,
                                               .last = static_cast<int>(tables_.last(0)),
                                               .top_level = static_cast<int>(tables_.top_level),
                                               .limit = static_cast<int>(scene_.limit)};
        std::uint32_t left = count;  // at most
        const auto launch = [&](std::uint64_t budget) -> runtime::LaunchLoop::Launched {
            parameters.strip = strip_for(left);
            parameters.budget = static_cast<int>(budget);
            perturb_({{runtime::divide_up(left, parameters.strip)}, {group}}, samples_.counts, samples_.z_re,
                     samples_.z_im, samples_.tangents, exponents_, positions_, skipped_, lengths_, pending_,
                     unfinished_, offsets_.re, offsets_.im, plain_, exact_, folds_, blas_, second_columns_, segments_,
                     max_exponents_, lasts_, waypoints_, first_waypoints_, parameters);
            std::swap(pending_, unfinished_);
            return {budget, lengths_.download(1, ++parameters.launch % 3)};
        };
        const auto report = [&](std::uint32_t unfinished) {
            left = unfinished;
            progress.report(1 - static_cast<double>(left) / count);
        };
        // Steps follow one another, so a few samples on a large device take as long as many. A step may hold a loop
        // over the levels of BLAs. With one lane, a finished sample's stays idle until the next launch, so those grow
        // slowly.
        const std::uint64_t safe_steps =
            (std::uint64_t{1} << 22) * device_.info().compute_units / cost_on(device_, scene_);
        runtime::Pacer pacer(
            std::min<std::uint64_t>(safe_steps / runtime::divide_up(count, strip_for(count)), 1U << 14),
            runtime::max_loop_passes(device_.info()) / 32);
        if (lanes_ == 1) pacer.limit_growth(4);
        runtime::LaunchLoop{launch, report}.run(device_, pacer);
    }

private:
    /// A long strip keeps the lanes full, and short ones keep the cores busy.
    [[nodiscard]] std::uint32_t strip_for(std::uint32_t samples) const {
        return std::clamp(samples / 4 / device_.info().compute_units, std::min(16U, longest_strip_), longest_strip_);
    }

    [[nodiscard]] runtime::Kernel build() const {
        using Limits = deep::Tolerances<Real>;
        const unsigned degree = scene_.formula.degree();
        return device_.kernel("mandelbrot/perturb.cl", "perturb",
                              with_formula(scene_, device_,
                                           {{"DOUBLE", Limits::doubles},
                                            {"LANES", lanes_},
                                            {"WAYS", lanes_ == 1 ? 1 : device_.value_of(tunable(Shape::cpu))},
                                            {"STRIP", longest_strip_},
                                            {"SEGMENT", Tables::segment_length},
                                            {"PLAIN", Limits::plain},
                                            {"NEGLIGIBLE", Limits::negligible},
                                            {"FLUSH", Limits::flush},
                                            {"REBASE", Limits::rebase(scene_.formula.degree())},
                                            {"MAX_TANGENT", Limits::max_tangent},
                                            {"LEAST_NORM", degree > 2 ? Limits::least_norm(degree) : 0},
                                            {"ORBITS", tables_.lasts.size()},
                                            {"FOLDS", scene_.formula.folds()},
                                            {"MATRICES", !scene_.formula.is_conformal()},
                                            {"BLOCK_LENGTH", tables_.block_length()},
                                            {"COMPRESSED", tables_.is_compressed()},
                                            {"WORK", scene_.count_work}}),
                              runtime::Reals::without_float_denormals);
    }

    const Scene& scene_;
    const Tables& tables_;
    Samples& samples_;
    Device& device_;
    std::uint32_t lanes_, longest_strip_;
    runtime::Kernel perturb_;
    Buffer<typename Tables::Plain> plain_;
    Buffer<typename Tables::Exact> exact_;
    Buffer<typename Tables::Fold> folds_;
    Buffer<typename Tables::Bla> blas_, second_columns_;
    Buffer<typename Tables::Segment> segments_;
    Buffer<std::uint32_t> lasts_, waypoints_, first_waypoints_;
    Buffer<std::int32_t> max_exponents_, exponents_, positions_, skipped_;
    Coordinates offsets_;
    Buffer<std::uint32_t> pending_, unfinished_, lengths_;
};

}  // namespace

std::unique_ptr<Iterator> make_deep_iterator(const Scene& scene, Samples& samples, Device& device) {
    if (const auto* tables = std::get_if<SharedTables<double>>(&scene.tables))
        return std::make_unique<DeepIterator<double>>(scene, *tables, samples, device);
    return std::make_unique<DeepIterator<float>>(scene, std::get<SharedTables<float>>(scene.tables), samples, device);
}

std::vector<Tunable> deep_tunables(const Device& device) {
    return {tunable(device.shape())};
}

}  // namespace lockstep::mandelbrot
