#include "life/census/census.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "life/census/device_search.hpp"
#include "runtime/scheduler/scheduler.hpp"
#include "runtime/verifier.hpp"

#include <cereal/types/map.hpp>

#include <utility>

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
        if (!worker.target().is_reference()) device_.emplace(recipe_, worker.target().device(), setup.count);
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
        : request_(request), execution_(execution), recipe_(request.soups), found_(request.done),
          head_(execution.compares() ? std::min(request.count, sampled_soups) : 0),
          tail_(std::min(request.count - head_, head_)), setup_{request.soups,
                                                                std::max(request.count - found_.soups, head_)},
          clock_(execution), verifier_(execution, clock_, "soup"), scheduler_(execution, setup_) {}

    /// A big job is verified on its first and its last soups, also those of them that an earlier run has counted.
    runtime::Report run() {
        const std::uint64_t tail_start = request_.count - tail_;
        refuse_explosive_rule();
        run_dropped_again();
        try {
            repeat_found(tail_start);
            add_verified(soups_before(head_));
            add(soups_before(tail_start));
            add_verified(soups_before(request_.count));
        } catch (const Cancelled&) {
            save();
            throw;
        }
        measure_lifespans(recipe_, request_.done, execution_.progress.part(1, 1));
        save();
        return {clock_.seconds(), verifier_.result(request_.count)};
    }

private:
    static constexpr std::uint64_t sampled_soups = 200;
    static constexpr std::size_t most_unmeasured = std::size_t{1} << 20;

    Tally tally_on_host(const std::vector<std::uint64_t>& soups) {
        HostSearch host(recipe_);
        for (const std::uint64_t soup : soups) host.add(soup);
        Tally tally = host.finish([&] { execution_.progress.report(0); });
        tally.left_to_host = 0;
        return tally;
    }

    /// Each soup that explodes takes seconds to pass the bounds, and yields nothing.
    void refuse_explosive_rule() {
        constexpr std::uint64_t tried = 4;
        const std::uint64_t first = request_.first;
        if (request_.count <= tried || tally_on_host({first, first + 1}).unresolved.size() < 2) return;
        if (tally_on_host({first + 2, first + 3}).unresolved.size() < 2) return;
        throw bad_value("rule",
                        "the soups of {} {} explode: none of the first {} has settled, or grown in a regular way, so "
                        "a census would find nothing; choose another rule",
                        request_.soups.rule, request_.soups.symmetry, tried);
    }

    void run_dropped_again() {
        if (found_.dropped.empty()) return;
        Tally again = tally_on_host(std::exchange(found_.dropped, {}));
        again.soups = 0;
        found_.add(again);
        request_.done = found_;
    }

    void take(const Tally& more) {
        if (request_.warn && !more.unresolved.empty()) {
            std::exchange(request_.warn, nullptr)(fmt::format(
                "soup {} explodes or does not settle; such a soup takes seconds, and none of its objects is counted",
                more.unresolved.front()));
        }
        request_.done.add(more);
        if (request_.done.unmeasured.size() > most_unmeasured)
            measure_lifespans(recipe_, request_.done, progress_of(0));
    }

    /// How many of the request's first `end` soups are left.
    [[nodiscard]] std::uint64_t soups_before(std::uint64_t end) const {
        return end - std::min(end, request_.done.soups);
    }
    [[nodiscard]] Range next(std::uint64_t count) const { return {request_.first + request_.done.soups, count}; }

    [[nodiscard]] runtime::Progress progress_of(std::uint64_t count) const {
        const auto done = static_cast<double>(request_.done.soups - found_.soups);
        const double all = std::max(1.0, static_cast<double>(request_.count - found_.soups));
        return execution_.progress.part(done / all, (done + static_cast<double>(count)) / all);
    }

    void add(std::uint64_t count) {
        if (count == 0) return;
        scheduler_.for_each_range({}, next(count), 1, progress_of(count), [&](Range /*range*/, const Tally& more) {
            take(more);
            if (since_saving_.seconds() >= request_.save_every_seconds) save();
            return true;
        });
    }

    static Tally tally_on(runtime::Scheduler<SearchTask>& scheduler, Range soups, const runtime::Progress& progress) {
        Tally tally;
        scheduler.for_each_range({}, soups, 1, progress, [&](Range /*range*/, const Tally& more) {
            tally.add(more);
            return true;
        });
        return tally;
    }

    /// Runs soups on the devices, and checks them on the reference.
    Tally verified_tally(Range soups, const runtime::Progress& progress) {
        if (soups.count == 0) return {};
        Tally tally = tally_on(scheduler_, soups, progress);
        measure_lifespans(recipe_, tally, progress.part(1, 1));
        verifier_.check(soups.count, [&]() -> std::string {
            runtime::Scheduler<SearchTask> reference({}, setup_);
            const std::string difference = tally.difference(tally_on(reference, soups, progress.part(1, 1)));
            if (difference.empty()) return "";
            stop_saving();
            return fmt::format("in soups {} to {}, {}", soups.first, soups.end() - 1, difference);
        });
        return tally;
    }

    void add_verified(std::uint64_t count) { take(verified_tally(next(count), progress_of(count))); }

    /// Repeats the sampled soups that the earlier run has counted, and holds its tally against them.
    void repeat_found(std::uint64_t tail_start) {
        if (found_.soups == 0) return;
        verifier_.off_the_clock([&] {
            const Range head{request_.first, std::min(head_, found_.soups)};
            const Range tail{request_.first + tail_start, found_.soups - std::min(found_.soups, tail_start)};
            Tally repeated = verified_tally(head, progress_of(0));
            repeated.add(verified_tally(tail, progress_of(0)));
            verifier_.check(0, [&]() -> std::string {
                const std::string conflict = found_.conflict(
                    repeated, [&](std::uint64_t soup) { return soup < head.end() || soup >= tail.first; });
                if (conflict.empty()) return "";
                stop_saving();
                return "in the checkpoint, " + conflict;
            });
        });
    }

    /// A later run would build on wrong counts, so those that this run has saved are taken back.
    void stop_saving() {
        if (const auto save = std::exchange(request_.save, nullptr); save && has_saved_) save(found_);
    }

    void save() {
        if (request_.save) measure_lifespans(recipe_, request_.done, {});
        if (request_.save) clock_.excluding([&] { request_.save(request_.done); });
        since_saving_ = {};
        has_saved_ = true;
    }

    Request& request_;
    const runtime::Execution& execution_;
    Recipe recipe_;
    Tally found_;                ///< by an earlier run
    std::uint64_t head_, tail_;  ///< how many soups are verified at each end
    SearchTask::Setup setup_;
    runtime::ComputeClock clock_;
    runtime::Verifier verifier_;
    runtime::Scheduler<SearchTask> scheduler_;
    runtime::Stopwatch since_saving_;
    bool has_saved_ = false;
};

}  // namespace

void Request::normalize() {
    const Automaton automaton = Overrides{.rule = soups.rule}.apply("");
    analysis::check_rule(automaton.rule, "a census");
    if (!automaton.grid.is_plane())
        throw input_error("a census runs on the unbounded plane; drop the rule's {}", automaton.grid.suffix());
    soups.rule = automaton.rule.name;
    soups.symmetry = symmetry_named(soups.symmetry);
    if (soups.seed.size() > Soups::max_seed_length ||
        !std::ranges::all_of(soups.seed, [](char c) { return c >= ' ' && c <= '~'; })) {
        throw bad_value("seed", "the seed '{}' cannot be used; it is up to {} printable ASCII characters",
                        io::printable(soups.seed), Soups::max_seed_length);
    }
    if (count < 1 || count > max_soup)
        throw bad_value("soups", "the number of soups cannot be {}; it is 1 to 1e18", count);
    if (first > max_soup) throw bad_value("first", "the first soup cannot be {}; it is 0 to 1e18", first);
    if (done.soups > count) {
        throw input_error("the checkpoint has {} already; ask for at least as many", io::counted(done.soups, "soup"));
    }
}

Result take_census(Request request, const runtime::Execution& execution) {
    request.normalize();
    runtime::Report report = CensusTaker(request, execution).run();
    return {std::move(request.done), std::move(report)};
}

}  // namespace lockstep::life::census
