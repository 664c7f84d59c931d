#include "io/png_reader.hpp"
#include "io/png_writer.hpp"
#include "support/property.hpp"
#include "support/support.hpp"

using namespace lockstep;

TEST_CASE("a PNG gives back its 16-bit samples, and a damaged one gives them or an error") {
    const test::Scratch scratch;
    const std::string samples = "two pixels, RGBA";
    io::OutputFile output(scratch / "a.png");
    io::PngWriter writer(output, 2, 1, io::PngWriter::Pixels::rgba, {}, 16);
    writer.write_row(std::as_bytes(std::span(samples)));
    writer.finish();
    output.commit();
    const auto read = [](const std::string& bytes) {
        io::InputFile file("a.png", bytes);
        return io::read_png(file).samples;
    };
    const std::string bytes = scratch.read("a.png");
    CHECK(read(bytes) == samples);
    test::check_contains(test::error_of([&] { read(bytes.substr(0, 50)); }), "cut short");
    test::check_property([&] { test::error_of([&] { RC_ASSERT(read(test::mutated(bytes)) == samples); }); });
}
