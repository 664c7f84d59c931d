#include "cli/cluster/link.hpp"

#include "life/engines/strip_task.hpp"
#include "lockstep/error.hpp"
#include "mandelbrot/band_task.hpp"
#include "montecarlo/hit_task.hpp"
#include "montecarlo/strand_task.hpp"
#include "runtime/crew/team.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

namespace lockstep::cli {
namespace {

using runtime::Call;
using runtime::Parcel;
using runtime::TaskType;

const TaskType& task_named(std::string_view name) {
    using runtime::task_type;
    for (const TaskType* type : {&task_type<mandelbrot::BandTask>(), &task_type<montecarlo::HitTask>(),
                                 &task_type<montecarlo::StrandTask>(), &task_type<life::StripTask>()}) {
        if (type->name == name) return *type;
    }
    throw SystemError("the ranks do not run the same Lockstep; install one version on every node");
}

const TaskType::Codec& codec_of(const Call& call) {
    return call.kind == Call::Kind::open ? call.type->setup : call.type->order;
}

}  // namespace

Failure Failure::of(const std::exception_ptr& error) {
    try {
        if (error) std::rethrow_exception(error);
        return {};
    } catch (const Cancelled&) {
        return {Kind::cancelled};
    } catch (const InputError& input) {
        return {Kind::input, input.what()};
    } catch (const std::bad_alloc&) {
        return {Kind::system, "out of memory; use more ranks, or try a smaller job"};
    } catch (const std::exception& other) {
        return {Kind::system, other.what()};
    }
}

std::exception_ptr Failure::from(std::size_t rank, const std::string& host) const {
    if (kind == Kind::none) return nullptr;
    if (kind == Kind::cancelled) return std::make_exception_ptr(Cancelled());
    const std::string text = fmt::format("rank {} on {}: {}", rank, host, message);
    return kind == Kind::input ? std::make_exception_ptr(InputError(text)) : std::make_exception_ptr(SystemError(text));
}

std::string call_bytes(const Call& call) {
    Parcel parcel;
    parcel.pack(call.kind, std::string(call.type->name), call.range);
    if (call.kind != Call::Kind::close) codec_of(call).pack(parcel, call.value.get());
    return parcel.take_bytes();
}

Call read_call(std::string bytes) {
    Parcel parcel(std::move(bytes));
    Call call;
    std::string name;
    parcel(call.kind, name, call.range);
    call.type = &task_named(name);
    if (call.kind != Call::Kind::close) call.value = codec_of(call).unpack(parcel);
    return call;
}

std::string answer_bytes(const runtime::Answer& answer, const TaskType& type) {
    Parcel parcel;
    parcel.pack(answer.grain, answer.seconds, answer.build_seconds, Failure::of(answer.error), answer.reply != nullptr);
    if (answer.reply) type.reply.pack(parcel, answer.reply.get());
    return parcel.take_bytes();
}

runtime::Answer read_answer(mpi::Letter letter, const TaskType& type, const std::string& host) {
    Parcel parcel(std::move(letter.bytes));
    runtime::Answer answer{letter.from};
    parcel(answer.grain, answer.seconds, answer.build_seconds);
    answer.error = parcel.unpack<Failure>().from(letter.from, host);
    if (parcel.unpack<bool>()) answer.reply = type.reply.unpack(parcel);
    return answer;
}

std::chrono::microseconds nap_after(const runtime::Stopwatch& waiting) {
    return std::chrono::microseconds(static_cast<int>(std::clamp(1e6 * waiting.seconds() / 16, 20.0, 1000.0)));
}

mpi::Letter await(mpi::Wire& wire, mpi::Channel channel, std::size_t from, const runtime::Progress& progress) {
    for (const runtime::Stopwatch waiting;; std::this_thread::sleep_for(nap_after(waiting))) {
        if (auto letter = wire.poll(channel, from)) return std::move(*letter);
        progress.report(0);
    }
}

/// It also sees this rank's own letters off, because nothing moves them once the caller waits for its device.
std::string WirePost::receive(std::size_t member, const runtime::Progress& progress) {
    mpi::Letter letter = await(wire_, mpi::Channel::post, member, progress);
    for (const runtime::Stopwatch waiting; !wire_.flushed(); progress.report(0))
        std::this_thread::sleep_for(nap_after(waiting));
    return std::move(letter.bytes);
}

}  // namespace lockstep::cli
