// The unbounded plane. A round is a function of each tile's surroundings, so a tile whose surroundings are as they
// were before the last round, of as many generations, will stay as it is. Only the other tiles are computed. Still
// lifes, and oscillators whose period divides the round's generations, cost nothing.
//
// The device finds those tiles by itself, so the host queues many rounds and then waits once.

#include "life/engines/chunk_store.hpp"
#include "life/engines/engine.hpp"
#include "runtime/job.hpp"
#include "runtime/pacer.hpp"

#include <algorithm>

namespace lockstep::life {
namespace {

class PlaneEngine final : public Engine {
public:
    PlaneEngine(const Pattern& pattern, runtime::Device& device)
        : device_(device), strobes_(pattern.automaton.rule.fills_space()), generation_(pattern.generation),
          batch_generations_(pattern.automaton.rule.tree ? 64 : 512),
          store_(pattern.automaton.rule, pattern.cells, device), tallies_(device), window_(device),
          pacer_(0, std::uint64_t{1} << 40,
                 std::uint64_t{pattern.automaton.rule.tree ? 64U : 2048U} * device.info().compute_units) {}

    std::uint64_t advance(std::uint64_t most) override {
        const runtime::ComputeClock clock(&device_);
        std::uint64_t done = 0;
        while (done < most && (done == 0 || clock.seconds() < runtime::Pacer::target_seconds / 2))
            done += run_batch(most - done, most - done, nullptr);
        return done;
    }

    std::uint64_t advance_counting(std::uint64_t most, std::uint64_t every, Populations& populations) override {
        std::uint64_t done = 0;
        while (done == 0) done = run_batch(most, every, &populations);
        return done;
    }

    [[nodiscard]] Cells cells() const override { return store_.cells(); }
    [[nodiscard]] CellCount count() const override { return sum().count; }
    [[nodiscard]] std::uint64_t tiles() const override { return sum().tiles; }

    [[nodiscard]] std::vector<std::uint32_t> window_values(const Window& window) const override {
        return window_.values(window.size(), [&](const auto& values) { store_.queue_window(values, window); });
    }

private:
    /// These bound the time of a batch in which much more wakes up than was awake before it.
    static constexpr std::size_t max_rounds = 1024;
    static constexpr std::uint64_t max_generations = 4096;

    [[nodiscard]] const Tallies::Sum& sum() const {
        if (!sum_) {
            tallies_.prepare(store_.count_groups(), 1);
            store_.queue_count(tallies_, 0);
            sum_ = tallies_.read(1).front();
        }
        return *sum_;
    }

    /// Returns the generations that were run, which are none if the first round had no room.
    std::uint64_t run_batch(std::uint64_t most, std::uint64_t every, Populations* populations) {
        const std::int32_t depth = store_.depth();
        sum_.reset();
        if (store_.make_room()) {
            last_steps_ = 0;
            awake_ = store_.chunks();
        }
        if (populations != nullptr && most >= every)
            most = every * tallies_.prepare(store_.count_groups(), most / every);

        const runtime::ComputeClock clock(&device_);
        std::vector<std::uint64_t> ends{0};  // of the rounds
        std::uint64_t work = 0;
        for (std::uint64_t queued = 0; queued < most; ends.push_back(queued)) {
            const bool enough = work >= pacer_.size() || queued >= batch_generations_ || ends.size() > max_rounds;
            if (enough && (queued < every || queued % every == 0)) break;
            // The odd generations come first, so that the rounds after them are all alike.
            const auto odd = static_cast<std::int32_t>(std::min(most - queued, every - queued % every) % depth);
            const std::int32_t steps = odd != 0 ? odd : depth;
            const bool wake_all = steps != std::exchange(last_steps_, steps) || (strobes_ && steps % 2 == 1);
            store_.queue_round(generation_ + queued, steps, wake_all);
            work += std::uint64_t{std::max(wake_all ? store_.chunks() : awake_, 1U)} * std::max(steps, 4);
            queued += steps;
            if (populations != nullptr && queued % every == 0) store_.queue_count(tallies_, queued / every - 1);
        }
        const auto counted = tallies_.download(populations != nullptr ? ends.back() / every : 0);
        std::uint64_t done = ends.at(store_.finish_rounds());
        awake_ = store_.awake_chunks();
        const std::vector<Tallies::Sum> rows = tallies_.sums(counted.get());
        for (std::size_t row = 0; populations != nullptr && row < done / every; ++row)
            populations->push_back(rows[row].count.population);
        if (done == ends.back()) {
            pacer_.record(work, clock.seconds());
            if (awake_ == 0 && last_steps_ == depth && done < every) done = std::min(most, every);  // settled for good
        }
        generation_ += done;
        batch_generations_ = std::min(batch_generations_ + std::min(done, batch_generations_) / 2, max_generations);
        return done;
    }

    runtime::Device& device_;
    bool strobes_;
    std::uint64_t generation_;
    std::uint64_t batch_generations_;  ///< few at first, since a small pattern may explode
    ChunkStore store_;
    std::int32_t last_steps_ = 0;
    std::uint32_t awake_ = 0;  ///< the chunks that a round is expected to compute
    mutable Tallies tallies_;
    mutable std::optional<Tallies::Sum> sum_;
    mutable WindowBuffer window_;
    runtime::Pacer pacer_;  ///< of chunks times generations
};

}  // namespace

std::unique_ptr<Engine> make_plane_engine(const Pattern& pattern, runtime::Device& device) {
    return std::make_unique<PlaneEngine>(pattern, device);
}

}  // namespace lockstep::life
