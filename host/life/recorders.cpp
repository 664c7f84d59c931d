#include "life/recorders.hpp"

#include "io/error.hpp"
#include "io/gif_writer.hpp"
#include "io/video_writer.hpp"

#include <algorithm>

namespace lockstep::life {
namespace {

class Gif final : public Recorder {
public:
    Gif(io::OutputFile& file, const Camera& camera, double fps)
        : camera_(camera), writer_(file, camera.width(), camera.height(), camera.palette(), fps) {}

    void add(Universe& universe) override {
        writer_.write_frame(camera_.draw(*universe.snapshot().cells, 0, camera_.height()));
    }
    void finish() override { writer_.finish(); }

private:
    Camera camera_;
    io::GifWriter writer_;
};

class Video final : public Recorder {
public:
    Video(io::OutputFile& file, io::VideoWriter::Format format, const Camera& camera, double fps)
        : camera_(camera), writer_(file, format, camera.width(), camera.height(), fps) {}

    void add(Universe& universe) override {
        const auto places = camera_.draw(*universe.snapshot().cells, 0, camera_.height());
        std::vector<io::Rgb> pixels(places.size());
        std::ranges::transform(places, pixels.begin(),
                               [palette = camera_.palette()](std::uint8_t i) { return palette[i]; });
        writer_.write_frame(pixels);
    }
    void finish() override { writer_.finish(); }

private:
    Camera camera_;
    io::VideoWriter writer_;
};

}  // namespace

PopulationObservers::See record_population(io::OutputFile& file) {
    file.write("generation,population\n");
    return [&file](std::uint64_t generation, const Population& population) {
        file.write(fmt::format("{},{}\n", generation, population.str()));
    };
}

std::unique_ptr<Recorder> record_film(io::OutputFile& file, FilmFormat format, const Camera& camera, double fps) {
    constexpr std::uint32_t max_side = 8192;
    if (camera.width() > max_side || camera.height() > max_side) {
        throw input_error("{} would have frames of {}x{}, past the limit of {} a side; use a smaller [:scale:]",
                          file.path().string(), camera.width(), camera.height(), max_side);
    }
    if (format == FilmFormat::gif) return std::make_unique<Gif>(file, camera, fps);
    using Format = io::VideoWriter::Format;
    return std::make_unique<Video>(file, format == FilmFormat::mp4 ? Format::mp4 : Format::y4m, camera, fps);
}

}  // namespace lockstep::life
