#include "life/census/census.hpp"

#include "io/text.hpp"
#include "life/census/device_search.hpp"
#include "lockstep/error.hpp"
#include "runtime/scheduler/scheduler.hpp"
#include "runtime/verifier.hpp"

#include <cereal/types/map.hpp>
#include <fmt/core.h>

namespace lockstep::life::census {
namespace {

using runtime::Range;

/// Tallies ranges of soups, for the scheduler.
class SearchTask {
public:
    static constexpr std::string_view name = "census";
    struct Setup {
        Soups soups;
        std::uint64_t count = 0;

        void serialize(auto& archive) { archive(soups, count); }
    };
    using Arguments = std::monostate;
    using Result = Tally;

    SearchTask(const Setup& setup, runtime::Worker& worker) : recipe_(setup.soups), catalogue_(recipe_.table) {
        if (worker.device() != nullptr) device_.emplace(recipe_, *worker.device(), setup.count);
    }

    [[nodiscard]] runtime::RangeLimits limits() const {
        return device_ ? device_->limits() : runtime::RangeLimits{1, 1024};
    }

    Tally run(const Arguments& /*arguments*/, Range range, const runtime::Progress& progress) {
        if (device_) return device_->run(range, progress);
        Tally tally;
        for (std::uint64_t i = 0; i < range.count; ++i)
            search_serially(recipe_, catalogue_, range.first + i, tally, progress.step(i, range.count).part(0, 0));
        return tally;
    }

private:
    Recipe recipe_;
    analysis::Catalogue catalogue_;
    std::optional<DeviceSearch> device_;
};

/// Adds ranges of soups to a request's tally, and saves that.
class CensusTaker {
public:
    CensusTaker(Request& request, const runtime::Execution& execution)
        : request_(request), execution_(execution), setup_{request.soups, request.count - request.done.soups},
          start_(request.done.soups), clock_(execution), verifier_(execution, clock_, "soup"),
          scheduler_(execution, setup_) {}

    /// A big job is verified on its first and its last soups.
    runtime::Report run() {
        constexpr std::uint64_t sample = 200;
        const std::uint64_t head = execution_.compares() ? std::min(setup_.count, sample) : 0;
        const std::uint64_t tail = std::min(setup_.count - head, head);
        try {
            add_verified(head);
            add(setup_.count - head - tail);
            add_verified(tail);
        } catch (const Cancelled&) {
            save();
            throw;
        }
        save();
        return {clock_.seconds(), verifier_.result(setup_.count)};
    }

private:
    [[nodiscard]] Range next(std::uint64_t count) const { return {request_.first + request_.done.soups, count}; }

    [[nodiscard]] runtime::Progress progress_of(std::uint64_t count) const {
        const auto done = static_cast<double>(request_.done.soups - start_), all = static_cast<double>(setup_.count);
        return execution_.progress.part(done / all, (done + static_cast<double>(count)) / all);
    }

    void add(std::uint64_t count) {
        if (count == 0) return;
        scheduler_.for_each_range({}, next(count), 1, progress_of(count), [&](Range /*range*/, const Tally& more) {
            request_.done.add(more);
            if (since_saving_.seconds() >= request_.save_every_seconds) save();
            return true;
        });
    }

    void add_verified(std::uint64_t count) {
        if (count == 0) return;
        const auto tally_on = [&](runtime::Scheduler<SearchTask>& scheduler, const runtime::Progress& progress) {
            Tally tally;
            scheduler.for_each_range({}, next(count), 1, progress, [&](Range /*range*/, const Tally& more) {
                tally.add(more);
                return true;
            });
            return tally;
        };
        const Tally tally = tally_on(scheduler_, progress_of(count));
        verifier_.check(count, [&]() -> std::string {
            runtime::Scheduler<SearchTask> reference({}, setup_);
            const std::string difference = tally.difference(tally_on(reference, progress_of(count).part(1, 1)));
            if (difference.empty()) return "";
            request_.save = nullptr;  // a later run would build on wrong counts
            return fmt::format("in soups {} to {}, {}", next(count).first, next(count).end() - 1, difference);
        });
        request_.done.add(tally);
    }

    void save() {
        if (request_.save) clock_.excluding([&] { request_.save(request_.done); });
        since_saving_ = {};
    }

    Request& request_;
    const runtime::Execution& execution_;
    SearchTask::Setup setup_;
    std::uint64_t start_;
    runtime::ComputeClock clock_;
    runtime::Verifier verifier_;
    runtime::Scheduler<SearchTask> scheduler_;
    runtime::Stopwatch since_saving_;
};

}  // namespace

void Request::normalize() {
    const Automaton automaton = Overrides{.rule = soups.rule}.apply("");
    analysis::check_rule(automaton.rule, "a census");
    if (!automaton.grid.is_plane())
        throw InputError(
            fmt::format("a census runs on the unbounded plane; drop the rule's {}", automaton.grid.suffix()));
    soups.rule = automaton.rule.name;
    soups.symmetry = symmetry_named(soups.symmetry);
    if (soups.seed.size() > Soups::max_seed_length ||
        !std::ranges::all_of(soups.seed, [](char c) { return c >= ' ' && c <= '~'; })) {
        throw InputError(fmt::format("the seed '{}' cannot be used; it is up to {} printable ASCII characters",
                                     io::printable(soups.seed), Soups::max_seed_length));
    }
    if (count < 1 || count > max_soup)
        throw InputError(fmt::format("the number of soups cannot be {}; it is 1 to 1e18", count));
    if (first > max_soup) throw InputError(fmt::format("the first soup cannot be {}; it is 0 to 1e18", first));
    if (done.soups > count) {
        throw InputError(
            fmt::format("the checkpoint has {} already; ask for at least as many", io::counted(done.soups, "soup")));
    }
}

Result take_census(Request request, const runtime::Execution& execution) {
    request.normalize();
    runtime::Report report = CensusTaker(request, execution).run();
    return {std::move(request.done), std::move(report)};
}

}  // namespace lockstep::life::census
