// Verifies a launch: the reference runs it on copies of the arrays, with the race detector, and then the device does.

#include "array/race_detector.hpp"
#include "io/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep::array {
namespace {

using HostCopies = std::map<const runtime::Buffer<std::byte>*, std::vector<std::byte>>;

/// The same launch on the host's copies of its buffers.
LaunchRequest on_host(LaunchRequest request, HostCopies& copies) {
    for (LaunchArgument& argument : request.arguments) {
        if (argument.buffer == nullptr) continue;
        const auto [copy, is_new] = copies.try_emplace(argument.buffer, argument.buffer->size());
        if (is_new) argument.buffer->read(copy->second);
        argument.memory = copy->second.data();
    }
    return request;
}

/// Compares each array that the kernel changes. The arguments of `plan` have both their buffers and their copies.
std::optional<LaunchFinding> first_difference(const LaunchPlan& plan) {
    constexpr std::uint64_t piece = std::uint64_t{1} << 20;
    for (std::size_t number = 0; number < plan.formula.arrays.size(); ++number) {
        const formula::Storage& array = plan.formula.arrays[number];
        const bool is_changed = std::ranges::any_of(plan.formula.nodes, [&](const formula::Node& node) {
            return is_access(node.operation) && node.operation != formula::Operation::load && node.value.bits == number;
        });
        if (array.scope != formula::Storage::Scope::argument || !is_changed || is_internal(array)) continue;
        const LaunchArgument& argument = plan.argument(array.variable);
        const std::size_t size = bytes_of(array.type);
        for (std::uint64_t first = 0; first < argument.length; first += piece) {
            std::vector<std::byte> found(std::min(piece, argument.length - first) * size);
            argument.buffer->read(found, (argument.offset + first) * size);
            const std::byte* const wanted = argument.memory + (argument.offset + first) * size;
            const std::size_t at =
                (std::mismatch(found.begin(), found.end(), wanted).first - found.begin()) / size * size;
            if (at == found.size()) continue;
            return LaunchFinding{.kind = LaunchFinding::Kind::difference,
                                 .array = number,
                                 .index = first + at / size,
                                 .values = {Number{array.type, load(array.type, &found[at])},
                                            Number{array.type, load(array.type, wanted + at)}}};
        }
    }
    return std::nullopt;
}

std::string in_words(const ThreadAccess& access) {
    constexpr std::array verbs{"", "reads", "stores into", "atomically updates"};
    return fmt::format("thread ({}) of group ({}) {} it at line {}", fmt::join(access.thread, ", "),
                       fmt::join(access.group, ", "), verbs.at(static_cast<std::size_t>(access.kind)), access.line);
}

std::string in_words(const LaunchFinding& finding, const formula::Storage& array) {
    const std::string element = fmt::format("{}[{}]", array.name, static_cast<std::int64_t>(finding.index));
    const std::string first = in_words(finding.accesses[0]), second = in_words(finding.accesses[1]);
    switch (finding.kind) {
    case LaunchFinding::Kind::race: return fmt::format("a race on {}: {}, and {}", element, first, second);
    case LaunchFinding::Kind::unset: return fmt::format("{} has not been set, and {}", element, first);
    case LaunchFinding::Kind::outside: return fmt::format("{} is out of range, and {}", element, first);
    default:
        return fmt::format("{} is {} on the device, and {} on the reference", element, to_string(finding.values[0]),
                           to_string(finding.values[1]));
    }
}

}  // namespace

void launch_verified(const LaunchPlan& plan, const runtime::Progress& progress,
                     const std::function<std::optional<FailedCheck>()>& on_device, LaunchResult& result) {
    progress.report(0);
    HostCopies copies;
    const LaunchRequest request = on_host(plan.request, copies);
    const LaunchPlan serial{request, plan.formula, plan.groups, plan.threads};
    RaceDetector detector(serial);
    try {
        result.failure = launch_reference(serial, progress, &detector);
    } catch (const RaceDetector::Stop&) {  // the detector has the finding
    }
    result.finding = detector.finding();
    const auto passes = [&] { return !result.finding || result.finding->kind == LaunchFinding::Kind::order; };
    if (!passes()) result.failure.reset();  // which may only follow from the finding
    if (passes() && !result.failure && on_device) {
        result.failure = on_device();
        if (auto difference = result.failure ? std::nullopt : first_difference(serial)) {
            if (result.finding) difference->accesses = result.finding->accesses;
            result.finding = difference;
        }
    }
    runtime::Verification& verification = result.report.verification.emplace();
    verification = {detector.watched_share(), "all " + io::counted(plan.groups * plan.threads, "thread")};
    if (result.finding) result.finding->name_offset = plan.formula.arrays[result.finding->array].offset;
    if (!passes()) verification.difference = in_words(*result.finding, plan.formula.arrays[result.finding->array]);
    if (passes() && verification.share < 1)
        result.report.warnings.push_back(
            fmt::format("races and unset elements were looked for in only the first {} elements that the kernel used; "
                        "verify a smaller launch to cover all",
                        io::with_commas(detector.watched_elements())));
}

}  // namespace lockstep::array
