#pragma once

#include "mandelbrot/deep/tables.hpp"
#include "mandelbrot/mandelbrot.hpp"
#include "mandelbrot/palette.hpp"

#include <deque>
#include <thread>

namespace lockstep::mandelbrot {

template <class Real>
using SharedTables = std::shared_ptr<const deep::Tables<Real>>;
using AnyTables = std::variant<std::monostate, SharedTables<float>, SharedTables<double>>;

/// The reference orbits of a centre, and the tables that were last made from them.
struct KeptOrbit {
    std::tuple<Formula, Decimal, Decimal, long> key;  ///< the formula, the centre and the bits
    std::deque<deep::Orbit> orbits;
    AnyTables tables;
    std::tuple<std::vector<std::uint32_t>, int, Precision> made_for;  ///< the lengths of the orbits, and the exponent
};

/// How a formula's counts are made continuous. With z far out after n iterations, that is
/// n + 2 + leads[n mod lines] - per_octave * log2 log2 |z|^2.
struct Smoothing {
    float far_norm = 0;
    float per_octave = 0;  ///< the iterations in which log |z| doubles, on average
    std::vector<float> leads;

    static Smoothing of(const Formula& formula);
    void serialize(auto& archive) { archive(far_norm, per_octave, leads); }
};

/// A valid fractal with its open choices made.
struct Scene {
    Lattice lattice;
    std::uint32_t limit = 0;
    Precision precision = Precision::single;
    Formula formula;
    AnyTables tables;                           ///< for the deep precisions
    std::shared_ptr<const SampleImage> stored;  ///< samples that take the place of iterating
    Quantiles quantiles;
    long orbit_bits = 0;  ///< the precision of the reference orbits

    std::shared_ptr<const Palette> palette;  ///< null if only counts are wanted
    Smoothing smoothing;
    bool smooth = false;
    float shading = 0;  ///< the samples in the length by which shading measures distances; 0 for none
    Point light;        ///< the direction of the slopes' light in the picture, times how steep they are
    float slope_strength = 0, nearness = 0;  ///< as in `paint_parameters`
    bool traditional_differences = false;
    Colour inside = 0;
    bool analytic = false;
    bool counts = true, fractions = false, distances = false, keeps_samples = false;
    bool count_work = false;  ///< as `Channels::work`

    static Scene of(const Rendered& rendered);

    [[nodiscard]] bool is_perturbed() const { return tables.index() != 0; }
    /// Whether the scene's samples are iterated in doubles.
    [[nodiscard]] bool has_doubles() const { return needs_doubles(precision) && !stored; }
    /// Whether the scene needs a further column and row of samples.
    [[nodiscard]] bool has_halo() const {
        return keeps_samples || (!analytic && (shading != 0 || slope_strength != 0 || nearness != 0));
    }
    /// Whether anything needs the z at which a sample escaped.
    [[nodiscard]] bool needs_z() const { return smooth || fractions || distances || has_halo(); }
    /// How many derivatives each sample carries; see `Tangents`.
    [[nodiscard]] unsigned tangents() const { return !distances || stored ? 0 : formula.is_conformal() ? 1 : 2; }
    /// The tangents' step in the plane, as a float: 0 in a deep view.
    [[nodiscard]] float unit() const;
    /// A Julia set's c, rounded like a sample's point; else 0.
    [[nodiscard]] Point constant() const;

    /// `light` along the lattice's axes, for how the count falls from one sample to the next.
    [[nodiscard]] Complex<float> light_at(std::uint32_t column) const;

    void set_colouring(const Colouring& colouring, std::shared_ptr<const Palette> colours);
    /// For a picture that is `width` pixels wide, each of which spans `side` of the scene's samples.
    void set_colouring(const Colouring& colouring, std::shared_ptr<const Palette> colours, std::uint32_t width,
                       std::uint32_t side);

    void serialize(auto& archive) {
        archive(lattice, limit, precision, formula, tables, stored, palette, smoothing, smooth, shading, light,
                slope_strength, nearness, traditional_differences, inside, analytic, counts, fractions, distances,
                keeps_samples, count_work);
    }
};

/// Makes the scenes of one job, which share a centre and so a reference orbit.
class SceneMaker {
public:
    /// `deepest` is the lattice that needs the most digits.
    SceneMaker(Formula formula, const Lattice& deepest, OrbitCache& cache);

    /// A scene that gives counts alone. `precision` is not `automatic`.
    Scene make(Lattice lattice, std::uint32_t limit, Precision precision, const runtime::Progress& progress);

    /// After `make` of a deep scene: extends its orbit towards a higher limit on another thread, for as long as the
    /// result lives. Meanwhile the maker must not be used.
    [[nodiscard]] std::jthread extend_meanwhile(const Scene& scene, std::uint32_t limit) const;

private:
    Formula formula_;
    long bits_;
    OrbitCache& cache_;
};

/// Computes a scene band by band, and verifies it if the execution asks for that. It leaves the time to the caller.
Result draw(const Scene& scene, const runtime::Execution& execution, runtime::ComputeClock& clock, const BandSink& sink,
            BandStore* store = nullptr);

}  // namespace lockstep::mandelbrot
