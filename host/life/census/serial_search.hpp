#pragma once

#include "life/analysis/catalogue.hpp"
#include "life/census/hash_soup.hpp"
#include "life/census/tally.hpp"
#include "runtime/job.hpp"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace lockstep::life::census {

/// What a search works out once from `Soups`.
struct Recipe {
    std::string seed;
    Rule rule;
    analysis::RuleTable table;
    std::vector<Placement> placements;

    explicit Recipe(const Soups& soups);
};

/// The reference: runs soup `number` on the host's plane with all its ships, and adds it to `tally`.
void search_serially(const Recipe& recipe, analysis::Catalogue& catalogue, std::uint64_t number, Tally& tally,
                     const runtime::Progress& progress);

/// Runs `search_serially` for the soups that a device has given up, on the host's other cores, while the device goes
/// on.
class HostSearch {
public:
    /// `recipe` must outlive the search.
    explicit HostSearch(const Recipe& recipe) : recipe_(recipe) {}
    ~HostSearch();
    HostSearch(const HostSearch&) = delete;
    HostSearch& operator=(const HostSearch&) = delete;

    void add(std::uint64_t number);
    /// How many soups are still to be done.
    [[nodiscard]] std::uint64_t waiting() const { return waiting_; }
    /// Waits for all the soups, and calls `report` meanwhile.
    Tally finish(const std::function<void()>& report);

private:
    void work();

    const Recipe& recipe_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<std::uint64_t> queue_;
    std::atomic<std::uint64_t> waiting_ = 0;
    std::atomic<bool> stopping_ = false;
    Tally tally_;
    std::exception_ptr error_;
    std::vector<std::thread> threads_;
};

}  // namespace lockstep::life::census
