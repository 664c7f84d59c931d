#include "cli/ranks.hpp"

#include "cli/interrupts.hpp"
#include "io/error.hpp"
#include "io/text.hpp"
#include "mpi/module.hpp"
#include "os/process.hpp"
#include "runtime/backend.hpp"

#include <array>

namespace lockstep::cli {

namespace {

std::unique_ptr<runtime::Transport> transport;

double rank_timeout() {
    const std::string text = os::environment("LOCKSTEP_RANK_TIMEOUT");
    const std::optional<double> seconds = text.empty() ? 60 : io::to_real(text);
    if (seconds && *seconds >= 1 && *seconds <= 1e6) return *seconds;
    throw input_error("LOCKSTEP_RANK_TIMEOUT cannot be '{}'; it is a number of seconds, from 1 to 1e6",
                      io::printable(text));
}

void fail_for_lost_rank(const std::string& cause) {
    fail_at_once(cause.empty() ? ""
                               : fmt::format("{} for {} s, so its node or the network has failed; run the job "
                                             "again, which resumes from any checkpoint",
                                             cause, rank_timeout()));
}

}  // namespace

Launcher Launcher::from_environment() {
    if (os::environment("LOCKSTEP_MPI") == "0") return {};
    // Open MPI's mpirun, MPICH's, and srun. SLURM_NTASKS would not do: a batch script has that too.
    constexpr std::array<std::array<const char*, 2>, 3> names{{{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                                               {"PMI_RANK", "PMI_SIZE"},
                                                               {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}}};
    for (const auto& [rank_name, size_name] : names) {
        const auto rank = io::to_integer<std::size_t>(os::environment(rank_name));
        const auto size = io::to_integer<std::size_t>(os::environment(size_name));
        if (rank && size) return {*rank, *size};
    }
    return {};
}

bool join_ranks(const Launcher& launcher) {
    const auto refuse = [&](std::string_view cause, std::string_view fix) {
        if (launcher.rank != 0) return false;
        throw system_failure(
            "this is one of {} processes, but {}; {}, or set LOCKSTEP_MPI=0 to run them as separate jobs",
            launcher.ranks, cause, fix);
    };
    try {
        rank_timeout();
    } catch (const InputError&) {
        if (launcher.rank == 0) throw;
        return false;
    }
    // Open MPI's own plug-ins need its symbols to be global.
    const os::Library module(os::program_path().parent_path() / LOCKSTEP_MPI_MODULE, true);
    if (!module.error.empty())
        return refuse(fmt::format("this Lockstep has no MPI support ({})", module.error),
                      "install Open MPI and build it again");
    const auto open = reinterpret_cast<decltype(&lockstep_open_transport)>(module.symbol("lockstep_open_transport"));
    report_crashes_as("MPI crashed as it started; run the job again, or try another launcher");
    transport.reset(open({rank_timeout(), fail_for_lost_rank}));
    report_crashes_as("");
    if (!transport) return refuse("its MPI library allows no threads", "use another one");
    if (transport->ranks == launcher.ranks) return true;
    transport.reset();
    return refuse("MPI cannot find the others", "use the mpirun of Lockstep's own MPI library, or srun --mpi=pmix");
}

runtime::Transport* ranks() {
    return transport.get();
}

void leave_ranks() {
    if (transport && transport->rank == 0) runtime::stop_ranks(*transport);
    transport.reset();
}

}  // namespace lockstep::cli
