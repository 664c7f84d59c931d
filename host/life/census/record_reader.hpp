#pragma once

#include "life/census/soup_fate.hpp"
#include "runtime/scheduler/worker.hpp"

#include <span>

namespace lockstep::life::census {

/// Counts the objects in the kernel's records. An island that has come before costs a look-up of its very words.
class RecordReader {
public:
    /// `recipe` must outlive the reader.
    explicit RecordReader(const Recipe& recipe) : recipe_(recipe), catalogue_(recipe.table) {}

    /// Starts on a range of soups, and forgets the counts so far.
    void begin(runtime::Range soups);
    /// Counts records, and calls `leave(number)` for each soup that it cannot count. Throws SystemError for words that
    /// are no records.
    void read(std::span<const std::uint32_t> records, const std::function<void(std::uint64_t)>& leave);
    /// The soups that have been counted or left.
    [[nodiscard]] std::uint64_t soups_read() const { return soups_read_; }
    [[nodiscard]] Tally tally() const;

private:
    struct Known {
        analysis::CellList cells, envelope;
        std::vector<std::string> apgcodes;  ///< empty if the island needs others to stay within its envelope
        std::uint32_t period = 0;
        Tally::Count seen;
    };
    struct Island {
        Known* known;
        Point origin;

        [[nodiscard]] Box box() const;
    };
    struct BytesHash : std::hash<std::string_view> {
        using is_transparent = void;
    };

    bool count(std::span<const std::uint32_t> record, std::uint64_t number);
    bool count_dependent(std::uint32_t period, std::uint64_t number);
    Known& identify(std::span<const std::uint32_t> words, bool is_ship, std::uint32_t longest);

    const Recipe& recipe_;
    analysis::Catalogue catalogue_;
    /// The islands, and the ships, seen before.
    std::array<std::unordered_map<std::string, Known, BytesHash, std::equal_to<>>, 2> known_;
    std::vector<Known*> seen_;
    std::vector<Island> ships_, islands_;  ///< of the soup that is being read
    Tally dependent_;                      ///< the objects that are not among `seen_`, and the bounds on lifespans
    runtime::Range soups_;
    std::uint64_t soups_read_ = 0, soups_counted_ = 0;
};

}  // namespace lockstep::life::census
