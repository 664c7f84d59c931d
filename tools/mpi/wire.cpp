// MPI's own errors are left fatal, which ends the whole job.

#include "wire.hpp"

#include <mpi.h>

#include <algorithm>
#include <array>
#include <list>
#include <mutex>

namespace lockstep::mpi {
namespace {

class MpiWire final : public Wire {
public:
    MpiWire() {
        rank = rank_in(MPI_COMM_WORLD);
        int number = 0;
        MPI_Comm_size(MPI_COMM_WORLD, &number);
        ranks = number;
        MPI_Comm node = MPI_COMM_NULL;
        MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
        rank_on_node = rank_in(node);
        MPI_Comm_free(&node);
        std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
        MPI_Get_processor_name(name.data(), &number);
        host.assign(name.data(), number);
    }

    ~MpiWire() override {
        while (!outgoing_.empty() || !std::ranges::all_of(incoming_, &Transfer::done)) pump();
        MPI_Finalize();
    }

    void send(std::size_t to, Channel channel, Packet packet) override {
        const std::scoped_lock lock(mutex_);
        Transfer& transfer = outgoing_.emplace_back(Transfer{channel, {}, std::move(packet.words)});
        MPI_Isend(transfer.sent->data(), static_cast<int>(transfer.sent->size() / Packet::word_bytes), MPI_UINT64_T,
                  static_cast<int>(to), static_cast<int>(channel), MPI_COMM_WORLD, &transfer.request);
    }

    std::optional<Letter> poll(Channel channel, std::optional<std::size_t> from) override {
        const std::scoped_lock lock(mutex_);
        pump();
        const auto next = std::ranges::find_if(incoming_, [&](const Transfer& transfer) {
            return transfer.channel == channel && transfer.letter.from == from.value_or(transfer.letter.from);
        });
        if (next == incoming_.end() || !next->done) return std::nullopt;
        Letter letter = std::move(next->letter);
        incoming_.erase(next);
        letter.bytes.resize(letter.bytes.size() - letter.bytes.back());
        return letter;
    }

    bool flushed() override {
        const std::scoped_lock lock(mutex_);
        pump();
        return outgoing_.empty();
    }

private:
    struct Transfer {
        Channel channel;
        Letter letter;  ///< that is received
        std::shared_ptr<const std::string> sent;
        MPI_Request request = MPI_REQUEST_NULL;
        bool done = false;

        bool test() {
            int flag = 0;
            MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
            return done = flag != 0;
        }
    };

    static std::size_t rank_in(MPI_Comm group) {
        int number = 0;
        MPI_Comm_rank(group, &number);
        return number;
    }

    /// Starts to receive whatever has arrived, so that no sender waits for this rank to ask.
    void pump() {
        for (Transfer& transfer : outgoing_) transfer.test();
        outgoing_.remove_if([](const Transfer& transfer) { return transfer.done; });
        for (int found = 0;;) {
            MPI_Message message = MPI_MESSAGE_NULL;
            MPI_Status status{};
            MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &message, &status);
            if (found == 0) break;
            int words = 0;
            MPI_Get_count(&status, MPI_UINT64_T, &words);
            Transfer& transfer = incoming_.emplace_back(
                Transfer{static_cast<Channel>(status.MPI_TAG),
                         {static_cast<std::size_t>(status.MPI_SOURCE), std::string(words * Packet::word_bytes, '\0')}});
            MPI_Imrecv(transfer.letter.bytes.data(), words, MPI_UINT64_T, &message, &transfer.request);
        }
        for (Transfer& transfer : incoming_) transfer.test();
    }

    std::mutex mutex_;
    std::list<Transfer> outgoing_, incoming_;
};

}  // namespace
}  // namespace lockstep::mpi

lockstep::mpi::Wire* lockstep_open_wire() {
    int provided = MPI_THREAD_SINGLE;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    return provided >= MPI_THREAD_SERIALIZED ? new lockstep::mpi::MpiWire() : nullptr;
}
