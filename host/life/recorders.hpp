#pragma once

#include "life/life.hpp"
#include "life/picture.hpp"

#include <memory>

namespace lockstep::life {

/// Writes a film from the generations that it is shown.
class Recorder {
public:
    virtual ~Recorder() = default;

    virtual void add(Universe& universe) = 0;
    virtual void finish() = 0;
};

/// A callback that writes CSV with the columns generation and population.
PopulationObservers::See record_population(io::OutputFile& file);

enum class FilmFormat { gif, y4m, mp4 };

std::unique_ptr<Recorder> record_film(io::OutputFile& file, FilmFormat format, const Camera& camera, double fps);

}  // namespace lockstep::life
