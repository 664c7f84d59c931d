#include "montecarlo/sampler.hpp"
#include "runtime/philox.hpp"

#include <algorithm>
#include <cmath>

namespace lockstep::montecarlo {
namespace {

std::uint64_t random_bits(const PointSource& points, std::uint64_t sample, std::uint32_t dimension) {
    if (points.sobol) return points.sobol->point(dimension, sample);
    const auto stream = static_cast<runtime::PhiloxStream>(
        static_cast<std::uint32_t>(runtime::PhiloxStream::first_dimensions) + dimension / 2);
    const auto block = runtime::philox_block(sample, stream, points.seed);
    return std::uint64_t{block[dimension % 2 * 2]} << 32 | block[dimension % 2 * 2 + 1];
}

template <class Real>
Real clamp_open(Real u) {
    return std::clamp(u, static_cast<Real>(sizeof(Real) == 8 ? 0x1p-53 : 0x1p-49),
                      1 - std::numeric_limits<Real>::epsilon() / 2);
}

template <class Real>
Real uniform(std::uint64_t bits) {
    if constexpr (sizeof(Real) == 8)
        return (static_cast<double>(bits >> 12) + 0.5) * 0x1p-52;
    else
        return clamp_open(static_cast<float>(bits >> 40) * 0x1p-24F +
                          (static_cast<float>(bits >> 16 & 0xffffff) + 0.5F) * 0x1p-48F);
}

/// Fills `point`, and `weights` with each dimension's factor for the value.
template <class Real>
void draw(const PointSource& points, std::uint64_t sample, std::vector<double>& point, std::vector<Real>& weights) {
    weights.clear();
    for (std::uint32_t dimension = 0; dimension < point.size(); ++dimension) {
        Real u = uniform<Real>(random_bits(points, sample, dimension));
        if (!points.edges.empty()) {
            const Real bin = std::floor(u * vegas_bins);
            const double* const edge = &points.edges[dimension * (vegas_bins + 1) + static_cast<std::size_t>(bin)];
            const Real width = static_cast<Real>(edge[1]) - static_cast<Real>(edge[0]);
            u = clamp_open(static_cast<Real>(edge[0]) + (u * vegas_bins - bin) * width);
            weights.push_back(width * vegas_bins);
        }
        point[dimension] = static_cast<double>(u);
    }
}

template <class Real>
class ReferenceSampler final : public Sampler {
public:
    ReferenceSampler(const Model& model, bool keeps_time)
        : model_(model),
          integrand_(model, model.integrand(),
                     [this, keeps_time] { model_.check_patience(keeps_time ? batch_time_.seconds() : 0); }),
          point_(model.dimensions()) {}

    [[nodiscard]] std::uint32_t parallel_chunks() const override { return 1; }
    [[nodiscard]] std::uint32_t max_chunks() const override { return 1U << 12; }

    std::vector<BatchResult> run(std::span<const PointSource> replicates, const Batch& batch, Keep keep) override {
        std::vector<BatchResult> all;
        batch_time_ = {};
        for (const PointSource& points : replicates) {
            integrand_.set(points.settings);
            std::vector<BatchResult> columns(model_.columns());
            for (std::uint64_t chunk = 0; chunk < batch.chunks; ++chunk) {
                std::vector<std::vector<Real>> values(columns.size());
                for (std::uint32_t i = 0; i < batch.length; ++i)
                    append_sample(points, batch.first_sample + chunk * batch.stride + i, values);
                for (std::size_t i = 0; i < columns.size(); ++i) columns[i].chunks.push_back(sum(values[i]));
                if (keep.values) columns[0].values.insert(columns[0].values.end(), values[0].begin(), values[0].end());
            }
            for (BatchResult& column : columns) {
                column.fold(batch, keep.chunks);
                all.push_back(std::move(column));
            }
        }
        return all;
    }

private:
    void append_sample(const PointSource& points, std::uint64_t sample, std::vector<std::vector<Real>>& columns) {
        draw(points, sample, point_, weights_);
        if (model_.groups() != 0) return append_terms(points.settings, columns);
        auto value = static_cast<Real>(integrand_(point_));
        for (const Real weight : weights_) value *= weight;
        columns[0].push_back(value);
    }

    /// The columns of budget.hpp.
    void append_terms(std::span<const double> settings, std::vector<std::vector<Real>>& columns) {
        const auto standardised = [&](std::span<const double> point) {
            return (static_cast<Real>(integrand_(point)) - static_cast<Real>(settings[0])) *
                   static_cast<Real>(settings[1]);
        };
        const auto point_a = std::span(point_).first(point_.size() / 2),
                   point_b = std::span(point_).last(point_.size() / 2);
        const Real a = standardised(point_a), b = standardised(point_b);
        columns[0].push_back(a);
        columns[1].push_back(b);
        for (std::uint32_t group = 0; group < model_.groups(); ++group) {
            std::vector<double> mixed;
            for (std::uint32_t i = 0; i < point_a.size(); ++i)
                mixed.push_back(model_.inputs().group_of(i) == group ? point_b[i] : point_a[i]);
            const Real change = standardised(mixed) - a;
            columns[2 + 2 * group].push_back(b * change);
            columns[3 + 2 * group].push_back(change * change);
        }
    }

    static ChunkSums sum(const std::vector<Real>& values) {
        const Real first = values.front();
        Real total = 0, squares = 0, minimum = std::numeric_limits<Real>::infinity(), maximum = -minimum;
        for (const Real value : values) {
            total += value - first;
            squares += (value - first) * (value - first);
            minimum = std::min(minimum, value);
            maximum = std::max(maximum, value);
        }
        const auto wide = [](Real value) { return static_cast<double>(value); };
        return {wide(first), wide(total), wide(squares), wide(minimum), wide(maximum)};
    }

    const Model& model_;
    Model::Evaluator integrand_;
    std::vector<double> point_;
    std::vector<Real> weights_;
    runtime::Stopwatch batch_time_;
};

}  // namespace

std::unique_ptr<Sampler> make_reference_sampler(const Model& model, bool keeps_time) {
    if (model.real() == formula::Type::f32) return std::make_unique<ReferenceSampler<float>>(model, keeps_time);
    return std::make_unique<ReferenceSampler<double>>(model, keeps_time);
}

std::vector<double> point_at(const Model& model, const PointSource& points, std::uint64_t sample) {
    std::vector<double> point(model.dimensions());
    std::vector<float> single_weights;
    std::vector<double> double_weights;
    if (model.real() == formula::Type::f32)
        draw(points, sample, point, single_weights);
    else
        draw(points, sample, point, double_weights);
    return point;
}

std::uint32_t bin_at(const Model& model, const PointSource& points, std::uint64_t sample, std::uint32_t dimension) {
    const std::uint64_t bits = random_bits(points, sample, dimension);
    const double u =
        model.real() == formula::Type::f32 ? static_cast<double>(uniform<float>(bits)) : uniform<double>(bits);
    return static_cast<std::uint32_t>(u * vegas_bins);
}

}  // namespace lockstep::montecarlo
