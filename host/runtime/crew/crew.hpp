#pragma once

#include "runtime/crew/task.hpp"

#include <exception>
#include <span>

namespace lockstep::runtime {

struct Call {
    enum class Kind { open, work, close };

    Kind kind = Kind::close;
    const TaskType* type = nullptr;
    Value value;  ///< the setup or the order
    Range range;
};

struct Answer {
    std::size_t member = 0;
    Value reply;  ///< to work
    Grain grain;  ///< to opening
    double seconds = 0, build_seconds = 0;
    std::exception_ptr error;
};

/// The devices that share a job: one, several in this process, or one in each process of a cluster. It carries calls to
/// its members and their answers back. A member has one call at a time, and a crew one `Team`.
class Crew {
public:
    struct Member {
        std::string model;  ///< the device's name
        std::string host;   ///< in a cluster
        double work = 0;    ///< done so far, in pixels, samples or cells
        bool lost = false;  ///< its device has failed
    };

    virtual ~Crew() = default;

    /// Does not wait.
    virtual void call(std::size_t member, Call call) = 0;
    /// The next answer, or nothing after some milliseconds. Work that runs on this thread reports to `progress`.
    virtual std::optional<Answer> wait(const Progress& progress) = 0;
    /// Asks a member to answer soon, without finishing.
    virtual void cancel(std::size_t member) = 0;

    bool survives_failures = true;  ///< whether the other members redo a failed one's work
    std::vector<Member> members;
    std::vector<std::string> warnings;
    double build_seconds = 0;  ///< for which all members were kept waiting by their compilers
};

/// Works on the calling thread. `device` is null for the reference.
std::unique_ptr<Crew> make_solo_crew(Device* device);

/// Works on a thread for each device.
std::unique_ptr<Crew> make_thread_crew(std::span<Device* const> devices);

/// "reference" for null.
std::string name_of(const Device* device);

}  // namespace lockstep::runtime
