#pragma once

#include "mandelbrot/renderer.hpp"
#include "runtime/scheduler/worker.hpp"

#include <filesystem>
#include <map>

namespace lockstep::mandelbrot {

/// Keeps a picture's slow bands in a folder, so that the same job can go on from them after an interruption. A band is
/// a file, which names the job and the format's version; any other job leaves it alone.
class BandStore {
public:
    struct Saved {
        std::uint32_t rows = 0;
        std::shared_ptr<const Rows> contents;
    };

    /// The folder is made for the first band. `on_saving` is called after each band.
    BandStore(std::filesystem::path folder, std::function<void()> on_saving)
        : folder_(std::move(folder)), on_saving_(std::move(on_saving)) {}

    void open(const Fractal& fractal, const Scene& scene);

    /// The band that starts at a row.
    [[nodiscard]] std::optional<Saved> load(std::uint32_t row) const;
    /// The first later row at which a saved band may start.
    [[nodiscard]] std::optional<std::uint32_t> next_after(std::uint32_t row) const;
    /// Saves a band if computing it took much longer than saving it will.
    void offer(runtime::Range rows, const Rows& contents, double seconds);

    /// Removes this job's bands, for when the picture is safe.
    void remove() const;

private:
    std::filesystem::path folder_;
    std::function<void()> on_saving_;
    std::string heading_;
    std::uint32_t height_ = 0;
    std::map<std::uint32_t, std::filesystem::path> earlier_;  ///< an earlier run's bands, by their first rows
    std::vector<std::filesystem::path> own_;                  ///< the files of both runs' bands
    double seconds_ = 0;
};

}  // namespace lockstep::mandelbrot
