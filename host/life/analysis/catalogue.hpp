#pragma once

#include "life/analysis/orbit.hpp"

#include <map>
#include <memory>
#include <string>

namespace lockstep::life::analysis {

/// Remembers the clusters that it has been asked about, since ash is the same few again and again. Only one thread may
/// use a catalogue.
class Catalogue {
public:
    struct Entry {
        Orbit orbit;  ///< with the box of its first phase at (0, 0)
        Track track;
        std::vector<std::string> apgcodes;  ///< empty until `apgcodes` has been asked
    };

    /// An entry, and where on the plane it lies.
    struct Cluster {
        std::shared_ptr<Entry> entry;
        Point corner;

        [[nodiscard]] const Orbit& orbit() const { return entry->orbit; }
        [[nodiscard]] Track track() const { return entry->track.moved(corner); }
        [[nodiscard]] Box box() const;
    };

    /// `rule` must outlive the catalogue.
    explicit Catalogue(const RuleTable& rule) : rule_(rule) {}

    [[nodiscard]] const RuleTable& rule() const { return rule_; }

    /// The cluster that the cells form. Nothing unless the cells, alone, come back within `longest` generations.
    std::optional<Cluster> find(const CellList& cells, std::uint64_t longest);
    /// The apgcodes of the objects in a cluster.
    [[nodiscard]] const std::vector<std::string>& apgcodes(const Cluster& cluster) const;
    /// How many more objects of each apgcode there are `after` than `before`. Empty if there are fewer of any.
    [[nodiscard]] std::map<std::string, std::uint64_t> gains(const std::vector<Cluster>& before,
                                                             const std::vector<Cluster>& after) const;

private:
    const RuleTable& rule_;
    std::unordered_map<CellList, std::shared_ptr<Entry>, CellListHash> entries_;
    std::size_t cells_kept_ = 0;
};

}  // namespace lockstep::life::analysis
