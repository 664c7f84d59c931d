#include "mandelbrot/zoom/zoom.hpp"
#include "io/error.hpp"
#include "io/text.hpp"
#include "io/video_writer.hpp"
#include "jobs/figures.hpp"
#include "jobs/mandelbrot_options.hpp"
#include "jobs/session.hpp"
#include "mandelbrot/mandelbrot.hpp"
#include "mandelbrot/zoom/frame_folder.hpp"
#include "mandelbrot/zoom/ring_store.hpp"

#include <cmath>
#include <list>

namespace lockstep::jobs {
namespace {

using namespace mandelbrot::zoom;

constexpr double smooth_frames_a_doubling = 4;

bool is_folder(const std::string& path) {
    std::error_code ignored;
    return path.ends_with('/') || std::filesystem::is_directory(path, ignored);
}

/// Gives each frame to the videos and the folders.
class Destinations final : public FrameSink {
public:
    Destinations(Outputs& videos, const std::vector<std::string>& folders, const Film& film, double fps) {
        using Format = io::VideoWriter::Format;
        const mandelbrot::View& view = film.last.view;
        for (auto& [format, file] : videos) {
            if (format == "y4m") file.require_space(sizeof(io::Rgb) * view.width * view.height * film.frames);
            videos_.emplace_back(file, format == "mp4" ? Format::mp4 : Format::y4m, view.width, view.height, fps);
        }
        for (const std::string& path : folders) folders_.emplace_back(path, film);
    }

    bool wants(std::uint32_t index) override {
        return !videos_.empty() || std::ranges::any_of(folders_, [&](auto& folder) { return folder.wants(index); });
    }

    void write(std::uint32_t index, std::span<const io::Rgb> pixels) override {
        for (io::VideoWriter& video : videos_) video.write_frame(pixels);
        for (FrameFolder& folder : folders_) folder.write(index, pixels);
    }

    void finish() {
        for (io::VideoWriter& video : videos_) video.finish();
    }

private:
    std::list<io::VideoWriter> videos_;
    std::list<FrameFolder> folders_;
};

Film read_film(const Arguments& arguments, const mandelbrot::Fractal& last, double fps) {
    Film film{last, mandelbrot::Decimal::read(arguments.text("from").value_or("1"), format_message("[:from:]"))};
    const mandelbrot::Colouring& colouring = last.colouring;
    film.ends_on_still = arguments.has("LOCATION") || colouring.slope.strength != 0 || colouring.analytic ||
                         colouring.transfer != mandelbrot::Transfer::count;
    film.validate();
    const double seconds = arguments.real("seconds").value_or(std::max({film.octaves(), 1.0, 2 / fps}));
    if (!(seconds > 0)) arguments.reject("seconds", "a positive number");
    film.frames = static_cast<std::uint32_t>(std::min(std::round(seconds * fps), Film::max_frames + 1.0));
    film.validate();
    return film;
}

Exit run_zoom(const Arguments& arguments) {
    if (!arguments.has("LOCATION") && !arguments.has("center") && !arguments.has("region"))
        throw input_error("say where to zoom: name a location file, or give [:center:] and [:zoom:]");
    const mandelbrot::Location location = read_location(arguments);
    location.require_place();
    const mandelbrot::Fractal& last = location.fractal;
    const double fps = arguments.real("fps").value_or(30);
    if (!(fps >= 0.01 && fps <= 1000)) arguments.reject("fps", "a number from 0.01 to 1000");
    const Film film = read_film(arguments, last, fps);

    std::vector<std::string> paths(arguments.all("output").begin(), arguments.all("output").end()), files, folders;
    if (paths.empty()) paths.emplace_back("zoom.mp4");
    check_distinct(paths);
    std::ranges::partition_copy(paths, std::back_inserter(folders), std::back_inserter(files), is_folder);
    const std::filesystem::path parts = files.empty() ? std::filesystem::path(folders.front()) / "parts"
                                                      : std::filesystem::path(files.front() + ".parts");
    for (const std::string& file : files) {
        if (io::lower_case(file).ends_with(".exr"))
            throw input_error("a video's samples are many EXR files; name a folder for them with [:samples:]");
        if (!std::filesystem::path(file).has_extension())
            throw input_error(
                "cannot tell what to write to '{}'; end its name in .mp4 or .y4m, or in / for a folder of frames",
                file);
    }
    require_memory(film, arguments.has("samples"));
    Outputs outputs(files, {"mp4", "y4m"}, &arguments.front_end);
    outputs.lock();
    Session session(arguments, needs_of(last, {.colours = true}));
    std::optional<SampleFolder> samples;
    if (const auto folder = arguments.text("samples")) samples.emplace(*folder, film);
    Destinations destinations(outputs, folders, film, fps);
    for (const std::string& warning : location.warnings) session.warn(warning);
    if (film.frames < smooth_frames_a_doubling * film.octaves()) {
        session.warn(format_message("{:.0f} doublings in {} will flicker, and take as long to render as a longer "
                                    "video; [:seconds={:.0f}:] or more is smooth",
                                    film.octaves(), io::counted(film.frames, "frame"),
                                    std::ceil(std::ceil(smooth_frames_a_doubling * film.octaves()) / fps)));
    }

    arguments.front_end.advise_on_interrupt(
        fmt::format("run the same command again{} to go on from the finished rings in {}",
                    arguments.has("verify") ? format_message(" without [:verify:]") : "", parts.string()));
    RingStore store(parts, film);
    const FilmResult result = render(film, store, samples ? &*samples : nullptr, session.execution(), destinations);
    if (!result.report.verification || result.report.verification->passed()) destinations.finish();
    Json json{{"width", last.view.width},
              {"height", last.view.height},
              {"frames", film.frames},
              {"fps", fps},
              {"doublings", film.octaves()},
              {"iterations", result.iterations},
              {"rings", result.rings},
              {"resumed_rings", result.resumed_rings},
              {"recoloured_rings", result.recoloured_rings},
              {"folders", folders}};
    std::string text =
        fmt::format("{} of {}x{} over {:.1f} doublings, cut from {}", io::counted(film.frames, "frame"),
                    last.view.width, last.view.height, film.octaves(), io::counted(result.rings, "ring"));
    if (result.resumed_rings != 0) text += fmt::format(" ({} from an earlier run)", result.resumed_rings);
    if (result.recoloured_rings != 0) text += fmt::format(" ({} from kept samples)", result.recoloured_rings);
    for (const std::string& folder : folders) text += fmt::format("\nthe frames are in {}", folder);
    text += "\n" + speed(film.frames, "frames", result.report.compute_seconds);
    session.finish(result.report, outputs, std::move(json), std::move(text));
    store.remove();
    return Exit::done;
}

}  // namespace

Command zoom_command() {
    return splittable(
        {"zoom", "Make a video that zooms into a place in the Mandelbrot set",
         with_job_options(with_location_options({
             {"from", "Z", "The zoom of the first frame (default 1)"},
             {"seconds", "S", "The video's length (default: a second for each doubling)"},
             {"fps", "F", "Frames a second (default 30)"},
             {"samples", "FOLDER", "Keep the rings' samples there as EXR, or recolour them if they are there"},
             output_option("An .mp4 or .y4m video, or a FOLDER/ of numbered PNGs (default zoom.mp4)"),
         })),

         run_zoom});
}

}  // namespace lockstep::jobs
