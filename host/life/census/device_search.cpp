#include "life/census/device_search.hpp"

#include "io/error.hpp"
#include "life/engines/circuit.hpp"
#include "runtime/launch_loop.hpp"
#include "runtime/quirks.hpp"

namespace lockstep::life::census {
namespace {

using runtime::Device;

bool is_real_gpu(const Device& device) {
    return device.info().type != runtime::DeviceType::cpu && !runtime::is_simulator(device.info()) &&
           !runtime::cuts_loops_short(device.info());
}

runtime::Kernel search_kernel(const Rule& rule, Device& device) {
    runtime::Defines defines = rule_defines(rule);
    defines.emplace_back(
        "LANES", device.shape() == runtime::Shape::cpu ? std::clamp(device.lanes(sizeof(std::uint64_t)), 4U, 8U) : 1);
    return device.kernel("census/search.cl", "search", defines);
}

/// With the soup in the middle of the arena, and of a tile.
std::vector<std::uint32_t> packed_placements(const std::vector<Placement>& placements) {
    Box box;
    for (const auto& [cell, bit] : placements) box = box.joined({cell.x, cell.y, cell.x, cell.y});
    constexpr std::int64_t middle = (kernels::CENSUS_ARENA + 1) * kernels::CENSUS_TILE / 2;
    std::vector<std::uint32_t> words;
    for (const auto& [cell, bit] : placements) {
        const std::int64_t x = middle + cell.x - (box.x0 + box.x1) / 2, y = middle + cell.y - (box.y0 + box.y1) / 2;
        words.push_back(static_cast<std::uint32_t>(x | y << 12) | bit << 24);
    }
    return words;
}

/// A soup of Conway's rule takes over a thousand steps, and leaves some 200 words.
std::uint64_t output_for(std::uint64_t slots, std::uint64_t steps) {
    return slots * steps / 4 + kernels::OUTPUT_HEADER_WORDS + kernels::CENSUS_RECORD_WORDS;
}

}  // namespace

DeviceSearch::Layout::Layout(const Recipe& recipe, const Device& device, std::uint64_t most_soups) {
    const runtime::DeviceInfo& info = device.info();
    // On a GPU memory limits the slots, and hardly any soup without symmetry needs more tiles than this.
    tiles = is_real_gpu(device) && recipe.placements.size() == 256 ? 384 : kernels::CENSUS_MAX_TILES;
    pool_words = std::size_t{tiles + 1} * 3 * (device.shape() == runtime::Shape::cpu ? 32 : kernels::CENSUS_TILE);
    const std::uint64_t fitting =
        std::min(info.max_buffer_bytes / (4 * pool_words),
                 info.global_memory_bytes / 4 / (4 * pool_words + sizeof(kernels::census_slot)));
    // Twice what fills a GPU hides its memory's latency. A CPU's slots should stay in its caches.
    const std::uint64_t wanted = is_real_gpu(device) ? 2 * device.items_to_fill() : 2 * info.compute_units;
    slots = static_cast<std::uint32_t>(std::max<std::uint64_t>(std::min({wanted, fitting, most_soups}), 1));
    output_words = std::min<std::uint64_t>(output_for(slots, runtime::is_simulator(info) ? 1024 : 1 << 18), 1 << 23);
}

DeviceSearch::DeviceSearch(const Recipe& recipe, Device& device, std::uint64_t most_soups)
    : recipe_(recipe), device_(device), layout_(recipe, device, most_soups),
      search_(search_kernel(recipe.rule, device)), slots_(device.buffer<kernels::census_slot>(layout_.slots)),
      pools_(device.buffer<std::uint32_t>(layout_.slots * layout_.pool_words)), taken_(device.buffer<std::uint32_t>(1)),
      placements_(device.buffer_of<std::uint32_t>(packed_placements(recipe.placements))),
      seed_(device.buffer_of<char>({recipe.seed.c_str(), recipe.seed.size() + 1})),
      outputs_{device.buffer<std::uint32_t>(layout_.output_words), device.buffer<std::uint32_t>(layout_.output_words)},
      reader_(recipe) {}

/// A range ends with its longest soup, which takes a hundred times the average. One lane of a GPU needs about a second
/// for that, so there each slot should have several times as many soups.
runtime::RangeLimits DeviceSearch::limits() const {
    return {std::uint64_t{layout_.slots} * (is_real_gpu(device_) ? 512 : 1), std::uint64_t{1} << 28};
}

Tally DeviceSearch::run(runtime::Range soups, const runtime::Progress& progress) {
    using namespace kernels;
    HostSearch host(recipe_);
    reader_.begin(soups);
    slots_.clear();
    taken_.clear();
    const auto report = [&] {
        progress.report(static_cast<double>(reader_.soups_read() - host.waiting()) / static_cast<double>(soups.count));
    };
    std::deque<runtime::Download<std::uint32_t>> downloads;
    const auto read_next = [&] {
        const auto words = downloads.front().get();
        const std::size_t used = std::min<std::size_t>(words[OUTPUT_USED], words.size() - OUTPUT_HEADER_WORDS);
        reader_.read(words.subspan(OUTPUT_HEADER_WORDS, used), [&](std::uint64_t number) { host.add(number); });
        downloads.pop_front();
    };
    const auto launch = [&, launches = 0U](std::uint64_t steps) mutable {
        const auto capacity =
            static_cast<std::uint32_t>(std::min(output_for(layout_.slots, steps), layout_.output_words));
        auto& output = outputs_.at(launches++ % 2);
        output.write(std::array<std::uint32_t, OUTPUT_HEADER_WORDS>{});
        search_({{layout_.slots}, {is_real_gpu(device_) ? 64U : 1U}}, output, slots_, pools_, taken_, seed_,
                placements_,
                census_launch{soups.first, static_cast<uint>(soups.count), layout_.slots, static_cast<uint>(steps),
                              capacity, layout_.tiles, static_cast<uint>(recipe_.seed.size()),
                              static_cast<uint>(recipe_.placements.size())});
        downloads.push_back(output.download(capacity));
        // A CPU has one launch queued at a time, and would stand still while the last one's records are read.
        if (device_.info().type == runtime::DeviceType::cpu && downloads.size() > 1) read_next();
        return runtime::LaunchLoop::Launched{steps, downloads.back()};
    };
    const runtime::LaunchLoop loop{launch, [&](std::uint32_t /*unfinished*/) {
                                       if (downloads.size() > 1) read_next();
                                       report();
                                   }};
    // A step is at most some 500 passes of loops, if a compiler unrolls none.
    // A launch ends about when its output is full, since from then on a slot that has finished its soup stands idle.
    const std::uint64_t most_steps = std::min<std::uint64_t>(
        {runtime::max_loop_passes(device_.info()) / 512, 1U << 18, 4 * layout_.output_words / layout_.slots});
    loop.run(device_, runtime::Pacer(is_real_gpu(device_) ? 256 : 4096, most_steps));
    while (!downloads.empty()) read_next();
    if (reader_.soups_read() != soups.count)
        throw system_failure("the device has lost some of a census's soups; run `lockstep selftest` on it");
    Tally tally = reader_.tally();
    tally.add(host.finish(report));
    return tally;
}

}  // namespace lockstep::life::census
