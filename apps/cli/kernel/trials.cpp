#include "cli/kernel/trials.hpp"

#include "array/raw/causes.hpp"
#include "array/raw/compare.hpp"
#include "array/raw/run.hpp"
#include "cli/kernel/request.hpp"
#include "io/text.hpp"
#include "jobs/array_options.hpp"
#include "jobs/figures.hpp"
#include "runtime/device_choice.hpp"
#include "runtime/open_device.hpp"
#include "runtime/quirks.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

namespace lockstep::cli {
namespace {

constexpr std::uint64_t max_elements_in_text = 256, max_elements_in_json = 10'000;
constexpr double default_max_seconds = 60;

/// A launch, with what went in and what came out.
struct Trial {
    std::shared_ptr<const raw::Kernel> kernel;
    raw::Grid grid;
    std::vector<raw::Argument> arguments;
    raw::Outcome outcome;
    std::string label;  ///< what sets it apart from the others, as in " with groups of 64"

    /// Nothing for a parameter that is no array.
    [[nodiscard]] std::optional<array::Array> result(std::size_t i) const {
        return kernel->parameters()[i].is_buffer() ? std::optional(arguments[i].view(outcome.contents[i]))
                                                   : std::nullopt;
    }
};

/// The first array in which two trials differ, in words. Empty if there is none.
std::string difference_between(const Trial& a, const Trial& b, std::uint64_t ulps) {
    for (std::size_t i = 0; i < a.arguments.size(); ++i) {
        const raw::Parameter& parameter = a.kernel->parameters()[i];
        if (!parameter.is_buffer() || parameter.is_const) continue;
        const array::Array ours = *a.result(i), theirs = *b.result(buffer_named(*b.kernel, parameter.name));
        if (ours.count() != theirs.count())
            return fmt::format("{} has {}{}, and {}{}", parameter.name, io::counted(ours.count(), "number"), a.label,
                               theirs.count(), b.label);
        if (const auto difference = raw::compare(ours, theirs, {ulps, true}))
            return difference->text(parameter.name, ours.shape(), a.label, b.label);
    }
    return "";
}

std::string size_text(std::uint64_t bytes) {
    if (bytes < 100'000) return io::counted(bytes, "byte");
    return fmt::format("{:.1f} MiB", std::ldexp(static_cast<double>(bytes), -20));
}

class Trials {
public:
    Trials(const Arguments& arguments, KernelChild& child)
        : arguments_(arguments), child_(child), request_(arguments),
          max_seconds_(arguments.seconds("max-seconds").value_or(default_max_seconds)),
          outputs_(child.is_simulated() ? std::span<const std::string>() : request_.saved_paths,
                   {"npy", "png", "csv"}) {
        arguments.only_with("range", outputs_.has("png") || child.is_simulated(), "[:save=ARGUMENT=FILE.png:]");
        for (const raw::Given& given : request_.values)
            if (given.input) inputs_.push_back(*given.input);
        for (const array::Inputs* const list : {&std::as_const(inputs_), &request_.expected})
            for (const array::Input& input : *list)
                for (const std::string& warning : input.warnings) warn(warning);
        open_devices();
        is_table_ = request_.variants.size() * std::max<std::size_t>(request_.groups.size(), 1) * devices_.size() > 1;
    }

    void run_all() {
        for (const KernelRequest::Variant& variant : request_.variants) {
            std::vector<std::shared_ptr<const raw::Kernel>> kernels;
            for (const auto& device : devices_)
                tolerating(label_for(variant, nullptr, *device),
                           [&] { kernels.push_back(build(*device, variant.build)); });
            if (kernels.empty()) continue;
            runtime::RawKernel::Limits limits = kernels.front()->limits();
            for (const auto& kernel : kernels)
                limits.kernel_group = std::min(limits.kernel_group, kernel->limits().kernel_group);
            for (const raw::Sides& group :
                 request_.groups.empty() ? std::vector{default_group(request_.global, limits)} : request_.groups)
                run_on_each(kernels, variant, group);
        }
        if (!first_) std::rethrow_exception(refusal_);
    }

    void finish() {
        const Trial& trial = *first_;
        const raw::Outcome& outcome = trial.outcome;
        std::string text;
        Json json{{"kernel", trial.kernel->name()}, {"arrays", Json::object()}, {"changed", Json::array()}};
        for (std::size_t i = 0; i < trial.arguments.size(); ++i) text += show_array(trial, i, json);
        if (json["changed"].empty()) text += "no array changed\n";
        json.update(rows_.front());
        json.erase("device"), json.erase("defines"), json.erase("agrees");
        text += is_table_ ? table() : summary(trial);
        if (is_table_) json["runs"] = rows_;
        if (is_table_ || runtime::names_several(spec_)) json["agree"] = agree_;
        if (!causes_.empty()) json["causes"] = causes_;
        if (!request_.expected.empty() && findings_.empty())
            text += request_.ulps == 0 ? "as expected\n"
                                       : fmt::format("as expected, within {}\n", io::counted(request_.ulps, "ulp"));
        const std::vector<std::string> files = findings_.empty() ? save(trial) : std::vector<std::string>();
        if (!files.empty()) text += fmt::format("wrote {}\n", fmt::join(files, ", "));
        json.update({{"findings", findings_},
                     {"compute_seconds", outcome.kernel_seconds + outcome.copy_seconds},
                     {"files", files}});
        for (const auto& device : devices_)
            json["devices"].push_back(
                {{"name", device->info().name}, {"share", 1.0 / static_cast<double>(devices_.size())}});
        child_.show(std::move(json), text);
    }

private:
    void warn(const std::string& message) { child_.warn(worded(message, as_option)); }

    void open_devices() {
        spec_ = child_.is_simulated() ? "oclgrind" : device_spec(arguments_);
        if (runtime::names_reference(spec_))
            throw input_error("kernel needs an OpenCL device, and not the reference; choose one with [:device:]");
        for (const std::string& problem : runtime::inventory().problems) warn(problem + "; run `lockstep doctor`");
        for (const runtime::DeviceInfo* const info : runtime::choose_devices(runtime::inventory().devices, spec_)) {
            devices_.push_back(std::make_unique<runtime::Device>(*info));
            if (runtime::cuts_loops_short(*info))
                warn(fmt::format("\"{}\" silently ends a work-item's loops after 65,535 passes in all", info->name));
        }
        if (devices_.size() == 1 && runtime::names_several(spec_))
            warn("there is only one device, so no drivers were compared");
    }

    /// Each finding is kept once for its `subject`, however many trials show it.
    void add_finding(const raw::Finding& finding, const std::string& subject) {
        if (subjects_.insert(finding.kind + ' ' + subject).second) findings_.push_back(json_of(finding));
    }

    void add_finding(const Trial& trial, const std::string& kind, const std::string& message,
                     const std::string& subject = {}) {
        add_finding(request_.source.at_function(trial.kernel->name(), kind, message), subject);
    }

    /// One row of a table may fail to build or to fit, while the others run.
    void tolerating(const std::string& label, const std::function<void()>& work) {
        try {
            work();
        } catch (const InputError& error) {
            if (!refusal_) refusal_ = std::current_exception();
            const std::string message = worded(message_of(error), as_option);
            add_finding({"refused", fmt::format("no run{}: {}", label, message), request_.source.name(), 1}, message);
        }
    }

    [[nodiscard]] std::string label_for(const KernelRequest::Variant& variant, const raw::Sides* group,
                                        const runtime::Device& device) const {
        std::string label = variant.label.empty() ? "" : " with " + variant.label;
        if (group != nullptr && request_.groups.size() > 1) label += " in groups of " + group->text();
        return devices_.size() > 1 ? fmt::format("{} on device {} ({})", label, device.info().index, device.info().name)
                                   : label;
    }

    std::shared_ptr<const raw::Kernel> build(runtime::Device& device, const raw::BuildOptions& options) {
        child_.begin_build(device.info().name);
        return std::make_shared<const raw::Kernel>(device, request_.source, options);
    }

    /// Starts from the user's values, whatever earlier launches have stored.
    Trial launch(Trial trial) {
        const raw::Kernel& kernel = *trial.kernel;
        trial.outcome = run(kernel, trial.grid, trial.arguments, [&](std::span<const std::uint64_t> addresses) {
            for (std::size_t i = 0; i < addresses.size(); ++i) {
                if (addresses[i] == 0) continue;
                simulated_arrays_.push_back({kernel.parameters()[i].name, addresses[i],
                                             trial.arguments[i].contents.bytes.size(), kernel.parameters()[i].bytes});
                child_.tell("arrays", simulated_arrays_);
            }
            child_.begin_launch(kernel.name(), kernel.device().info().name, max_seconds_);
        });
        child_.end_launch();
        return trial;
    }

    void run_on_each(std::span<const std::shared_ptr<const raw::Kernel>> kernels, const KernelRequest::Variant& variant,
                     const raw::Sides& group) {
        std::optional<Trial> on_first_device;
        for (const auto& kernel : kernels) {
            const std::string label = label_for(variant, &group, kernel->device());
            tolerating(label, [&] {
                std::vector<std::string> warnings;
                Trial trial{
                    kernel, {request_.global, group}, raw::bind(*kernel, request_.values, group, warnings), {}, label};
                for (const std::string& warning : warnings) warn(warning);
                if (!first_) prepare_files(trial);
                trial = launch(std::move(trial));
                if (child_.is_simulated()) return static_cast<void>(first_.emplace(trial));
                for (const raw::Finding& finding : trial.outcome.stray_stores)
                    add_finding(finding, finding.message.substr(0, finding.message.find('[')));
                check_expectations(trial);
                const double seconds = repeat(trial);
                const bool agrees = on_first_device ? devices_agree(*on_first_device, trial, variant.build)
                                                    : !first_ || variants_agree(trial);
                add_row(trial, variant, seconds, agrees);
                if (!first_) first_ = trial;
                if (!on_first_device) on_first_device = trial;
            });
        }
    }

    [[nodiscard]] std::uint32_t launches() const { return request_.repeats.value_or(is_table_ ? 3 : 1); }

    /// Gives the median time of all launches.
    double repeat(const Trial& trial) {
        std::vector<double> times{trial.outcome.kernel_seconds};
        while (times.size() < launches()) {
            Trial again = launch(trial);
            times.push_back(again.outcome.kernel_seconds);
            again.label = " in another launch";
            if (const std::string difference = difference_between(trial, again, request_.ulps); !difference.empty())
                add_finding(trial, "unsteady",
                            "the results change from launch to launch, as a race or an unset value makes them: " +
                                difference);
        }
        std::ranges::sort(times);
        return times[(times.size() - 1) / 2];
    }

    void check_expectations(const Trial& trial) {
        for (const array::Input& wanted : request_.expected) {
            const array::Array found = *trial.result(buffer_named(*trial.kernel, wanted.name));
            if (found.count() != wanted.array.count())
                add_finding(trial, "expectation",
                            fmt::format("{} has the shape {}, and {} was expected", wanted.name,
                                        array::to_string(found.shape()), array::to_string(wanted.array.shape())),
                            wanted.name);
            else if (const auto difference = raw::compare(found, wanted.array, {request_.ulps}))
                add_finding(trial, "expectation",
                            "not as expected: " +
                                difference->text(wanted.name, found.shape(), trial.label, " was expected"),
                            wanted.name);
        }
    }

    bool variants_agree(const Trial& trial) {
        const std::string difference = difference_between(*first_, trial, request_.ulps);
        if (!difference.empty()) add_finding(trial, "disagreement", "the runs disagree: " + difference, "variants");
        return difference.empty();
    }

    bool devices_agree(const Trial& first, const Trial& second, const raw::BuildOptions& options) {
        const std::string difference = difference_between(first, second, request_.ulps);
        const std::string subject = std::to_string(second.kernel->device().info().index);
        if (difference.empty() || subjects_.contains("disagreement " + subject)) return difference.empty();
        const auto again = [&](Trial trial, const raw::BuildOptions& changed) {
            trial.kernel = build(trial.kernel->device(), changed);
            return launch(std::move(trial));
        };
        const raw::Causes causes =
            subjects_.contains("unsteady ")
                ? raw::Causes{{}, "Mend the changing results first"}
                : find_causes(request_.source, options, first.kernel->device().info(), second.kernel->device().info(),
                              [&](const raw::BuildOptions& a, const raw::BuildOptions& b) {
                                  return difference_between(again(first, a), again(second, b), request_.ulps).empty();
                              });
        causes_.insert(causes.names.begin(), causes.names.end());
        add_finding(first, "disagreement",
                    fmt::format("the devices disagree: {}.\n{}.", difference, causes.explanation), subject);
        return false;
    }

    void add_row(const Trial& trial, const KernelRequest::Variant& variant, double seconds, bool agrees) {
        const runtime::DeviceInfo& info = trial.kernel->device().info();
        const raw::Grid& grid = trial.grid;
        agree_ = agree_ && agrees;
        Json defines = Json::object();
        for (const runtime::Define& define : variant.build.defines) defines[define.name] = define.value;
        rows_.push_back({{"device", info.name},
                         {"defines", defines},
                         {"group", std::vector(grid.group.sizes.begin(), grid.group.sizes.begin() + grid.group.axes)},
                         {"groups", grid.groups.count()},
                         {"work_items", grid.items.count()},
                         {"idle", grid.idle()},
                         {"global_bytes", trial.outcome.global_bytes},
                         {"local_bytes", trial.outcome.local_bytes},
                         {"kernel_seconds", seconds},
                         {"copy_seconds", trial.outcome.copy_seconds},
                         {"agrees", agrees}});
        const auto row = [&](std::string device, std::string macros, std::vector<std::string> cells) {
            if (request_.variants.size() > 1) cells.insert(cells.begin(), std::move(macros));
            if (devices_.size() > 1) cells.insert(cells.begin(), std::move(device));
            table_.push_back(std::move(cells));
        };
        if (table_.empty()) row("device", "-D", {"group", "groups", "idle", "local memory", "kernel", "results"});
        row(fmt::format("{} {}", info.index, info.name), variant.label,
            {grid.group.text(), grid.groups.text(), io::with_commas(grid.idle()), size_text(trial.outcome.local_bytes),
             duration(seconds) + (trial.outcome.is_timed_by_device ? "" : " (host's clock)"),
             !first_  ? "first"
             : agrees ? "same"
                      : "DIFFER"});
    }

    [[nodiscard]] std::string median_note() const {
        return launches() > 1 ? fmt::format(", the median of {} launches", launches()) : "";
    }

    [[nodiscard]] std::string table() const {
        const bool is_rounded = std::ranges::any_of(rows_, [](const Json& row) { return row["idle"] != 0; });
        return fmt::format(
            "\n{}\n{}each time is the kernel's alone{}{}\n{}", aligned(table_),
            is_rounded ? fmt::format("--global {} is rounded up to whole groups\n", request_.global.text()) : "",
            median_note(), devices_.size() == 1 ? ", on " + devices_.front()->info().name : "",
            !agree_ || rows_.size() == 1 ? ""
            : request_.ulps == 0         ? "all agree, bit for bit\n"
                                         : fmt::format("all agree within {}\n", io::counted(request_.ulps, "ulp")));
    }

    [[nodiscard]] std::string summary(const Trial& trial) const {
        const raw::Outcome& outcome = trial.outcome;
        const raw::Grid& grid = trial.grid;
        return fmt::format("\n{}{}\nmemory: {} global, {} local in each group\n{} took {} by the {}'s clock{}, and the "
                           "copies {}, on {}\n",
                           grid.idle() == 0 ? ""
                                            : fmt::format("--global {} is rounded up to {}, for whole groups\n",
                                                          grid.asked.text(), grid.items.text()),
                           grid.text(), size_text(outcome.global_bytes), size_text(outcome.local_bytes),
                           trial.kernel->name(), duration(rows_.front()["kernel_seconds"]),
                           outcome.is_timed_by_device ? "device" : "host", median_note(),
                           duration(outcome.copy_seconds), devices_.front()->info().name);
    }

    static std::string show_array(const Trial& trial, std::size_t i, Json& json) {
        const auto result = trial.result(i);
        if (!result) return "";
        const std::string& name = trial.kernel->parameters()[i].name;
        const array::Shape& shape = result->shape();
        const std::uint64_t listed = array::count_of(array::Shape(shape.begin(), std::ranges::find(shape, 0U)));
        std::string elements;
        if (listed <= max_elements_in_json) json["arrays"][name] = describe(*result, elements);
        if (trial.outcome.contents[i].bytes == trial.arguments[i].contents.bytes) return "";
        json["changed"].push_back(name);
        if (listed <= max_elements_in_text)
            return fmt::format("{} ={}{}\n", name, shape.size() > 1 ? '\n' : ' ', elements);
        std::vector<std::string> firsts;
        for (std::uint64_t at = 0; at < 6; ++at) firsts.push_back(to_string(result->at(at)));
        return fmt::format("{} changed: {} {}, starting {} ...\n", name, to_string(result->type()),
                           array::to_string(shape), fmt::join(firsts, ", "));
    }

    /// Before the first launch, so that a file that cannot take its array costs no run.
    void prepare_files(const Trial& trial) {
        sinks_.clear();
        for (const array::Input& wanted : request_.expected) {
            buffer_named(*trial.kernel, wanted.name);
            if (!wanted.path.empty()) outputs_.spare(wanted.path);
        }
        const array::PngScale scale = read_scale(arguments_, inputs_);
        for (Outputs::Entry& output : outputs_) {
            const std::string& name = request_.saved_names[sinks_.size()];
            const array::Layout& layout = trial.arguments[buffer_named(*trial.kernel, name)].layout;
            for (const array::Input& input : inputs_) {
                const bool loses_nothing = input.name == name && input.is_whole_file &&
                                           (output.format != "npy" || input.array.type() == layout.type);
                if (!input.path.empty() && !loses_nothing && io::is_same_file(input.path, output.file.path()))
                    refuse_to_replace(input.path);
            }
            std::string unused;
            Outputs::Entry rehearsal(output.format, output.file.path(), unused);
            sink_for(rehearsal, scale)->begin(layout);
            sinks_.push_back(sink_for(output, scale));
        }
    }

    std::vector<std::string> save(const Trial& trial) {
        for (std::size_t i = 0; i < sinks_.size(); ++i) {
            const array::Array result = *trial.result(buffer_named(*trial.kernel, request_.saved_names[i]));
            std::vector<std::byte> elements(result.count() * bytes_of(result.type()));
            result.read(0, elements);
            sinks_[i]->begin({result.type(), result.shape()});
            sinks_[i]->write(elements);
        }
        return outputs_.commit();
    }

    const Arguments& arguments_;
    KernelChild& child_;
    const KernelRequest request_;
    double max_seconds_;
    array::Inputs inputs_;
    Outputs outputs_;
    std::vector<std::unique_ptr<array::Sink>> sinks_;
    std::string spec_;
    std::vector<std::unique_ptr<runtime::Device>> devices_;
    bool is_table_ = false, agree_ = true;
    std::optional<Trial> first_;
    std::exception_ptr refusal_;
    Json rows_ = Json::array(), findings_ = Json::array(), simulated_arrays_ = Json::array();
    Table table_;
    std::set<std::string> subjects_, causes_;
};

}  // namespace

Exit run_trials(const Arguments& arguments, KernelChild& child) {
    Trials trials(arguments, child);
    trials.run_all();
    if (child.is_simulated())
        child.show(Json::object(), "");
    else
        trials.finish();
    return Exit::done;
}

}  // namespace lockstep::cli
