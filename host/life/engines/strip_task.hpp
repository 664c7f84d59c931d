#pragma once

#include "life/engines/halos.hpp"
#include "life/soup.hpp"

namespace lockstep::life {

/// Holds one strip of a grid for the scheduler.
class StripTask {
public:
    static constexpr std::string_view name = "life";

    /// An automaton on its way to another machine, which may lack its rule file.
    struct Setup {
        std::string rule, rule_file;
        Grid grid;

        Setup() = default;
        explicit Setup(const Automaton& automaton);

        void serialize(auto& archive) { archive(rule, rule_file, grid); }
    };

    struct Arguments {
        enum class Kind { tell_depth, measure, load, advance, count, fetch };

        Kind kind = Kind::tell_depth;
        std::uint64_t generations = 0;  ///< how far to advance
        Box box;                        ///< the cells to fetch
        Strip strip;                    ///< what to load: from the soup if there is one, else from the cells
        std::optional<Soup> soup;
        Cells cells;

        void serialize(auto& archive) { archive(kind, generations, box, strip, soup, cells); }
    };

    struct Result {
        std::int32_t depth = 0;  ///< the most generations that the device runs in a launch
        double rate = 0;         ///< measured, in cells a second
        CellCount count;
        Cells cells;

        void serialize(auto& archive) { archive(depth, rate, count, cells); }
    };

    StripTask(const Setup& setup, runtime::Worker& worker);

    [[nodiscard]] static runtime::RangeLimits limits() { return {}; }
    Result run(const Arguments& arguments, runtime::Range range, const runtime::Progress& progress);

private:
    [[nodiscard]] double measure() const;
    void load(const Arguments& arguments);

    Automaton automaton_;
    runtime::Worker& worker_;
    runtime::Progress progress_;
    std::optional<Halos> halos_;
    std::unique_ptr<StripEngine> engine_;
};

}  // namespace lockstep::life
