#pragma once

#include "mandelbrot/deep/tables.hpp"
#include "mandelbrot/mandelbrot.hpp"
#include "mandelbrot/palette.hpp"

#include <thread>

namespace lockstep::mandelbrot {

template <class Real>
using SharedTables = std::shared_ptr<const deep::Tables<Real>>;
using AnyTables = std::variant<std::monostate, SharedTables<float>, SharedTables<double>>;

/// The reference orbit of a centre, and the tables that were last made from it.
struct KeptOrbit {
    deep::Orbit orbit;
    AnyTables tables;
    std::tuple<std::size_t, int, Precision> made_for;  ///< the length of orbit, and the exponent

    KeptOrbit(const Center& center, long bits) : orbit(center, bits) {}
};

/// A valid fractal with its open choices made.
struct Scene {
    Lattice lattice;
    std::uint32_t limit = 0;
    Precision precision = Precision::single;
    AnyTables tables;  ///< for the deep precisions

    std::shared_ptr<const Palette> palette;  ///< without it, only counts
    bool smooth = false;
    float shading = 0;  ///< the samples in the length by which shading measures distances; 0 for none
    bool counts = true, fractions = false;
    bool count_work = false;  ///< as `Channels::work`

    /// Whether anything needs the z at which a sample escaped.
    [[nodiscard]] bool needs_z() const { return smooth || shading != 0 || fractions; }

    void set_colouring(const Colouring& colouring, std::shared_ptr<const Palette> colours);

    void serialize(auto& archive) {
        archive(lattice, limit, precision, tables, palette, smooth, shading, counts, fractions, count_work);
    }
};

/// Makes the scenes of one job, which share a centre and so a reference orbit.
class SceneMaker {
public:
    /// `deepest` is the lattice that needs the most digits.
    SceneMaker(const Lattice& deepest, OrbitCache& cache);

    /// One that gives counts alone. `precision` is not `automatic`.
    Scene make(Lattice lattice, std::uint32_t limit, Precision precision, const runtime::Progress& progress);

    /// After `make` of a deep scene: extends its orbit towards a higher limit on another thread, for as long as the
    /// result lives. Meanwhile the maker must not be used.
    [[nodiscard]] std::jthread extend_meanwhile(const Scene& scene, std::uint32_t limit);

private:
    long bits_;
    OrbitCache& cache_;
};

/// Computes a scene band by band, and verifies it if the execution asks for that. It leaves the time to the caller.
Result draw(const Scene& scene, const runtime::Execution& execution, runtime::ComputeClock& clock,
            const BandSink& sink);

}  // namespace lockstep::mandelbrot
