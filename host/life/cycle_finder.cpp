#include "life/cycle_finder.hpp"

namespace lockstep::life {
namespace {

/// The finaliser of SplitMix64.
std::uint64_t mixed(std::uint64_t z) {
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
    return z ^ (z >> 31);
}

std::uint64_t fingerprint(const Cells& cells) {
    std::uint64_t sum = 0;
    for (const auto& [place, words] : cells.tiles()) {
        const std::uint64_t key = mixed(PointHash()(place) + 1);
        for (std::size_t i = 0; i < words.size(); ++i) {
            if (words[i] != 0) sum += mixed(words[i] ^ mixed(key + i));
        }
    }
    return sum;
}

}  // namespace

CycleFinder::CycleFinder(Automaton automaton, Fingerprints earlier)
    : automaton_(std::move(automaton)), fingerprints_(std::move(earlier)) {
    for (std::size_t i = 0; i < fingerprints_.size(); ++i) first_index_.try_emplace(fingerprints_[i], i);
}

Point CycleFinder::corner_of(const Cells& cells) const {
    const Box box = cells.box().value_or(Box{});
    return {automaton_.grid.width == 0 ? box.x0 : 0, automaton_.grid.height == 0 ? box.y0 : 0};
}

std::optional<std::uint64_t> CycleFinder::note(const Cells& cells, std::uint64_t generation) {
    const Point corner = corner_of(cells);
    const std::uint64_t background = automaton_.grid.is_plane() && automaton_.rule.background_alive(generation) ? 1 : 0;
    const std::size_t index = fingerprints_.size();
    fingerprints_.push_back(fingerprint(cells.moved({-corner.x, -corner.y})) + background);
    const auto [entry, fresh] = first_index_.try_emplace(fingerprints_.back(), index);
    return fresh ? std::nullopt : std::optional<std::uint64_t>(index - entry->second);
}

}  // namespace lockstep::life
