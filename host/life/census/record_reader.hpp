#pragma once

#include "life/analysis/catalogue.hpp"
#include "life/census/tally.hpp"
#include "runtime/scheduler/worker.hpp"

#include <span>

namespace lockstep::life::census {

/// Counts the clusters in the kernel's records. One that has come before costs a look-up of its very words.
class RecordReader {
public:
    explicit RecordReader(const analysis::RuleTable& rule) : catalogue_(rule) {}

    /// Forgets the counts so far.
    void begin(runtime::Range soups);
    /// Calls `leave(number)` for each soup that it cannot count. Throws SystemError for words that are no records.
    void read(std::span<const std::uint32_t> records, const std::function<void(std::uint64_t)>& leave);
    /// Counted or left.
    [[nodiscard]] std::uint64_t soups_read() const { return soups_read_; }
    [[nodiscard]] Tally tally() const;

private:
    struct Known {
        std::vector<std::string> apgcodes;
        std::uint32_t period = 0;
        bool moves = false;
        Tally::Count seen;
    };
    struct BytesHash : std::hash<std::string_view> {
        using is_transparent = void;
    };

    bool count(std::span<const std::uint32_t> record, std::uint64_t number);
    Known* identify(std::span<const std::uint32_t> cells, std::uint32_t longest);

    analysis::Catalogue catalogue_;
    std::unordered_map<std::string, Known, BytesHash, std::equal_to<>> known_;
    std::vector<Known*> seen_, in_soup_;
    runtime::Range soups_;
    std::uint64_t soups_read_ = 0, soups_counted_ = 0;
};

}  // namespace lockstep::life::census
