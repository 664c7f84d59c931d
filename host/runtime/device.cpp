#include "runtime/device.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "runtime/built_kernel.hpp"
#include "runtime/emulation/emulation.hpp"
#include "runtime/program_builder.hpp"
#include "runtime/quirks.hpp"
#include "runtime/source_log.hpp"
#include "runtime/stopwatch.hpp"

#include <algorithm>
#include <bit>
#include <map>

namespace lockstep::runtime {

struct Device::Programs {
    struct Entry {
        cl::Program program;
        std::map<std::string, Kernel> kernels;
    };

    BinaryCache cache;
    /// By a file's path with the defines, then by its text. Assembling the source takes longer than a small job.
    std::map<std::string, std::map<std::string, Entry, std::less<>>> entries;

    Entry& entry_for(const SourceFile& file, const Defines& defines, Reals reals) {
        std::string variant = std::to_string(static_cast<int>(reals)).append(file.path);
        for (const Define& define : defines) variant.append("\n").append(define.name).append("=").append(define.value);
        auto& by_text = entries[variant];
        const auto known = by_text.find(file.text);
        return known != by_text.end() ? known->second : by_text[std::string(file.text)];
    }
};

Device::Device(DeviceInfo info, const DeviceOptions& options)
    : info_(std::move(info)), shape_(options.shape.value_or(info_.type == DeviceType::cpu ? Shape::cpu : Shape::gpu)),
      queue_(std::make_shared<Queue>(info_)),
      programs_(std::make_unique<Programs>(Programs{BinaryCache(options.cache_folder)})) {
    queue_->drop_cached_buffers = [this] { constants_.clear(); };
}

Device::~Device() {
    queue_->drop_cached_buffers = nullptr;
    clFinish(queue_->commands());  // a driver's threads must not outlive the program
}

bool Device::has_failed() const {
    return queue_->failed();
}

void Device::reopen() {
    auto fresh = std::make_shared<Queue>(info_);
    clFinish(queue_->commands());
    fresh->build_seconds = queue_->build_seconds;
    programs_->entries.clear();
    constants_.clear();
    fresh->drop_cached_buffers = queue_->drop_cached_buffers;
    queue_->abandon();
    queue_ = std::move(fresh);
}

void Device::correct_arithmetic(FloatSupport fp32, FloatSupport fp64) {
    programs_->entries.clear();
    info_.fp32 = fp32;
    info_.fp64 = fp64;
}

const BinaryCache& Device::cache() const {
    return programs_->cache;
}

std::size_t Device::items_to_fill() const {
    // A compute unit of NVIDIA's has 128 lanes, one of AMD's 64, and one of Intel's 8 threads of 8 to 32.
    return std::size_t{info_.compute_units} * (info_.type == DeviceType::cpu ? 1 : 128);
}

unsigned Device::lanes(std::size_t element_bytes) const {
    if (shape_ == Shape::gpu) return 1;
    const unsigned bytes = std::bit_floor(std::clamp(info_.vector_bytes, 16U, 64U));
    return std::min(16U, bytes / static_cast<unsigned>(element_bytes));
}

unsigned Device::value_of(const Tunable& tunable) const {
    const auto chosen = tuning_.find(tunable.name);
    const bool valid = chosen != tuning_.end() && std::ranges::count(tunable.choices, chosen->second) != 0;
    return valid ? chosen->second : tunable.default_value;
}

void Device::require_memory(std::uint64_t total_bytes, std::uint64_t largest_buffer_bytes) const {
    const auto require = [&](std::uint64_t needed, std::uint64_t available, std::string_view where) {
        if (needed <= available) return;
        const auto [more, less] = io::distinct_sizes(needed, available);
        throw make_error<SystemError>(
            ErrorKind::memory, "this job needs {} {}, and \"{}\" allows {}; try a smaller job or another [:device:]",
            more, where, info_.name, less);
    };
    require(total_bytes, info_.global_memory_bytes, "of device memory");
    require(largest_buffer_bytes, info_.max_buffer_bytes, "in one buffer");
}

void Device::check_buffer_size(std::size_t count, std::size_t element_bytes) const {
    require_memory(0, std::min<std::uint64_t>(count, UINT64_MAX / element_bytes) * element_bytes);
}

Memory Device::constant_memory(const std::shared_ptr<const void>& owner, std::span<const std::byte> bytes) {
    if (borrows_host_memory(info_) && !bytes.empty()) return borrow(bytes).memory();
    std::erase_if(constants_, [](const Constant& constant) { return constant.owner.expired(); });
    const auto known = std::ranges::find(constants_, bytes.data(), &Constant::address);
    if (known != constants_.end()) return known->memory;
    Memory memory(queue_, bytes.size(), bytes.data());
    if (bytes.size() <= most_idle_bytes) constants_.push_back({owner, bytes.data(), memory});
    return memory;
}

std::string Device::source_for(const SourceFile& file, Defines defines, Reals reals) {
    emulation::Emulated emulated;
    if (reals != Reals::drivers)
        emulated = {reals == Reals::exact ? !info_.fp32.is_exact() : !info_.fp32.is_sound, !info_.fp64.is_exact(),
                    shape_ == Shape::gpu};
    defines.emplace_back("EXACT_DIVIDE_SQRT", info_.fp32.exact_divide_sqrt || emulated.floats);
    const auto ask = [&](const std::string& source, std::size_t count) {
        const auto answers = buffer<int>(count);
        kernel({"the driver's macros", source}, "ask", {}, Reals::drivers)({}, answers);
        std::vector<int> values(count);
        answers.read(values);
        return values;
    };
    return emulation::emulate_reals(assemble_source(file, defines), emulated, ask);
}

Kernel Device::kernel(std::string_view path, const std::string& name, const Defines& defines, Reals reals) {
    return kernel(embedded_kernel(path), name, defines, reals);
}

Kernel Device::kernel(const SourceFile& file, const std::string& name, const Defines& defines, Reals reals) {
    const Stopwatch stopwatch;
    const double built_before = queue_->build_seconds;  // emulation builds a kernel of its own on the way
    Programs::Entry& entry = programs_->entry_for(file, defines, reals);
    if (SourceLog::is_listening())
        SourceLog::record(&entry, info_.name, name, options_for(info_),
                          [&] { return source_for(file, defines, reals); });
    if (const auto known = entry.kernels.find(name); known != entry.kernels.end()) return known->second;

    if (entry.program() == nullptr)
        entry.program = build_program(*queue_, info_, programs_->cache, file.path, source_for(file, defines, reals));
    Kernel result = queue_->checked([&] {
        const cl::Kernel kernel(entry.program, name.c_str());
        const auto required = kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(queue_->device);
        return Kernel(std::make_shared<Kernel::Built>(Kernel::Built{
            .queue = queue_,
            .kernel = kernel,
            .max_group_size =
                std::max<std::size_t>(1, kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(queue_->device)),
            .max_group_sides = {info_.max_group_sides[0], info_.max_group_sides[1]},
            .required_group = {required[0], required[1]}}));
    });
    entry.kernels.emplace(name, result);
    queue_->build_seconds = built_before + stopwatch.seconds();
    return result;
}

void Device::flush() {
    queue_->checked([&] { queue_->commands.flush(); });
}

void Device::finish() {
    queue_->finish();
}

double Device::busy_seconds_during(const std::function<void()>& work) const {
    struct Watch {
        Stopwatch stopwatch;
        std::atomic<double> idle_from = HUGE_VAL;
    };
    const auto watch = std::make_shared<Watch>();
    const auto note = [](cl_event /*event*/, cl_int /*status*/, void* held) {
        const std::unique_ptr<std::shared_ptr<Watch>> own(static_cast<std::shared_ptr<Watch>*>(held));
        (*own)->idle_from = (*own)->stopwatch.seconds();
    };
    cl::Event end = queue_->end_of_work();
    queue_->checked([&] {
        auto held = std::make_unique<std::shared_ptr<Watch>>(watch);
        // Wine passes on no callbacks. All of the work's time then counts.
        if (clSetEventCallback(end(), CL_COMPLETE, note, held.get()) == CL_SUCCESS) static_cast<void>(held.release());
        queue_->commands.flush();
    });
    work();
    return std::min(watch->idle_from.load(), watch->stopwatch.seconds());
}

double Device::kernel_seconds(const std::function<void()>& work) {
    finish();
    return queue_->checked([&] {
        const auto restore = [ordinary = queue_->commands](Queue* queue) {
            clFinish(queue->commands());
            queue->commands = ordinary;
            queue->launches.reset();
        };
        const std::unique_ptr<Queue, decltype(restore)> profiling(queue_.get(), restore);
        profiling->commands = cl::CommandQueue(queue_->context, queue_->device, CL_QUEUE_PROFILING_ENABLE);
        profiling->launches.emplace();
        work();
        finish();
        cl_ulong nanoseconds = 0;
        for (const cl::Event& launch : *profiling->launches)
            nanoseconds += launch.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                           launch.getProfilingInfo<CL_PROFILING_COMMAND_START>();
        return 1e-9 * static_cast<double>(nanoseconds);
    });
}

double Device::build_seconds() const {
    return queue_->build_seconds;
}

}  // namespace lockstep::runtime
