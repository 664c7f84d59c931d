#pragma once
// What a workload gives a crew to do. team.hpp has the typed way to it.

#include "runtime/job.hpp"

#include <memory>
#include <string_view>

namespace lockstep::runtime {

class Parcel;

/// Of a task's own units: rows, points, strands.
struct Range {
    std::uint64_t first = 0, count = 0;

    [[nodiscard]] std::uint64_t end() const { return first + count; }
};

/// The ranges that suit a worker.
struct Grain {
    std::uint64_t least = 1;  ///< a shorter one takes no less time
    std::uint64_t most = 1;
    bool paces_itself = false;  ///< it reports progress, so a worker that is alone may be given `most` at once
};

/// Messages between the members of a crew. Those from one member to another keep their order.
class Post {
public:
    virtual ~Post() = default;

    /// Does not wait.
    virtual void send(std::size_t member, std::string bytes) = 0;
    virtual std::string receive(std::size_t member, const Progress& progress) = 0;
};

/// What a member has to work with.
struct Seat {
    Device* device = nullptr;  ///< null for the serial reference
    Post* post = nullptr;      ///< null for a member that is alone
};

/// A task's setup, an order or a reply. Only the task's type knows what it points to.
using Value = std::shared_ptr<const void>;

/// A task that is open on one member.
class Worker {
public:
    virtual ~Worker() = default;

    [[nodiscard]] virtual Grain grain() const = 0;
    virtual Value work(const void* order, Range range, const Progress& progress) = 0;
};

struct TaskType {
    struct Codec {
        void (*pack)(Parcel&, const void*);
        Value (*unpack)(Parcel&);
    };

    std::string_view name;
    Codec setup, order, reply;
    std::unique_ptr<Worker> (*open)(const void* setup, const Seat& seat);
};

}  // namespace lockstep::runtime
