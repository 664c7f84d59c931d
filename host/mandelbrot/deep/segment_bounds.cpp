#include "mandelbrot/deep/segment_bounds.hpp"

namespace lockstep::mandelbrot::deep {
namespace {

/// A number for `apply_line`: bounds that hold on a whole disc around the reference's Z.
template <class Fold>
struct Lipschitz {
    double size = 0;    ///< of the value
    double slope = 1;   ///< how much a difference is stretched
    double radius = 0;  ///< of the disc, which shrinks to keep clear of each fold
    const Fold* next_fold = nullptr;

    void square() { multiply(Lipschitz(*this)); }
    void multiply(const Lipschitz& other) {
        slope = slope * other.size + size * other.slope;
        size *= other.size;
    }
    void rotate(float cos, float sin) { multiply({static_cast<double>(std::sqrt(cos * cos + sin * sin)), 0}); }
    void fold(Axis /*axis*/) { radius = std::min(radius, std::abs(static_cast<double>(next_fold++->plain)) / slope); }
    void negate(Axis /*axis*/) {}
};

template <class Real>
class SegmentBounds {
public:
    using Table = Tables<Real>;

    SegmentBounds(const Formula& formula, const Table& tables, int exponent)
        : formula_(formula), tables_(tables), degree_(formula.degree()), folds_(formula.folds()),
          dc_(formula.julia ? 0 : std::ldexp(2.0, exponent)),
          least_size_(degree_ > 2 ? 2 * std::sqrt(std::ldexp(1.0, Limits::least_norm(degree_))) : least_plain) {}

    /// For the segment from iteration `first` of an orbit on.
    [[nodiscard]] typename Table::Segment of(std::uint32_t orbit, std::uint32_t first) const {
        // So far |dz| is at most `growth` times its start plus `drift`, or `recovery` if it was ever too small.
        double growth = 1, drift = 0, recovery = 0, most = 1;
        for (std::uint32_t n = first; n < first + Table::segment_length; ++n) {
            const std::size_t place = std::size_t{orbit} * tables_.stride() + n;
            const typename Table::Plain& z = tables_.plain[place];
            const double size = std::sqrt(Point{static_cast<double>(z.re), static_cast<double>(z.im)}.norm());
            if (size < least_size_ || (n != first && z.min_norm != power_of_two<Real>(2 * Limits::plain))) return {};
            const double radius = std::min(size / (4 * degree_), 2 - size - 0x1p-16);
            Lipschitz<typename Table::Fold> bounds{size + radius, 1, radius, tables_.folds.data() + place * folds_},
                stored;
            apply_line(formula_.line_at(orbit + n), bounds, stored);
            most = std::min(most, (bounds.radius / slack - drift) / growth);
            if (!(most > least_plain)) return {};
            growth *= bounds.slope;
            drift = bounds.slope * drift + dc_;
            recovery = bounds.slope * std::max(recovery, least_plain) + dc_;
        }
        const double least = slack * std::max(recovery, least_plain);
        if (!(least < most)) return {};
        return {static_cast<Real>(least * least), static_cast<Real>(most * most)};
    }

private:
    using Limits = Tolerances<Real>;

    static constexpr double slack = 1.125;  ///< far more than a segment's roundings
    static inline const double least_plain = std::ldexp(1.0, Limits::plain);

    const Formula& formula_;
    const Table& tables_;
    unsigned degree_;
    std::size_t folds_;
    double dc_, least_size_;
};

}  // namespace

template <class Real>
std::vector<typename Tables<Real>::Segment> segment_bounds(const Formula& formula, const Tables<Real>& tables,
                                                           int exponent) {
    if (tables.is_compressed()) return {};
    constexpr std::uint32_t length = Tables<Real>::segment_length;
    const SegmentBounds<Real> bounds(formula, tables, exponent);
    std::vector<typename Tables<Real>::Segment> segments(tables.plain.size() / length + 1);
    for (std::uint32_t orbit = 0; orbit < tables.lasts.size(); ++orbit) {
        const std::uint32_t start = orbit * tables.stride();
        for (std::uint32_t n = 1; start + n + length <= tables.lasts[orbit]; n += length)
            segments[(start + n) / length] = bounds.of(orbit, n);
    }
    return segments;
}

template std::vector<Tables<float>::Segment> segment_bounds(const Formula&, const Tables<float>&, int);
template std::vector<Tables<double>::Segment> segment_bounds(const Formula&, const Tables<double>&, int);

}  // namespace lockstep::mandelbrot::deep
