#include "mandelbrot/deep/tables.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "mandelbrot/deep/segment_bounds.hpp"
#include "runtime/arithmetic.hpp"

namespace lockstep::mandelbrot::deep {
namespace {

using Number = FloatExp<double>;

constexpr std::int32_t never = std::numeric_limits<std::int32_t>::min();
/// A shorter BLA saves less than it costs to leave the plain loop for it.
constexpr std::uint32_t min_norm_iterations = 64;
/// Of several orbits. A place plus an iteration limit then fits an int.
constexpr std::uint64_t max_places = std::uint64_t{1} << 27;

/// A BLA in full precision, of complex factors or of matrices. It is valid while |dz| is below `radius`, which is real
/// and not negative.
template <class Map>
struct PreciseBla {
    Map a, b;
    Number radius;
};

using deep::length;

Number length(const Matrix& map) {
    return map.norm();
}

/// `first` and then `second`, for |dc| up to 2^exponent.
template <class Map>
PreciseBla<Map> merged(const PreciseBla<Map>& first, const PreciseBla<Map>& second, int exponent) {
    if (first.radius.re == 0) return {};
    const Number room = second.radius + Number{-1, 0, exponent} * length(first.b), growth = length(first.a);
    if (room.re <= 0) return {};
    const Number radius =
        growth.re == 0 ? first.radius : Number{room.re / growth.re, 0, room.exponent - growth.exponent}.normalised();
    return {(second.a * first.a).normalised(), second.a * first.b + second.b, smaller(first.radius, radius)};
}

/// For one orbit, whose entries it reads in order.
template <class Real, class Map>
class BlaBuilder {
public:
    using Table = Tables<Real>;

    BlaBuilder(Table& tables, const Formula& formula, const Orbit::Part& orbit, std::uint32_t number, int exponent,
               const runtime::Progress& progress)
        : tables_(tables), formula_(formula), orbit_(orbit), number_(number), folds_(formula.folds()),
          first_block_(number << tables.top_level), exponent_(formula.julia ? zero_exponent : exponent),
          progress_(progress) {}

    /// Stores the BLA of a level at a block of the orbit, and all that lie within it.
    PreciseBla<Map> build(std::uint32_t block, std::uint32_t level) {
        PreciseBla<Map> bla = level == 0 ? step(start_of(block)) : build(block, level - 1);
        if (level == 0) {
            for (std::uint32_t n = start_of(block) + 1; n < std::min(start_of(block + 1), orbit_.last); ++n)
                bla = merged(bla, step(n), exponent_);
        } else if (const std::uint32_t half = block + (1U << (level - 1)); start_of(half) < orbit_.last) {
            bla = merged(bla, build(half, level - 1), exponent_);
        }
        if (tables_.block_length() << level == 1U << 16) progress_.report(1);
        if (bla.radius.re != 0) store(bla, first_block_ + block, level);
        return bla;
    }

private:
    [[nodiscard]] std::uint32_t start_of(std::uint32_t block) const { return 1 + block * tables_.block_length(); }

    /// Each block starts at a waypoint, and each other call is for the iteration after the last.
    Orbit::Entry entry_at(std::uint32_t n) {
        if (!orbit_.c) return orbit_.entries[n];
        if (waypoint_ + 1 < orbit_.entries.size() && orbit_.entries[waypoint_ + 1].iteration == n) {
            z_ = orbit_.entries[++waypoint_].plain();
            return orbit_.entries[waypoint_];
        }
        z_ = next_in_doubles(z_, *orbit_.c);
        return Orbit::Entry::of(z_, n);
    }

    /// Within its radius a sample does not escape either, so a BLA passes over no escape.
    PreciseBla<Map> step(std::uint32_t n) {
        const Orbit::Entry entry = entry_at(n);
        const Number one{1, 0, 0}, z = entry.z;
        const Number inside = Number{std::max(entry.margin, 0.0), 0, entry.margin_exponent - 3}.normalised();
        if constexpr (std::is_same_v<Map, Number>) {
            const Number linear = length(Number{z.re, z.im, z.exponent + Tolerances<Real>::linear});
            return {{z.re, z.im, z.exponent + 1}, one, smaller(linear, inside)};
        } else {
            // What is neglected grows with the degree less one.
            const Line& line = formula_.line_at(number_ + n);
            const int tolerance = Tolerances<Real>::linear - static_cast<int>(std::bit_width(degree_of(line) - 2));
            const Number linear = length(Number{z.re, z.im, z.exponent + tolerance});
            const auto [jacobian, unfolded] = linearise(line, z, orbit_.folded.subspan(n * folds_, folds_));
            return {jacobian, Matrix::of(one), smaller(smaller(linear, inside), unfolded)};
        }
    }

    static typename Table::Bla rounded(const Number& a, const Number& b) {
        const FloatExp<Real> x = a.without_negligible_part<Real>(), y = b.without_negligible_part<Real>();
        return {x.re, x.im, y.re, y.im, a.exponent, b.exponent};
    }

    void store(const PreciseBla<Map>& bla, std::uint32_t block, std::uint32_t level) {
        // A normalised dz is shorter than 2^(exponent + 2).
        const std::int32_t max_exponent = bla.radius.exponent - 2;
        const std::uint32_t index = Table::bla_index(block, level);
        tables_.max_exponents[index] = max_exponent;
        if constexpr (std::is_same_v<Map, Number>) {
            tables_.blas[index] = rounded(bla.a, bla.b);
        } else {
            const auto column = [](const Matrix& m, int i) { return Number{m.terms[i], m.terms[i + 2], m.exponent}; };
            tables_.blas[index] = rounded(column(bla.a, 0), column(bla.b, 0));
            if (!tables_.second_columns.empty())
                tables_.second_columns[index] = rounded(column(bla.a, 1), column(bla.b, 1));
        }
        const std::uint32_t iterations = tables_.block_length() << level;
        if (iterations == std::max(min_norm_iterations, tables_.block_length()) &&
            max_exponent > Tolerances<Real>::plain) {
            Real& min_norm = tables_.plain[orbit_.c ? tables_.first_waypoints[block + 1] : start_of(block)].min_norm;
            min_norm = std::max(min_norm, power_of_two<Real>(2 * (max_exponent + 1)));
        }
    }

    Table& tables_;
    const Formula& formula_;
    const Orbit::Part& orbit_;
    std::uint32_t number_;
    std::size_t folds_;
    std::uint32_t first_block_;
    int exponent_;
    const runtime::Progress& progress_;
    std::size_t waypoint_ = 0;
    Point z_;
};

template <class Real>
typename Tables<Real>::Exact exact_of(const Orbit::Entry& entry) {
    const FloatExp<Real> z = entry.z.without_negligible_part<Real>();
    const Number margin = Number{entry.margin, 0, entry.margin_exponent}.normalised();
    return {z.re, z.im, static_cast<Real>(margin.re), z.exponent, margin.exponent};
}

}  // namespace

template <class Real>
void Tables<Real>::add_entries(const Orbit::Part& orbit, std::size_t folds_a_place) {
    using Limits = Tolerances<Real>;
    const std::size_t first = lasts.size() * stride();
    plain.resize(first);
    exact.resize(first);
    folds.resize(first * folds_a_place);
    for (const Orbit::Entry& entry : orbit.entries) {
        const Exact z = exact.emplace_back(exact_of<Real>(entry));
        const FloatExp<Real> value = FloatExp<Real>{z.re, z.im, z.exponent}.aligned(0, 2 * Limits::plain);
        const bool is_closed = z.margin_exponent < Limits::near_bailout || entry.iteration == orbit.last;
        plain.push_back({value.re, value.im,
                         is_closed ? std::numeric_limits<Real>::infinity() : power_of_two<Real>(2 * Limits::plain), 0});
    }
    for (const Number& operand : orbit.folded) {
        const FloatExp<Real> x = operand.normalised().template without_negligible_part<Real>();
        folds.push_back({x.aligned(0, 2 * Limits::plain).re, x.re, x.exponent, 0});
    }
    lasts.push_back(static_cast<std::uint32_t>(first + orbit.last));
}

template <class Real>
Tables<Real>::Tables(const Formula& formula, std::span<const Orbit::Part> orbits, int exponent,
                     const runtime::Progress& progress) {
    if (orbits.front().c) {
        if (!Tolerances<Real>::doubles) {
            throw input_error("the reference orbit is longer than deep-single's limit of {} iterations; use deep "
                              "precision, lower the iteration limit, or centre the view on a minibrot",
                              io::with_commas(Orbit::max_whole_length));
        }
        for (const Orbit::Entry& entry : orbits.front().entries) {
            if (entry.iteration == 0 || entry.iteration % Orbit::waypoint_spacing == 1)
                first_waypoints.push_back(static_cast<std::uint32_t>(waypoints.size()));
            waypoints.push_back(entry.iteration);
        }
        waypoints.push_back(std::numeric_limits<std::int32_t>::max());
    }
    const std::uint32_t longest = std::ranges::max(orbits, {}, &Orbit::Part::last).last;
    // Several orbits need room for their first and last entries too, and start on a segment of the kernel's sweep.
    const std::uint32_t blocks =
        runtime::divide_up(orbits.size() == 1 ? longest - 1 : std::max(longest + 1, segment_length), block_length());
    top_level = blocks > 1 ? static_cast<std::uint32_t>(std::bit_width(blocks - 1)) : 0;
    if (orbits.size() > 1 && orbits.size() * stride() > max_places) {
        throw input_error("the formula's {} reference orbits are too long together; lower the iteration limit",
                          orbits.size());
    }
    plain.reserve((orbits.size() - 1) * stride() + orbits.back().entries.size());
    exact.reserve(plain.capacity());
    for (const Orbit::Part& orbit : orbits) add_entries(orbit, formula.folds());

    blas.resize(orbits.size() * (std::size_t{2} << top_level));
    second_columns.resize(formula.is_conformal() ? 0 : blas.size());
    max_exponents.resize(blas.size(), never);
    for (std::uint32_t i = 0; i < orbits.size(); ++i) {
        if (orbits[i].last == 1) continue;
        if (formula.lines == Formula().lines)
            BlaBuilder<Real, Number>(*this, formula, orbits[i], i, exponent, progress).build(0, top_level);
        else
            BlaBuilder<Real, Matrix>(*this, formula, orbits[i], i, exponent, progress).build(0, top_level);
    }
    segments = segment_bounds(formula, *this, exponent);
}

template <class Real>
std::optional<std::uint32_t> Tables<Real>::Cursor::seek(std::uint32_t place) {
    if (!tables_.is_compressed()) return place;
    const auto z_at = [&](std::uint32_t index) {
        return Point{static_cast<double>(tables_.plain[index].re), static_cast<double>(tables_.plain[index].im)};
    };
    if (place != place_ && place != place_ + 1) {
        waypoint_ = tables_.first_waypoints[runtime::divide_up(place, Orbit::waypoint_spacing)];
        place_ = tables_.waypoints[waypoint_];
        z_ = z_at(waypoint_);
    }
    while (place_ < place)
        z_ = ++place_ == tables_.waypoints[waypoint_ + 1] ? z_at(++waypoint_) : next_in_doubles(z_, z_at(1));
    return tables_.waypoints[waypoint_] == place ? std::optional(waypoint_) : std::nullopt;
}

template <class Real>
auto Tables<Real>::Cursor::plain(std::uint32_t place) -> Plain {
    if (!tables_.is_compressed()) return tables_.plain[place];  // the usual case, without a call
    if (const auto index = seek(place)) return tables_.plain[*index];
    const Real min_norm = place == tables_.last(place) ? std::numeric_limits<Real>::infinity()
                                                       : power_of_two<Real>(2 * Tolerances<Real>::plain);
    return {static_cast<Real>(z_.re), static_cast<Real>(z_.im), min_norm, 0};
}

template <class Real>
auto Tables<Real>::Cursor::exact(std::uint32_t place) -> Exact {
    if (const auto index = seek(place)) return tables_.exact[*index];
    const Number z = Number{z_.re, z_.im, 0}.normalised();
    return {static_cast<Real>(z.re), static_cast<Real>(z.im), static_cast<Real>(4 - z_.norm()), z.exponent, 0};
}

template struct Tables<float>;
template struct Tables<double>;

}  // namespace lockstep::mandelbrot::deep
