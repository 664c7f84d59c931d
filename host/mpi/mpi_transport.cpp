// All that Lockstep needs of MPI, in a module that is loaded only under a launcher. MPI's own errors are left fatal,
// which ends the whole job.

#include "mpi/module.hpp"

#include <mpi.h>

#include <array>
#include <list>
#include <map>
#include <thread>
#include <vector>

namespace lockstep::runtime {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::microseconds;

/// MPI counts in `int`, so messages go as whole words, which lifts their limit to 16 GiB.
constexpr std::size_t word_bytes = 8;

/// The tag of heartbeats, which follows those of the channels. A heartbeat is one word: one of these two, or the rank
/// that its sender has lost.
constexpr int heartbeat_tag = 100;
constexpr std::uint64_t alive = ~std::uint64_t{0}, leaving = alive - 1;
/// Silence is counted in a rank's own beats, and not by the clock, so that a job may be suspended as a whole.
constexpr int beats_until_lost = 20;

class MpiTransport final : public Transport {
public:
    explicit MpiTransport(const RankWatch& watch) : watch_(watch) {
        rank = rank_in(MPI_COMM_WORLD);
        int number = 0;
        MPI_Comm_size(MPI_COMM_WORLD, &number);
        ranks = number;
        MPI_Comm node = MPI_COMM_NULL;
        MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
        rank_on_node = rank_in(node);
        MPI_Comm_free(&node);
        HostName name{};
        MPI_Get_processor_name(name.data(), &number);
        host.assign(name.data(), number);
        hosts_.resize(rank == 0 ? ranks : 0);
        MPI_Gather(name.data(), MPI_MAX_PROCESSOR_NAME, MPI_CHAR, hosts_.data(), MPI_MAX_PROCESSOR_NAME, MPI_CHAR, 0,
                   MPI_COMM_WORLD);
        // Messages pass between rank 0 and each other rank, and between neighbours.
        for (std::size_t other = 0; other < ranks; ++other) {
            if (other != rank && (rank == 0 || other == 0 || other == rank + 1 || other + 1 == rank))
                missed_beats_[other] = 0;
        }
        for (const auto& entry : missed_beats_) partners_.push_back(entry.first);
        heart_ = std::thread([this] { beat(); });
    }

    ~MpiTransport() override {
        std::unique_lock lock(mutex_);
        is_leaving_ = true;
        for (const std::size_t partner : partners_) send_beat(partner, leaving);
        while (!outgoing_.empty() || !incoming_.empty() || !missed_beats_.empty()) {
            lock.unlock();
            std::this_thread::sleep_for(make_progress());
            lock.lock();
        }
        has_left_ = true;
        lock.unlock();
        left_.notify_one();
        heart_.join();
        MPI_Finalize();
    }

    void send(std::size_t to, Channel channel, Message message) override {
        message.from = rank;
        if (to == rank) return inbox_.put(channel, std::move(message));
        if (message.bytes->empty()) *message.bytes = message.serialize(message.value.get());
        const std::scoped_lock lock(mutex_);
        Transfer& transfer = outgoing_.emplace_back(Transfer{channel, {.bytes = message.bytes}});
        MPI_Isend(message.bytes->data(), static_cast<int>(message.bytes->size() / word_bytes), MPI_UINT64_T,
                  static_cast<int>(to), static_cast<int>(channel), MPI_COMM_WORLD, &transfer.request);
        last_traffic_ = Clock::now();
    }

    std::optional<Message> receive(Channel channel, std::optional<std::size_t> from, microseconds timeout) override {
        if (from == rank) return inbox_.take(channel, from, timeout);
        for (const auto end = Clock::now() + timeout;;) {
            const microseconds nap = make_progress();
            if (auto message = inbox_.take(channel, from, std::min(nap, timeout))) return message;
            if (Clock::now() >= end) return std::nullopt;
        }
    }

    bool flush(microseconds timeout) override {
        for (const auto end = Clock::now() + timeout; Clock::now() < end;) {
            const microseconds nap = make_progress();
            if (const std::scoped_lock lock(mutex_); outgoing_.empty()) return true;
            std::this_thread::sleep_for(nap);
        }
        return false;
    }

private:
    using HostName = std::array<char, MPI_MAX_PROCESSOR_NAME>;

    struct Transfer {
        Channel channel;
        Message message;
        MPI_Request request = MPI_REQUEST_NULL;

        bool is_done() {
            int flag = 0;
            MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
            return flag != 0;
        }
    };

    static std::size_t rank_in(MPI_Comm group) {
        int number = 0;
        MPI_Comm_rank(group, &number);
        return number;
    }

    void send_beat(std::size_t to, std::uint64_t word) {
        const auto bytes = std::make_shared<std::string>(reinterpret_cast<const char*>(&word), word_bytes);
        Transfer& transfer = outgoing_.emplace_back(Transfer{{}, {.bytes = bytes}});
        MPI_Isend(bytes->data(), 1, MPI_UINT64_T, static_cast<int>(to), heartbeat_tag, MPI_COMM_WORLD,
                  &transfer.request);
    }

    void receive_beat(MPI_Message& arrived, std::size_t from) {
        std::uint64_t word = 0;
        MPI_Mrecv(&word, 1, MPI_UINT64_T, &arrived, MPI_STATUS_IGNORE);
        if (word == leaving)
            missed_beats_.erase(from);
        else if (word == alive)
            missed_beats_[from] = 0;
        else
            watch_.on_loss(name_of(word) + " has not answered " + name_of(from));
    }

    [[nodiscard]] std::string name_of(std::size_t other) const {
        return "rank " + std::to_string(other) + " on " + hosts_.at(other).data();
    }

    /// Only rank 0 speaks. Another rank gives it time to, because a launcher kills all ranks when one ends. It gives
    /// rank 0 time to notice a loss for itself, too, since the rank that is cut off would blame its neighbour.
    void note_silence(std::size_t partner, int beats) {
        if (rank == 0 && beats == beats_until_lost) watch_.on_loss(name_of(partner) + " has not answered");
        if (rank != 0 && partner != 0 && beats == beats_until_lost + 3 && !is_leaving_) send_beat(0, partner);
        if (beats == beats_until_lost + 10) watch_.on_loss("");
    }

    void beat() {
        const std::chrono::duration<double> pause(watch_.silence_seconds / beats_until_lost);
        std::unique_lock lock(mutex_);
        while (!left_.wait_for(lock, pause, [&] { return has_left_; })) {
            for (const std::size_t partner : partners_)
                if (!is_leaving_) send_beat(partner, alive);
            for (auto& [partner, beats] : missed_beats_) note_silence(partner, ++beats);
            lock.unlock();
            for (int poll = 0; poll < 10; ++poll) make_progress();  // MPI takes one step of a connection in each call
            lock.lock();
        }
    }

    /// Starts to receive whatever has arrived, so that no sender waits for this rank to ask, and delivers what is
    /// whole. Returns how long to sleep before the next call: a small share of the time without traffic. MPI's own
    /// waits spin.
    microseconds make_progress() {
        const std::scoped_lock lock(mutex_);
        outgoing_.remove_if([](Transfer& transfer) { return transfer.is_done(); });
        for (int found = 0;;) {
            MPI_Message arrived = MPI_MESSAGE_NULL;
            MPI_Status status{};
            MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &arrived, &status);
            if (found == 0) break;
            if (status.MPI_TAG == heartbeat_tag) {
                receive_beat(arrived, status.MPI_SOURCE);
                continue;
            }
            int words = 0;
            MPI_Get_count(&status, MPI_UINT64_T, &words);
            Transfer& transfer =
                incoming_.emplace_back(Transfer{static_cast<Channel>(status.MPI_TAG),
                                                {.bytes = std::make_shared<std::string>(words * word_bytes, '\0'),
                                                 .from = static_cast<std::size_t>(status.MPI_SOURCE)}});
            MPI_Imrecv(transfer.message.bytes->data(), words, MPI_UINT64_T, &arrived, &transfer.request);
        }
        if (!incoming_.empty()) last_traffic_ = Clock::now();
        for (; !incoming_.empty() && incoming_.front().is_done(); incoming_.pop_front())
            inbox_.put(incoming_.front().channel, std::move(incoming_.front().message));
        const auto quiet = std::chrono::duration_cast<microseconds>(Clock::now() - last_traffic_);
        return std::clamp(quiet / 16, microseconds(20), microseconds(1000));
    }

    const RankWatch watch_;
    std::vector<HostName> hosts_;  ///< on rank 0
    std::vector<std::size_t> partners_;
    std::thread heart_;
    Inbox inbox_;
    std::mutex mutex_;  ///< for MPI, and for the members below
    std::list<Transfer> outgoing_, incoming_;
    Clock::time_point last_traffic_ = Clock::now();
    std::map<std::size_t, int> missed_beats_;  ///< of each partner that has not left
    bool is_leaving_ = false, has_left_ = false;
    std::condition_variable left_;
};

}  // namespace
}  // namespace lockstep::runtime

lockstep::runtime::Transport* lockstep_open_transport(const lockstep::runtime::RankWatch& watch) {
    int provided = MPI_THREAD_SINGLE;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    return provided >= MPI_THREAD_SERIALIZED ? new lockstep::runtime::MpiTransport(watch) : nullptr;
}
