#pragma once

#include "mpi/wire.hpp"

#include <memory>

namespace lockstep::cli {

/// What `mpirun` or `srun` has told this process.
struct Launch {
    std::size_t rank = 0, ranks = 1;

    /// One rank if there is no launcher, or if LOCKSTEP_MPI is 0.
    static Launch from_environment();
};

/// Loads the MPI module and joins the other ranks. If it cannot, rank 0 throws SystemError and the others get null.
std::unique_ptr<mpi::Wire> join(const Launch& launch);

}  // namespace lockstep::cli
