#pragma once

#include "runtime/scheduler/worker.hpp"

#include <span>
#include <thread>

namespace lockstep::runtime {

/// The workers that share a job, seen from the scheduler. Each has one request at a time, and a pool one `Scheduler`.
class WorkerPool {
public:
    struct Entry {
        std::string device_name;
        std::string host;            ///< the machine's name, under MPI
        double work = 0;             ///< done so far, in pixels, samples or cells
        bool lost = false;           ///< its device has failed
        std::uint64_t requests = 0;  ///< sent so far
    };

    /// One worker, which runs on the calling thread.
    explicit WorkerPool(Target target);
    /// A thread for each target.
    explicit WorkerPool(std::span<const Target> targets);
    /// A worker on each rank. Rank 0's own has a thread, so that the caller is free to keep the others busy. The others
    /// are serving already, and the caller fills in their entries.
    WorkerPool(Target own, Transport& ranks);
    ~WorkerPool();
    WorkerPool(const WorkerPool&) = delete;
    WorkerPool& operator=(const WorkerPool&) = delete;

    /// Sends a request without waiting. A request to close has no `body`.
    void send(std::size_t worker, const Request& request, const Message& body = {});
    /// The next response, or nothing after some milliseconds. Work that runs on this thread reports to `progress`.
    std::optional<Response> receive(const Progress& progress);
    /// Asks a worker to respond soon, without finishing.
    void cancel(std::size_t worker);

    std::vector<Entry> workers;
    bool survives_failures = true;  ///< whether the others redo a failed worker's ranges
    std::vector<std::string> warnings;
    double build_seconds = 0;            ///< the time for which compilers kept all workers waiting
    std::function<void()> on_interrupt;  ///< is called once, if another rank has been told to stop

private:
    void start_thread(Target target, Transport& transport);

    // For the one worker on the calling thread.
    std::optional<Worker> inline_worker_;
    std::optional<std::pair<Request, Message>> pending_;

    std::vector<std::unique_ptr<Transport>> own_transports_;
    Transport* transport_ = nullptr;
    std::vector<std::thread> threads_;  ///< one for each worker in this process
};

}  // namespace lockstep::runtime
