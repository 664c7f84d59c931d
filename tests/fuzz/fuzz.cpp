// libFuzzer's entry to every parser. The first byte of the input picks one. Only InputError may come out.

#include "io/text.hpp"
#include "life/formats/read.hpp"
#include "lockstep/error.hpp"
#include "runtime/tuning_file.hpp"

#include <array>

namespace {

using namespace lockstep;

void pattern(std::string_view text) {
    io::InputFile file("fuzz", text);
    std::vector<std::string> warnings;
    life::read_pattern(file, {}, warnings);
}

void rule(std::string_view text) {
    [[maybe_unused]] const auto name = life::Overrides().apply(text).name();
}

void numbers(std::string_view text) {
    io::to_count(text);
    io::to_real(text);
}

void tuning(std::string_view text) {
    runtime::parse_tuning(text, "fuzz");
}

constexpr std::array parsers{pattern, rule, numbers, tuning};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    if (size == 0) return 0;
    try {
        parsers[data[0] % parsers.size()]({reinterpret_cast<const char*>(data) + 1, size - 1});
    } catch (const InputError&) {  // a refusal is a right answer
    }
    return 0;
}
