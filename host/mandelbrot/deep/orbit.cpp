#include "mandelbrot/deep/orbit.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "mandelbrot/deep/big_iteration.hpp"
#include "mandelbrot/deep/second_core.hpp"
#include "os/system.hpp"
#include "runtime/arithmetic.hpp"

namespace lockstep::mandelbrot::deep {
namespace {

/// Reaching the orbit's end takes a sample out of the fast loop, so it should not come round too often.
constexpr std::uint32_t min_length = 256;

/// From here on a multiplication takes longer than moving its operands between two cores.
constexpr long least_shared_bits = 2560;

/// The square of the relative error that a compressed orbit may have: well below what a BLA neglects.
constexpr double compression_error = 0x1p-72;

[[noreturn]] void refuse_length(std::string_view limit) {
    throw input_error("the reference orbit is longer than the limit of {}; lower the iteration limit, or centre the "
                      "view on a minibrot",
                      limit);
}

}  // namespace

long bits_for(int exponent) {
    // 21 bits for the samples across the largest picture, and the rest to spare.
    return runtime::round_up(std::max(-exponent, 0) + 64, 64);
}

long bits_for_julia(const Formula& formula, const Orbit::Part& centre, int exponent, long bits) {
    using Number = FloatExp<double>;
    constexpr int pixel_bits = 12, spare_bits = 28;
    Number radius{1, 0, exponent};
    int finest = exponent - pixel_bits;
    long needed = 0;
    for (const Orbit::Entry& entry : centre.entries) {
        // The error has grown as the view has, since that was smallest. It matters once it could hide an escape, which
        // it never can for an orbit that a cycle attracts.
        const int margin = Number{entry.margin, 0, entry.margin_exponent}.normalised().exponent;
        if (radius.exponent - finest - bits + 2 * spare_bits >= margin) needed = spare_bits - finest;
        const unsigned degree = degree_of(formula.line_at(entry.iteration));
        const Number z = length(entry.z), reach = z + radius;
        // Within the view, the pixels next to 0 shrink most of all.
        const int further = is_shorter(radius, z) ? 0 : pixel_bits * static_cast<int>(degree - 1);
        radius = (radius * raised(reach, degree - 1) * Number{1.0 * degree, 0, 0}).normalised();
        finest = std::min(finest, radius.exponent - pixel_bits - further);
        if (radius.exponent >= 0) needed = spare_bits - finest;
        if (radius.exponent >= 0 || radius.re == 0) break;
    }
    return needed <= bits ? bits : runtime::round_up(needed, 64L);
}

Orbit::Entry Orbit::Entry::of(Point z, std::uint32_t iteration) {
    return {FloatExp<double>{z.re, z.im, 0}.normalised(), 4 - z.norm(), 0, iteration};
}

Point Orbit::Entry::plain() const {
    const FloatExp<double> value = z.without_negligible_part().aligned(0, 2 * Tolerances<double>::plain);
    return {value.re, value.im};
}

Orbit::Orbit(const Formula& formula, const Center& center, unsigned number, long bits, std::uint32_t most_whole)
    : formula_(formula), center_(center), number_(number), folds_(formula.folds()), bits_(bits),
      most_whole_(most_whole), is_plain_(formula.is_plain()) {
    restart();
}

Orbit::~Orbit() = default;

void Orbit::restart() {
    z_ = std::make_unique<BigIteration>(bits_, formula_, number_);
    if (!formula_.julia || number_ == formula_.lines.size()) z_->place_at(center_.re, center_.im);
    derivative_ = {};
    jacobian_ = {};
    latest_ = current_entry(0);
    entries_ = std::vector{latest_};
    folded_.assign(folds_, {});
    nearest_nuclei_.clear();
    compressed_c_.reset();
}

Orbit::Entry Orbit::current_entry(std::uint32_t iteration) const {
    Entry entry{.z = z_->z.rounded(), .iteration = iteration};
    const FloatExp<double> plain = entry.z.aligned(0);
    entry.margin = 4 - (plain.re * plain.re + plain.im * plain.im);
    if (std::abs(entry.margin) < 0x1p-8) {
        const FloatExp<double> margin = to_floatexp(z_->margin());
        entry.margin = margin.re;
        entry.margin_exponent = margin.exponent;
    }
    return entry;
}

std::int32_t Orbit::next_nucleus(const Entry& before, const Entry& entry) {
    const FloatExp<double> one{1, 0, 0};
    if (formula_.julia) return std::numeric_limits<std::int32_t>::max();
    if (is_plain_) {
        derivative_ = FloatExp<double>{before.z.re, before.z.im, before.z.exponent + 1} * derivative_ + one;
        return entry.z.exponent - derivative_.exponent + 2;
    }
    const Line& line = formula_.line_at(number_ + before.iteration);
    jacobian_ = linearise(line, before.z, z_->folded()).jacobian * jacobian_ + Matrix::of(one);
    return entry.z.exponent - jacobian_.least_growth().exponent + 2;
}

void Orbit::extend(SecondCore* helper) {
    if (latest_.iteration == most_whole_) compress();
    z_->iterate(helper);
    const Entry entry = current_entry(latest_.iteration + 1);
    const std::int32_t nucleus = next_nucleus(latest_, entry);
    if (entry.iteration >= min_length && (nearest_nuclei_.empty() || nucleus < nearest_nuclei_.back().first))
        nearest_nuclei_.emplace_back(nucleus, entry.iteration);
    latest_ = entry;
    if (compressed_c_) return add_if_waypoint(entry, entries_);
    entries_.push_back(entry);
    std::ranges::copy(z_->folded(), folded_.end() - folds_);
    folded_.resize(folded_.size() + folds_);
}

void Orbit::compress() {
    if (!is_plain_) refuse_length(io::counted(most_whole_, "iteration") + " for this formula");
    compressed_c_ = entries_.at(1).plain();
    std::vector waypoints{entries_.front()};
    for (const Entry& entry : std::span(entries_).subspan(1)) add_if_waypoint(entry, waypoints);
    entries_ = std::move(waypoints);
}

void Orbit::add_if_waypoint(const Entry& entry, std::vector<Entry>& waypoints) {
    in_doubles_ = next_in_doubles(in_doubles_, compressed_c_.value());
    const Point z = entry.plain();
    const double error = Point{in_doubles_.re - z.re, in_doubles_.im - z.im}.norm();
    if (entry.iteration % waypoint_spacing != 1 && error < compression_error * z.norm() && z.norm() < 4 - 0x1p-8)
        return;
    if (waypoints.size() == max_waypoints) refuse_length(io::counted(max_waypoints, "waypoint") + " when compressed");
    waypoints.push_back(entry);
    in_doubles_ = z;
}

std::optional<std::uint32_t> Orbit::end_for(int exponent, std::uint32_t limit) const {
    if (!nearest_nuclei_.empty() && nearest_nuclei_.back().first <= exponent) {
        const auto is_near = [&](const auto& record) { return record.first <= exponent; };
        return std::min(limit, std::ranges::find_if(nearest_nuclei_, is_near)->second);
    }
    // Going on to |z| >= 4 serves the samples that stay within 2 where the centre only just leaves.
    if (latest_.iteration >= limit || (latest_.iteration > 0 && latest_.z.exponent >= 2))
        return std::min(limit, latest_.iteration);
    return std::nullopt;
}

Orbit::Part Orbit::part_for(int exponent, std::uint32_t limit, const runtime::Progress& progress) {
    // A short part is whole, whatever was asked for before.
    if (compressed_c_ && end_for(exponent, limit).value_or(limit) <= most_whole_) restart();
    const auto report_every = static_cast<std::uint32_t>(std::max(1L, (1L << 18) / bits_));
    std::unique_ptr<SecondCore> helper;
    std::optional<std::uint32_t> last;
    while (!(last = end_for(exponent, limit))) {
        if (!helper && bits_ >= least_shared_bits && latest_.iteration >= min_length && os::usable_cores() > 1)
            helper = std::make_unique<SecondCore>();
        try {
            extend(helper.get());
        } catch (const InputError&) {
            restart();  // the iteration has gone one step further than the entries
            throw;
        }
        if (latest_.iteration % report_every == 0) progress.report(static_cast<double>(latest_.iteration) / limit);
    }
    const auto end = std::ranges::upper_bound(entries_, *last, {}, &Entry::iteration);
    return {{entries_.begin(), end}, std::span(folded_).first(folds_ * (*last + std::size_t{1})), *last, compressed_c_};
}

}  // namespace lockstep::mandelbrot::deep
