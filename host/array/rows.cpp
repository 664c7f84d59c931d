#include "array/rows.hpp"

#include "array/kernel_arguments.hpp"
#include "array/raw/guard_zone.hpp"
#include "array/rows_plan.hpp"
#include "array/stream.hpp"
#include "io/error.hpp"
#include "io/text.hpp"
#include "runtime/pacer.hpp"
#include "runtime/quirks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

namespace lockstep::array {
namespace {

using Sizes = std::map<std::string, std::uint64_t>;

Shape joined(Shape outer, const Shape& core) {
    outer.insert(outer.end(), core.begin(), core.end());
    return outer;
}

/// An input's last axes, whose sizes are recorded under their names.
Layout match(const Input& input, const Signature::Core& core, Sizes& sizes) {
    const Shape& shape = input.array.shape();
    const auto fail = [&](std::string_view why) {
        throw input_error("{} has the shape {}, which must end in ({}){}", input.name, to_string(shape),
                          fmt::join(core, ","), why);
    };
    if (shape.size() < core.size()) fail("");
    Layout row{input.array.type(), {shape.end() - std::ssize(core), shape.end()}};
    for (std::size_t axis = 0; axis < core.size(); ++axis) {
        const auto fixed = io::to_integer<std::uint64_t>(core[axis]);
        const std::uint64_t size = fixed ? *fixed : sizes.try_emplace(core[axis], row.shape[axis]).first->second;
        if (size != row.shape[axis]) fail(fixed ? "" : fmt::format(", where {} is already {}", core[axis], size));
    }
    return row;
}

void check_counts(const RowsRequest& request) {
    const Signature& signature = request.signature;
    if (request.inputs.size() != signature.inputs.size())
        throw input_error("the signature has {}, and the job {}; give one NAME=INPUT for each",
                          io::counted(signature.inputs.size(), "input"), request.inputs.size());
    if (request.dtypes.size() > 1 && request.dtypes.size() != signature.outputs.size())
        throw input_error("the signature has {}; give one dtype for all, or one for each",
                          io::counted(signature.outputs.size(), "output"));
    for (const auto& entry : request.sizes)
        if (std::ranges::count(signature.names, entry.first) == 0)
            throw input_error("the signature has no size called '{}'", io::printable(entry.first));
}

RowsPlan plan_rows(const RowsRequest& request) {
    check_inputs(request.inputs);
    check_counts(request);
    const Signature& signature = request.signature;
    RowsPlan plan;
    Sizes sizes = request.sizes;
    std::vector<std::size_t> ranks;
    for (std::size_t i = 0; i < request.inputs.size(); ++i) {
        plan.inputs.push_back(match(request.inputs[i], signature.inputs[i], sizes));
        ranks.push_back(signature.inputs[i].size());
    }
    plan.outer = common_shape(request.inputs, ranks);
    for (const std::string& name : signature.names) {
        if (!sizes.contains(name)) throw input_error("no input has the size {0}; give it with [:dim={0}=N:]", name);
        plan.sizes.push_back(sizes[name]);
    }
    for (std::size_t i = 0; const Signature::Core& core : signature.outputs) {
        Layout& row = plan.outputs.emplace_back();
        row.type = request.dtypes.empty() ? plan.inputs.front().type : request.dtypes[i++ % request.dtypes.size()];
        for (const std::string& size : core)
            row.shape.push_back(sizes.contains(size) ? sizes[size] : *io::to_integer<std::uint64_t>(size));
    }
    return plan;
}

/// The rows of one launch: some tens of MiB and enough to fill the device, within the device's memory.
std::uint64_t most_rows(const RowsPlan& plan, const runtime::Device& device) {
    std::uint64_t bytes = 1;
    for (const auto* layouts : {&plan.inputs, &plan.outputs})
        for (const Layout& row : *layouts) bytes += row.bytes();
    const runtime::DeviceInfo& info = device.info();
    const std::uint64_t wanted = std::max({(std::min<std::uint64_t>(info.compute_units, 4) << 23) / bytes,
                                           std::uint64_t{4} * info.compute_units, device.items_to_fill()});
    return std::max<std::uint64_t>(1, std::min(wanted, info.max_buffer_bytes / 2 / bytes));
}

/// A launch holds at least one row of each array.
void check_room(const RowsPlan& plan, const runtime::Device& device) {
    std::uint64_t total = 0, largest = 0;
    for (const auto* layouts : {&plan.inputs, &plan.outputs}) {
        for (const Layout& row : *layouts) {
            total += row.bytes() + 2 * DeviceArray::padding;
            largest = std::max<std::uint64_t>(largest, row.bytes() + 2 * DeviceArray::padding);
        }
    }
    device.require_memory(total, largest);
}

/// An output's rows in one launch, between two guard zones.
class GuardedRows {
public:
    static constexpr std::size_t zone_bytes = DeviceArray::padding;

    /// Gives `output` the rows, as zeros.
    GuardedRows(runtime::Device& device, std::size_t number, const Layout& row, const Piece& piece, DeviceArray& output)
        : number_(number), row_(row), piece_(piece), buffer_(device.buffer<std::byte>(bytes() + 2 * zone_bytes)) {
        buffer_.clear();
        const std::vector<std::byte> zone = raw::guard_zone(number, zone_bytes);
        buffer_.write(zone);
        buffer_.write(zone, zone_bytes + bytes());
        if (runtime::loses_track_of_buffers(device.info())) {
            std::vector<std::byte> whole(buffer_.size());
            buffer_.read(whole);
            buffer_.write(whole);
        }
        output.place_in(DeviceRoom{&buffer_, zone_bytes});
        output.resize({row.type, joined({piece.count}, row.shape)});
    }

    /// Starts to copy the zones back, behind the launch, and lets go of the rows.
    void fetch_zones() {
        const runtime::Buffer<std::byte> buffer = std::move(buffer_);
        before_ = buffer.download(zone_bytes);
        after_ = buffer.download(zone_bytes, zone_bytes + bytes());
    }

    void check(const std::string& path) const {
        const auto index = raw::stray_store(number_, before_.get(), after_.get(), row_.bytes(), bytes_of(row_.type));
        if (!index) return;
        throw make_error<VerificationError>(ErrorKind::verification,
                                            "{}: row stored out of bounds, at index {} of OUT{}, whose rows have {} "
                                            "(seen in row {}); check its indices against the signature",
                                            path, *index, number_, io::counted(row_.count(), "element"),
                                            piece_.first + (*index < 0 ? 0 : piece_.count - 1));
    }

private:
    [[nodiscard]] std::uint64_t bytes() const { return piece_.count * row_.bytes(); }

    std::size_t number_;
    Layout row_;
    Piece piece_;
    runtime::Buffer<std::byte> buffer_;
    runtime::Download<std::byte> before_, after_;
};

}  // namespace

runtime::Needs needs_of(const RowsRequest& request) {
    const RowsPlan plan = plan_rows(request);
    if (std::ranges::count(plan.inputs, Type::f64, &Layout::type) == 0 &&
        std::ranges::count(plan.outputs, Type::f64, &Layout::type) == 0)
        return {};
    return {runtime::Needs::Doubles::drivers, "float32 arrays"};
}

runtime::Report rows(const RowsRequest& request, runtime::Device& device, const runtime::Progress& progress,
                     std::span<Sink* const> sinks) {
    const RowsPlan plan = plan_rows(request);
    for (std::size_t i = 0; i < sinks.size(); ++i)
        sinks[i]->begin({plan.outputs[i].type, joined(plan.outer, plan.outputs[i].shape)});
    check_room(plan, device);
    const runtime::Kernel kernel = build_rows(request, plan, device);

    runtime::ComputeClock clock(&device);
    StreamJob job{.slices = count_of(plan.outer), .outputs = {sinks.begin(), sinks.end()}};
    for (std::size_t i = 0; const Layout& row : plan.inputs) {
        const Array& array = request.inputs[i++].array;
        const bool shared = array.count() == row.count();  // by all rows
        job.inputs.push_back(shared ? StreamInput{array}
                                    : StreamInput{array.broadcast_to(joined(plan.outer, row.shape)), row.count()});
    }
    // Nothing says how long the user's function takes, so each piece is sized by the time of the one before.
    runtime::Pacer pacer(1, most_rows(plan, device), device.items_to_fill());
    job.piece_at = [&](std::uint64_t first) { return Piece{first, std::min(pacer.size(), job.slices - first)}; };
    std::deque<GuardedRows> unchecked;
    job.on_finished = [&, before = clock.seconds()](const Piece& piece) mutable {
        for (std::size_t i = 0; i < plan.outputs.size(); ++i, unchecked.pop_front())
            unchecked.front().check(request.path);
        const double now = clock.seconds();
        pacer.record(piece.count, now - std::exchange(before, now));
    };
    job.in_place = false;
    job.fits_twice = most_rows(plan, device) > 1;
    job.compute = [&](const Piece& piece, DeviceArrays inputs, DeviceArrays outputs) {
        KernelArguments arguments;
        for (std::size_t i = 0; i < inputs.size(); ++i) arguments.add(inputs[i]).add(job.inputs[i].slice.value_or(0));
        for (std::size_t i = 0; const Layout& row : plan.outputs) {
            unchecked.emplace_back(device, i, row, piece, outputs[i]);
            arguments.add(outputs[i++]).add(row.count());
        }
        for (const std::uint64_t size : plan.sizes) arguments.add(size);
        arguments.add(piece.count).launch(kernel, {{piece.count}, {device.shape() == runtime::Shape::cpu ? 1U : 64U}});
        std::for_each(unchecked.end() - std::ssize(plan.outputs), unchecked.end(),
                      std::mem_fn(&GuardedRows::fetch_zones));
    };
    stream(job, device, clock, progress);

    runtime::Report report{clock.seconds()};
    if (runtime::cuts_loops_short(device.info()))
        report.warnings.push_back(
            fmt::format("\"{}\" silently ends a row's loops after 65,535 passes in all, so long rows are wrong",
                        device.info().name));
    return report;
}

}  // namespace lockstep::array
