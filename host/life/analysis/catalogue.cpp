#include "life/analysis/catalogue.hpp"

#include "life/analysis/separation.hpp"

namespace lockstep::life::analysis {

Box Catalogue::Cluster::box() const {
    const Box own = orbit().box();
    return {own.x0 + corner.x, own.y0 + corner.y, own.x1 + corner.x, own.y1 + corner.y};
}

std::optional<Catalogue::Cluster> Catalogue::find(const CellList& cells, std::uint64_t longest) {
    constexpr std::size_t max_cells_kept = std::size_t{1} << 21;
    const Box box = box_of(cells);
    CellList key = at_origin(cells);
    auto known = entries_.find(key);
    if (known == entries_.end()) {
        auto orbit = find_orbit(rule_, key, longest);
        if (!orbit) return std::nullopt;
        if (cells_kept_ > max_cells_kept) {
            entries_.clear();
            cells_kept_ = 0;
        }
        cells_kept_ += orbit->phases.size() * key.size();
        const Track track(*orbit);
        known = entries_.emplace(std::move(key), std::make_shared<Entry>(Entry{std::move(*orbit), track})).first;
    }
    if (known->second->orbit.phases.size() > longest) return std::nullopt;
    return Cluster{known->second, {box.x0, box.y0}};
}

const std::vector<std::string>& Catalogue::apgcodes(const Cluster& cluster) const {
    if (cluster.entry->apgcodes.empty()) cluster.entry->apgcodes = separate(rule_, cluster.orbit());
    return cluster.entry->apgcodes;
}

std::map<std::string, std::uint64_t> Catalogue::gains(const std::vector<Cluster>& before,
                                                      const std::vector<Cluster>& after) const {
    std::map<std::string, std::uint64_t> counts;
    for (const Cluster& cluster : after) {
        for (const std::string& code : apgcodes(cluster)) ++counts[code];
    }
    for (const Cluster& cluster : before) {
        for (const std::string& code : apgcodes(cluster)) {
            if (counts[code]-- == 0) return {};
        }
    }
    std::erase_if(counts, [](const auto& entry) { return entry.second == 0; });
    return counts;
}

}  // namespace lockstep::life::analysis
