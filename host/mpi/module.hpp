#pragma once
// What the program finds in the MPI module.

#include "runtime/scheduler/transport.hpp"

namespace lockstep::runtime {

/// MPI waits for ever on a link that is cut, so the ranks send each other heartbeats.
struct RankWatch {
    double silence_seconds = 0;  ///< after which a rank counts as lost
    /// Runs on a thread of its own, and must end the process. Rank 0 gets the cause, and the others an empty text.
    void (*on_loss)(const std::string& cause) = nullptr;
};

}  // namespace lockstep::runtime

/// Joins the job. It gives null if MPI cannot be called from two threads in turn.
extern "C" lockstep::runtime::Transport* lockstep_open_transport(const lockstep::runtime::RankWatch& watch);
