#pragma once

#include "io/error.hpp"
#include "runtime/job.hpp"
#include "runtime/scheduler/transport.hpp"

#include <exception>
#include <functional>

namespace lockstep::runtime {

/// A run of a task's own units: rows, points, samples.
struct Range {
    std::uint64_t first = 0, count = 0;

    [[nodiscard]] std::uint64_t end() const { return first + count; }
};

/// The lengths of range that suit a task on one device.
struct RangeLimits {
    std::uint64_t least = 1;  ///< a shorter range takes no less time
    std::uint64_t most = 1;
    bool paces_itself = false;  ///< the task reports progress, so a worker that is alone may be given `most` at once
};

class Worker;

/// A task that is open on a worker, without its types. scheduler.hpp makes one from a workload's class.
class OpenTask {
public:
    using Opener = std::unique_ptr<OpenTask> (*)(const Message& setup, Worker&);

    virtual ~OpenTask() = default;

    [[nodiscard]] virtual RangeLimits limits() const = 0;
    virtual Message run(const Message& arguments, Range range, const Progress& progress) = 0;

    /// Lets any worker find a task by its name. Returns true.
    static bool add_opener(std::string_view name, Opener opener);
};

/// What the scheduler asks of a worker. The setup or the arguments follow in a message of their own.
struct Request {
    enum class Kind { start, open, run, close, stop };

    Kind kind = Kind::stop;
    std::string task;
    Range range;

    void serialize(auto& archive) { archive(kind, task, range); }
};

/// What a worker threw. In another process it is an InputError, a SystemError or Cancelled, and names its origin.
struct WorkerError {
    std::exception_ptr thrown;
    std::string origin;

    [[nodiscard]] Diagnostic described() const;
    static std::exception_ptr rebuilt(const Diagnostic& diagnostic);

    void save(auto& archive) const {
        const Diagnostic sent = described();
        archive(sent.kind, sent.setting, sent.place, sent.cause, sent.remedy);
    }
    void load(auto& archive) {
        Diagnostic got;
        archive(got.kind, got.setting, got.place, got.cause, got.remedy);
        thrown = rebuilt(got);
    }
};

/// A worker's answer to a request.
struct Response {
    std::size_t worker = 0;
    RangeLimits limits;  ///< the task's, once it is open
    double seconds = 0, build_seconds = 0;
    WorkerError error;
    bool interrupted = false;  ///< the worker's process has been told to stop
    bool has_result = false;
    Message result;  ///< what a range gave; it travels behind the rest

    void serialize(auto& archive) { archive(worker, limits, seconds, build_seconds, error, interrupted, has_result); }
};

/// Runs tasks on one device or on the reference, one request at a time.
class Worker {
public:
    /// `transport` is null for a worker that is alone.
    Worker(Target target, Transport* transport) : target_(target), transport_(transport) {}

    [[nodiscard]] Target target() const { return target_; }
    /// A worker that is alone gets every range of a job, in order.
    [[nodiscard]] bool is_alone() const { return transport_ == nullptr; }

    /// Pass data between the workers of one task. Sending does not wait.
    void send(std::size_t worker, std::string bytes);
    std::string receive(std::size_t worker, const Progress& progress);

    /// Carries out a request. An error goes into the response.
    Response respond(const Request& request, const Message& body, const Progress& progress);

    /// Responds to what comes over the transport, until it is told to stop.
    void serve(const std::function<bool()>& interrupted = {});

private:
    Target target_;
    Transport* transport_;
    std::unique_ptr<OpenTask> task_;
};

/// Waits for a message as long as it takes, unless `progress` cancels.
Message await(Transport& transport, Channel channel, std::size_t from, const Progress& progress = {});

/// Where a rank runs, for errors: "rank 3 on node7".
std::string origin_of(const Transport& transport);

}  // namespace lockstep::runtime
