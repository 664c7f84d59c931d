#pragma once

#include "cli/cluster/link.hpp"
#include "runtime/device.hpp"

namespace lockstep::cli {

/// This process as one rank of several. Rank 0 runs the command, and the others only answer its crew's calls, so they
/// read no file and print nothing.
class Cluster {
public:
    explicit Cluster(std::unique_ptr<mpi::Wire> wire);
    /// On rank 0 this ends the others.
    ~Cluster();
    Cluster(const Cluster&) = delete;
    Cluster& operator=(const Cluster&) = delete;

    /// The one that exists, or null.
    static Cluster* current();

    [[nodiscard]] bool leads() const { return wire_->rank == 0; }

    /// Opens this rank's device. Null for the reference.
    [[nodiscard]] std::unique_ptr<runtime::Device> open_device(const Briefing& briefing,
                                                               std::vector<std::string>& warnings) const;

    /// For rank 0, once: has the others open their devices, and makes a crew of them and `own`.
    std::unique_ptr<runtime::Crew> muster(const Briefing& briefing, runtime::Device* own);

    /// For the others: returns when rank 0 has finished.
    void serve();

private:
    void answer_calls(runtime::Device* device);

    std::unique_ptr<mpi::Wire> wire_;
};

}  // namespace lockstep::cli
