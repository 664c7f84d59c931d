#pragma once
// All that the program needs of MPI. It lives in a module that is loaded only under a launcher.

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

namespace lockstep::mpi {

enum class Channel { calls, cancels, answers, post, interrupts };

struct Letter {
    std::size_t from = 0;
    std::string bytes;
};

/// Bytes to send, whose copies share their memory. MPI counts in `int`, so they are padded to whole words, which lifts
/// the limit to 16 GiB. The last byte tells how many are padding.
struct Packet {
    static constexpr std::size_t word_bytes = 8;

    std::shared_ptr<const std::string> words;

    Packet(std::string bytes = {}) {
        const std::size_t padding = word_bytes - bytes.size() % word_bytes;
        words = std::make_shared<std::string>(std::move(bytes.append(padding, static_cast<char>(padding))));
    }
};

/// Any thread may call it, and no call waits. Messages move on only while somebody polls.
class Wire {
public:
    /// Finishes the sends, and leaves the job together with the other ranks.
    virtual ~Wire() = default;

    /// Letters on one channel from one rank to another keep their order.
    virtual void send(std::size_t to, Channel channel, Packet packet) = 0;
    /// The next letter, from that rank or from any.
    virtual std::optional<Letter> poll(Channel channel, std::optional<std::size_t> from) = 0;
    /// Whether all that was sent has left.
    virtual bool flushed() = 0;

    std::size_t rank = 0, ranks = 0;
    std::size_t rank_on_node = 0;
    std::string host;
};

}  // namespace lockstep::mpi

/// Joins the job. It gives null if MPI cannot be called from two threads in turn.
extern "C" __attribute__((visibility("default"))) lockstep::mpi::Wire* lockstep_open_wire();
