// A kernel, one thread at a time. The threads of a group take turns from barrier to barrier.

#include "array/launch_plan.hpp"
#include "array/race_detector.hpp"
#include "formula/evaluator.hpp"

namespace lockstep::array {
namespace {

using formula::Storage;
using Pause = formula::Evaluator::Pause;
using Arrays = std::vector<std::vector<std::byte>>;
using Sums = std::map<std::pair<std::size_t, std::uint64_t>, formula::BinnedSum>;  ///< by array and index

Arrays arrays_of(const formula::Formula& formula, Storage::Scope scope) {
    Arrays arrays;
    for (const Storage& array : formula.arrays)
        arrays.emplace_back(array.scope == scope ? array.length * bytes_of(array.type) : 0);
    return arrays;
}

struct Failure : std::exception {
    explicit Failure(FailedCheck failed) : check(failed) {}
    FailedCheck check;
};

class SerialThread final : public formula::Effects {
public:
    SerialThread(const LaunchPlan& plan, Arrays& shared, Sums& sums, const std::function<void()>& now_and_then,
                 RaceDetector* detector)
        : plan_(plan), evaluator_(plan.formula, now_and_then), shared_(shared), sums_(sums), detector_(detector),
          own_(arrays_of(plan.formula, Storage::Scope::thread)) {}

    void start(std::uint64_t group, std::uint64_t thread) {
        number_ = thread;
        values_.clear();
        for (const formula::Parameter& parameter : plan_.formula.parameters) {
            const std::size_t variable = parameter.variable;
            const Sides& sides = variable < 3 ? plan_.request.group : plan_.request.groups;
            std::uint64_t place = variable < 3 ? thread : group;
            for (std::size_t axis = 0; axis < variable % 3; ++axis) place /= sides.at(axis);
            values_.push_back(variable < LaunchPlan::place_variables ? Value{place % sides.at(variable % 3)}
                                                                     : plan_.value(variable));
        }
    }

    Pause resume(bool pass) { return evaluator_.resume(values_, this, pass); }

    std::byte* element(std::size_t array, std::uint64_t index) override {
        const Storage& storage = plan_.formula.arrays[array];
        const std::size_t size = bytes_of(storage.type);
        if (storage.scope == Storage::Scope::argument) {
            const LaunchArgument& argument = plan_.argument(storage.variable);
            return index < argument.length ? argument.memory + (argument.offset + index) * size : nullptr;
        }
        return index < storage.length ? &(storage.scope == Storage::Scope::group ? shared_ : own_)[array][index * size]
                                      : nullptr;
    }

    formula::BinnedSum* sum(std::size_t array, std::uint64_t index) override {
        return plan_.formula.arrays[array].is_summed ? &sums_[{array, index}] : nullptr;
    }

    void observe(const formula::Node& node, std::uint64_t index, bool repeats) override {
        if (detector_ != nullptr) detector_->observe(number_, node, index, repeats);
    }

    void fail(std::uint32_t check, Value a, Value b) override {
        throw Failure({check, {a.as<std::int64_t>(), b.as<std::int64_t>()}});
    }

private:
    const LaunchPlan& plan_;
    formula::Evaluator evaluator_;
    Arrays& shared_;
    Sums& sums_;
    RaceDetector* detector_;
    std::uint64_t number_ = 0;  ///< in the group
    Arrays own_;
    std::vector<Value> values_;
};

void run_groups(const LaunchPlan& plan, Sums& sums, const runtime::Progress& progress, RaceDetector* detector) {
    Arrays shared = arrays_of(plan.formula, Storage::Scope::group);
    std::uint64_t group = 0;
    const auto report = [&] { progress.step(group, plan.groups).report(0); };
    std::vector<SerialThread> threads(plan.threads, {plan, shared, sums, report, detector});
    for (; group < plan.groups; ++group) {
        if (group % (4096 / plan.threads) == 0) report();
        for (std::size_t array = 0; array < shared.size(); ++array)
            if (!shared[array].empty()) sums.erase(sums.lower_bound({array, 0}), sums.lower_bound({array + 1, 0}));
        for (std::size_t i = 0; i < threads.size(); ++i) threads[i].start(group, i);
        if (detector != nullptr) detector->start_group(group);
        for (bool pass = false, ended = false; !ended;) {
            bool wanted = false;
            for (SerialThread& thread : threads) {
                const Pause pause = thread.resume(pass);
                wanted = wanted || pause == Pause::wants_pass;
                ended = pause == Pause::end;
            }
            pass = wanted;
            if (detector != nullptr) detector->end_round();
        }
    }
}

}  // namespace

std::optional<FailedCheck> launch_reference(const LaunchPlan& plan, const runtime::Progress& progress,
                                            RaceDetector* detector) {
    Sums sums;
    std::optional<FailedCheck> failed;
    try {
        run_groups(plan, sums, progress, detector);
    } catch (const Failure& failure) {
        failed = failure.check;
    }
    for (const auto& [place, sum] : sums) {
        const Storage& array = plan.formula.arrays[place.first];
        if (array.scope != Storage::Scope::argument || sum.is_empty()) continue;
        const LaunchArgument& argument = plan.argument(array.variable);
        std::byte* const element = argument.memory + (argument.offset + place.second) * bytes_of(array.type);
        store(array.type, sum.added_to(array.type, load(array.type, element)), element);
    }
    return failed;
}

}  // namespace lockstep::array
