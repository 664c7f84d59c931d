// A ring's EXR is that of a picture, with the attribute lockstepRing. That holds the film as a .kfr, the ring's number
// and the format's version, and in its last line the ring's plan.

#include "mandelbrot/zoom/sample_folder.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "mandelbrot/formats/exr.hpp"
#include "os/system.hpp"

#include <fmt/format.h>

namespace lockstep::mandelbrot::zoom {
namespace {

constexpr int samples_version = 1;

Fractal without_colours(Fractal fractal) {
    fractal.colouring = {.supersample = fractal.colouring.supersample};
    return fractal;
}

}  // namespace

SampleFolder::SampleFolder(std::filesystem::path folder, const Film& film)
    : folder_(std::move(folder)), map_(film), side_(film.last.colouring.supersample),
      film_text_(fmt::format("{}LockstepFrom: {}\r\n", kfr_identity(without_colours(film.last)), film.from.text())),
      plans_(map_.ring_count()) {
    io::make_folder(folder_);
    lock_.emplace(folder_);
    std::error_code absent;
    for (std::uint32_t ring = 0; ring < plans_.size(); ++ring) {
        if (exists(std::filesystem::symlink_status(path(ring), absent))) plans_[ring] = read_plan(ring);
    }
}

std::filesystem::path SampleFolder::path(std::uint32_t ring) const {
    return folder_ / fmt::format("ring-{:05}.exr", ring);
}

std::string SampleFolder::heading(std::uint32_t ring) const {
    return fmt::format("{}LockstepRing: {}, version {}\r\n", film_text_, ring, samples_version);
}

RingPlan SampleFolder::read_plan(std::uint32_t ring) const {
    io::InputFile file(path(ring));
    const std::string bytes = file.read_rest(os::memory_limit()), start = heading(ring);
    const std::string note = at_place(file.name(), [&] { return exr_ring_note(bytes); });
    if (!note.starts_with(start)) {
        throw input_error(
            "{} does not hold this video's samples, which depend on its place, size, limit and first zoom; "
            "give those as before, or name another folder",
            file.name());
    }
    std::vector<std::uint32_t> numbers;
    for (const std::string_view word : io::split(std::string_view(note).substr(start.size()), ' '))
        numbers.push_back(io::to_integer<std::uint32_t>(word).value_or(~0U));
    Quantiles quantiles;
    constexpr std::size_t first_quantile = 6;
    if (numbers.size() != first_quantile + 1 + quantiles.upper.size() || numbers[0] >= precision_names.size() ||
        numbers[1] == 0 || numbers[3] == 0 || numbers[4] > numbers[5] ||
        std::ranges::max(numbers) > Fractal::max_iterations ||
        !std::ranges::is_sorted(std::span(numbers).subspan(first_quantile)))
        throw input_error("{}: its attribute lockstepRing is damaged; remove the file", file.name());
    quantiles.least = numbers[first_quantile];
    std::ranges::copy(std::span(numbers).last(quantiles.upper.size()), quantiles.upper.begin());
    return {static_cast<Precision>(numbers[0]),
            numbers[1],
            numbers[2],
            {{numbers[3], quantiles}, {numbers[4], numbers[5]}}};
}

Rendered SampleFolder::load(std::uint32_t ring) const {
    io::InputFile file(path(ring));
    Rendered rendered = *read_location(file).rendered;
    const Ring shape = map_.ring(ring);
    const Fractal& stored = rendered.fractal;
    if (stored.view.width != shape.columns || stored.view.height != shape.rows || stored.colouring.supersample != side_)
        throw input_error("{} was changed by another program; remove it and run again", file.name());
    return rendered;
}

void SampleFolder::save(std::uint32_t ring, const RingPlan& plan, const Rendered& rendered) const {
    const auto& [preview, range] = plan.still;
    const std::string note = fmt::format("{}{} {} {} {} {} {} {} {}", heading(ring), static_cast<int>(plan.precision),
                                         plan.limit, plan.least, preview.limit, range.least, range.most,
                                         preview.quantiles.least, fmt::join(preview.quantiles.upper, " "));
    io::OutputFile file(path(ring));
    write_exr(file, rendered, note);
    file.commit();
}

}  // namespace lockstep::mandelbrot::zoom
