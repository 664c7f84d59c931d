#include "array/program.hpp"

#include "array/compiled.hpp"
#include "formula/opencl.hpp"
#include "io/error.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/quirks.hpp"

#include <algorithm>
#include <bit>

namespace lockstep::array {

using formula::Type;

namespace {

/// Made once, or a small job would spend much of its time on this text. An atexit handler may still run a job.
const std::string& library_for(bool doubles) {
    static const auto& sources = *new std::array{formula::library_source(false), formula::library_source(true)};
    return sources.at(doubles ? 1 : 0);
}

}  // namespace

std::optional<unsigned> lanes_for_narrow_inputs(const formula::Formula& formula, const runtime::Device& device) {
    std::size_t widest = 1;
    for (const formula::Parameter& parameter : formula.parameters)
        widest = std::max<std::size_t>(widest, bytes_of(parameter.type));
    if (widest == 8 || formula.cost() > brief_cost || runtime::compiles_vectors_slowly(device.info()))
        return std::nullopt;
    return device.lanes(widest);
}

Program::Program(runtime::Device& device, std::string_view path, const Functions& functions, Type output,
                 std::uint64_t places, std::optional<unsigned> lanes)
    : device_(device), path_(path), lanes_(lanes.value_or(1)) {
    bool doubles = false, floats = false, loops = false;
    std::string generated;
    for (const auto& [name, function] : functions) {
        doubles = doubles || function->uses(Type::f64);
        floats = floats || function->uses(Type::f32);
        loops = loops || function->has(formula::Operation::loop);
        cost_ += function->cost();
        if (!name.empty()) generated += source_of(*function, name);
    }
    const runtime::DeviceInfo& info = device.info();
    source_ = library_for(doubles) + generated + fmt::format("#include \"{}\"\n", path);

    // Each pass of a loop waits for the one before. Vectors of two registers let two such chains overlap.
    if (!lanes && !runtime::compiles_vectors_slowly(info)) lanes_ = device.lanes(loops || (floats && !doubles) ? 4 : 8);
    // An operation may loop over the lanes, for each of the 8 members of a group.
    const std::uint64_t passes = runtime::max_loop_passes(info) / (cost_ * lanes_ * 8);
    if (device.shape() == runtime::Shape::cpu)
        strip_ = static_cast<unsigned>(std::clamp<std::uint64_t>(passes, 1, loops ? 8 : 256));
    cost_ *= info.slowdown(floats, doubles);
    defines_ = {{"LANES", lanes_},
                {"STRIP", strip_},
                {"LOOPS", loops},
                {"HAS_DOUBLE", doubles || info.fp64.is_exact()},
                {"INDEX", places < (1U << 29) ? "int" : "long"},  // with room for twice a side
                {"OUTPUT", tag_of(output)}};
}

runtime::Kernel Program::kernel(const std::string& name) const {
    return device_.kernel({std::string(path_) + " with the formula", source_}, name, defines_);
}

std::uint64_t Program::piece_size(std::size_t buffers, std::uint64_t most) const {
    const runtime::DeviceInfo& info = device_.info();
    // A CPU finds a piece of this size in its cache, just after the file was read. A GPU's fits a staging block.
    const bool cpu = info.type == runtime::DeviceType::cpu;
    const std::uint64_t quick =
        (std::uint64_t{1} << (cpu ? 30 : 34)) / std::max<std::uint64_t>(cost_, cpu ? 1024 : 4096);
    const std::uint64_t room = std::min(info.max_buffer_bytes / 4, info.global_memory_bytes / 4 / buffers) / 8;
    return std::bit_floor(std::max<std::uint64_t>(1, std::min({quick, room, most})));
}

std::uint64_t Program::resident_piece_size(std::uint64_t most) const {
    const runtime::DeviceInfo& info = device_.info();
    const std::uint64_t quick = (std::uint64_t{1} << (info.type == runtime::DeviceType::cpu ? 31 : 33)) / (cost_ + 16);
    // A reduction's nodes take up to 4 bytes for each element.
    const std::uint64_t room = std::min(info.max_buffer_bytes / 8, info.global_memory_bytes / 32);
    return std::bit_floor(std::max<std::uint64_t>(1, std::min({quick, room, most})));
}

runtime::Grid Program::grid(std::uint64_t count, std::uint64_t rows) const {
    const runtime::Extent items{runtime::divide_up<std::uint64_t>(count, strip_ * lanes_), rows};
    if (device_.shape() == runtime::Shape::cpu) return {items, {1, 1}};
    return {items, rows == 1 ? runtime::Extent{256, 1} : runtime::Extent{32, 8}};
}

}  // namespace lockstep::array
