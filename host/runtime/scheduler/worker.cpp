#include "runtime/scheduler/worker.hpp"

#include "io/error.hpp"
#include "runtime/scheduler/serialization.hpp"

#include <map>

namespace lockstep::runtime {
namespace {

constexpr std::chrono::milliseconds between_reports(20);

std::map<std::string, OpenTask::Opener, std::less<>>& openers() {
    static auto* const by_name = new std::map<std::string, OpenTask::Opener, std::less<>>;  // jobs may run during exit
    return *by_name;
}

OpenTask::Opener opener_of(const std::string& task) {
    const auto found = openers().find(task);
    if (found == openers().end())
        throw system_failure("the ranks do not run the same Lockstep; install one version on every node");
    if (found->second == nullptr) throw std::logic_error(fmt::format("two tasks are named '{}'; rename one", task));
    return found->second;
}

}  // namespace

bool OpenTask::add_opener(std::string_view name, Opener opener) {
    // The program is still starting, so a second task of one name can only be refused when it is opened.
    if (const auto [entry, is_new] = openers().emplace(name, opener); !is_new) entry->second = nullptr;
    return true;
}

Diagnostic WorkerError::described() const {
    try {
        if (thrown) std::rethrow_exception(thrown);
        return {};
    } catch (const std::exception& error) {
        Diagnostic diagnostic = diagnostic_of(error);
        diagnostic.place = diagnostic.place.empty() ? origin : origin + ": " + diagnostic.place;
        return diagnostic;
    }
}

std::exception_ptr WorkerError::rebuilt(const Diagnostic& diagnostic) {
    try {
        if (diagnostic.kind != ErrorKind::none) throw_error(diagnostic);
        return nullptr;
    } catch (const Error&) {
        return std::current_exception();
    }
}

void Worker::send(std::size_t worker, std::string bytes) {
    transport_->send(worker, Channel::peers, message_with(std::move(bytes)));
}

std::string Worker::receive(std::size_t worker, const Progress& progress) {
    const Message message = await(*transport_, Channel::peers, worker, progress);
    while (!transport_->flush(between_reports)) progress.report(0);  // the caller will next wait for its device
    return *value_of<std::string>(message);
}

Response Worker::respond(const Request& request, const Message& body, const Progress& progress) {
    Response response{transport_ != nullptr ? transport_->rank : 0};
    const Stopwatch whole;
    const ComputeClock computing(target_);
    try {
        if (request.kind == Request::Kind::run) {
            response.result = task_->run(body, request.range, progress);
            response.has_result = true;
        } else {
            task_.reset();
        }
        if (request.kind == Request::Kind::open) {
            task_ = opener_of(request.task)(body, *this);
            response.limits = task_->limits();
        }
    } catch (...) {
        response.error = {std::current_exception(), transport_ != nullptr ? origin_of(*transport_) : ""};
    }
    response.seconds = computing.seconds();
    response.build_seconds = whole.seconds() - response.seconds;
    return response;
}

void Worker::serve(const std::function<bool()>& interrupted) {
    std::uint64_t number = 0, cancelled = 0;  // a cancellation names its request, because it may come late
    const Progress unless_cancelled([&](double /*done*/) {
        while (const auto message = transport_->receive(Channel::cancellations, 0, {}))
            cancelled = *value_of<std::uint64_t>(*message);
        return cancelled != number;
    });
    for (;;) {
        const auto request = value_of<Request>(await(*transport_, Channel::requests, 0));
        if (request->kind == Request::Kind::stop) return;
        ++number;
        const bool has_body = request->kind != Request::Kind::close;
        Response response =
            respond(*request, has_body ? await(*transport_, Channel::requests, 0) : Message(), unless_cancelled);
        response.interrupted = interrupted && interrupted();
        Message result = std::move(response.result);
        transport_->send(0, Channel::responses, message_with(response));
        if (response.has_result) transport_->send(0, Channel::responses, std::move(result));
    }
}

Message await(Transport& transport, Channel channel, std::size_t from, const Progress& progress) {
    for (;; progress.report(0)) {
        if (auto message = transport.receive(channel, from, between_reports)) return std::move(*message);
    }
}

std::string origin_of(const Transport& transport) {
    return fmt::format("rank {} on {}", transport.rank, transport.host);
}

}  // namespace lockstep::runtime
