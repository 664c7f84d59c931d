#include "runtime/scheduler/worker_pool.hpp"

#include "lockstep/error.hpp"
#include "runtime/scheduler/serialization.hpp"

#include <utility>

namespace lockstep::runtime {
namespace {

class ThreadTransport final : public Transport {
public:
    ThreadTransport(std::shared_ptr<std::vector<Inbox>> inboxes, std::size_t number) : inboxes_(std::move(inboxes)) {
        rank = number;
        ranks = inboxes_->size();
    }

    void send(std::size_t to, Channel channel, Message message) override {
        message.from = rank;
        (*inboxes_)[to].put(channel, std::move(message));
    }

    std::optional<Message> receive(Channel channel, std::optional<std::size_t> from,
                                   std::chrono::microseconds timeout) override {
        return (*inboxes_)[rank].take(channel, from, timeout);
    }

private:
    std::shared_ptr<std::vector<Inbox>> inboxes_;
};

}  // namespace

WorkerPool::WorkerPool(Target target) : workers{{target.name()}} {
    inline_worker_.emplace(target, nullptr);
}

WorkerPool::WorkerPool(std::span<const Target> targets) {
    const auto inboxes = std::make_shared<std::vector<Inbox>>(targets.size());
    for (const Target target : targets)
        start_thread(target, *own_transports_.emplace_back(std::make_unique<ThreadTransport>(inboxes, workers.size())));
    transport_ = own_transports_.front().get();
}

WorkerPool::WorkerPool(Target own, Transport& ranks) : survives_failures(false), transport_(&ranks) {
    start_thread(own, ranks);
    workers.resize(ranks.ranks);
}

WorkerPool::~WorkerPool() {
    for (std::size_t worker = 0; worker < threads_.size(); ++worker) {
        transport_->send(worker, Channel::requests, message_with(Request{Request::Kind::stop}));
        threads_[worker].join();
    }
}

void WorkerPool::start_thread(Target target, Transport& transport) {
    workers.push_back({target.name(), transport.host});
    threads_.emplace_back([target, &transport] { Worker(target, &transport).serve(); });
}

void WorkerPool::send(std::size_t worker, const Request& request, const Message& body) {
    ++workers[worker].requests;
    if (inline_worker_) {
        pending_.emplace(request, body);
        return;
    }
    transport_->send(worker, Channel::requests, message_with(request));
    if (request.kind != Request::Kind::close) transport_->send(worker, Channel::requests, body);
}

std::optional<Response> WorkerPool::receive(const Progress& progress) {
    if (inline_worker_) {
        const auto next = std::exchange(pending_, std::nullopt);
        if (!next) return Response{.error = {std::make_exception_ptr(Cancelled())}};
        return inline_worker_->respond(next->first, next->second, progress);
    }
    const auto message = transport_->receive(Channel::responses, std::nullopt, std::chrono::milliseconds(20));
    if (!message) return std::nullopt;
    Response response = *value_of<Response>(*message);
    if (response.has_result) response.result = await(*transport_, Channel::responses, response.worker);
    if (response.interrupted && on_interrupt) std::exchange(on_interrupt, nullptr)();
    return response;
}

void WorkerPool::cancel(std::size_t worker) {
    if (inline_worker_) return pending_.reset();
    transport_->send(worker, Channel::cancellations, message_with(workers[worker].requests));
}

}  // namespace lockstep::runtime
