#include "runtime/backend.hpp"

#include "io/error.hpp"
#include "runtime/device_choice.hpp"
#include "runtime/open_device.hpp"
#include "runtime/scheduler/serialization.hpp"

#include <fmt/core.h>

namespace lockstep::runtime {
namespace {

/// A rank's response to the request to start.
struct RankStart {
    std::string device_name, host;
    std::vector<std::string> warnings;
    WorkerError error;

    void serialize(auto& archive) { archive(device_name, host, warnings, error); }
};

std::unique_ptr<Device> open_for_rank(const BackendOptions& options, const Transport& ranks,
                                      std::vector<std::string>& warnings) {
    if (names_reference(options.spec)) return nullptr;
    const std::span devices(inventory().devices);
    const std::string spec = spec_for_job(devices, options.spec, options.needs, warnings);
    return open_device(choose_for_rank(devices, spec, ranks.rank_on_node), options.shape, warnings);
}

}  // namespace

Backend::Backend(const BackendOptions& options, std::vector<std::string>& warnings, Transport* ranks) {
    if (ranks != nullptr)
        start_ranks(options, warnings, *ranks);
    else if (!names_reference(options.spec))
        open_devices(options, warnings);
    for (const auto& device : devices_) warn_of_slow_doubles(*device, options.needs, warnings);
}

void Backend::open_devices(const BackendOptions& options, std::vector<std::string>& warnings) {
    const std::span all(inventory().devices);
    const auto chosen = choose_devices(all, spec_for_job(all, options.spec, options.needs, warnings));
    std::vector<Target> opened;
    for (const DeviceInfo* const& info : chosen) {
        try {
            opened.emplace_back(devices_.emplace_back(open_device(*info, options.shape, warnings)).get());
        } catch (const SystemError& error) {
            if (opened.empty() && &info == &chosen.back()) throw;
            warnings.push_back(fmt::format("device {} is left out: {}", info->index, message_of(error)));
        }
    }
    if (opened.size() > 1) pool_ = std::make_unique<WorkerPool>(opened);
}

void Backend::start_ranks(const BackendOptions& options, std::vector<std::string>& warnings, Transport& ranks) {
    if (auto own = open_for_rank(options, ranks, warnings)) devices_.push_back(std::move(own));
    const Message body = message_with(options);
    for (std::size_t rank = 1; rank < ranks.ranks; ++rank) {
        ranks.send(rank, Channel::requests, message_with(Request{Request::Kind::start}));
        ranks.send(rank, Channel::requests, body);
    }
    pool_ = std::make_unique<WorkerPool>(target(), ranks);
    std::exception_ptr error;
    for (std::size_t rank = 1; rank < ranks.ranks; ++rank) {
        const auto start = value_of<RankStart>(await(ranks, Channel::responses, rank));
        if (!error) error = start->error.thrown;
        pool_->workers[rank] = {start->device_name, start->host};
        for (const std::string& warning : start->warnings)
            pool_->warnings.push_back(fmt::format("on {}: {}", start->host, warning));
    }
    if (error) std::rethrow_exception(error);
}

void Backend::recover() {
    for (const auto& device : devices_) {
        if (device->has_failed()) device->reopen();
    }
    if (!pool_) return;
    pool_->warnings.clear();
    for (WorkerPool::Entry& worker : pool_->workers) worker = {worker.device_name, worker.host};
}

void serve_rank(Transport& ranks, const std::function<bool()>& interrupted) {
    if (value_of<Request>(await(ranks, Channel::requests, 0))->kind == Request::Kind::stop) return;
    const auto options = value_of<BackendOptions>(await(ranks, Channel::requests, 0));
    RankStart start{.host = ranks.host};
    std::unique_ptr<Device> device;
    try {
        device = open_for_rank(*options, ranks, start.warnings);
        start.device_name = Target(device.get()).name();
    } catch (const std::exception&) {
        start.error = {std::current_exception(), origin_of(ranks)};
    }
    ranks.send(0, Channel::responses, message_with(start));
    Worker(device.get(), &ranks).serve(interrupted);
}

void stop_ranks(Transport& ranks) {
    for (std::size_t rank = 1; rank < ranks.ranks; ++rank)
        ranks.send(rank, Channel::requests, message_with(Request{Request::Kind::stop}));
}

}  // namespace lockstep::runtime
