#pragma once
// Memory, and facts about the machine.

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace lockstep::os {

/// The most memory that this process could get: the machine's with its swap, or less where a container, a batch system
/// or `ulimit` sets a limit.
std::uint64_t memory_limit();

/// The number of cores that this process may run on; at least 1.
std::size_t usable_cores();

/// Page-aligned memory that a device can use in place. Large blocks ask for huge pages, because faulting in fresh small
/// ones costs several times as much as a simple kernel.
std::shared_ptr<std::byte> allocate_pages(std::size_t bytes);

/// Gives this thread IEEE 754's default arithmetic: it rounds to nearest, keeps denormals and traps nothing.
void reset_floating_point();

/// The names of this user and this machine, which a report must leave out.
std::vector<std::string> private_names();

/// The distribution, the kernel and the processor: "Debian GNU/Linux 12 (bookworm), Linux 6.1.0, x86_64".
std::string describe_system();

}  // namespace lockstep::os
