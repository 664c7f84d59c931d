#include "explorer/api.hpp"

#include "explorer/guard.hpp"
#include "explorer/mandelbrot_request.hpp"
#include "explorer/routes.hpp"
#include "explorer/wording.hpp"
#include "io/error.hpp"
#include "mandelbrot/palette.hpp"

#include <algorithm>

namespace lockstep::explorer {
namespace {

/// Calls that are running or waiting for their tab. A page has one of each at most.
constexpr unsigned max_calls = 2 * Tabs::most;

void choose_device(const Work& work) {
    work.workbench.choose_device(work.call.has("device") ? DeviceChoice(work.call.integer("device", 0U, 65535U))
                                                         : std::nullopt);
    work.reply.send(Json::object());
}

struct Route {
    std::string_view name;
    void (*run)(const Work&);
};

constexpr std::array routes{
    Route{"device", choose_device},
    Route{"mandelbrot/render", mandelbrot_render},
    Route{"mandelbrot/stop", [](const Work& work) { work.reply.send(Json::object()); }},  // a view of nothing
    Route{"mandelbrot/locate", mandelbrot_locate},
    Route{"mandelbrot/open", mandelbrot_open},
    Route{"mandelbrot/palette", mandelbrot_palette},
    Route{"mandelbrot/png", mandelbrot_png},
    Route{"mandelbrot/kfr", mandelbrot_kfr},
    Route{"life/frame", life_frame},
    Route{"life/open", life_open},
    Route{"life/soup", life_soup},
    Route{"life/empty", life_empty},
    Route{"life/draw", life_draw},
    Route{"life/rule", life_rule},
    Route{"life/restart", life_restart},
    Route{"life/undo", life_undo},
    Route{"life/redo", life_redo},
    Route{"life/recall", life_recall},
    Route{"life/drawings", life_drawings},
    Route{"life/rle", life_rle},
    Route{"life/analyze", life_analyze},
};

Json greeting(const std::string& tab, const Devices& devices) {
    Json list = Json::array();
    for (const runtime::DeviceInfo& info : devices.all) {
        if (info.unusable.empty())
            list.push_back({{"index", info.index}, {"name", info.name}, {"type", to_string(info.type)}});
    }
    return {{"tab", tab},
            {"devices", list},
            {"device", devices.first ? Json(*devices.first) : Json()},
            {"palettes", mandelbrot::palette_names()},
            {"transfers", mandelbrot::transfer_names},
            {"formulas", mandelbrot::Formula::names()},
            {"settings", describe_settings()},
            {"maxBodyBytes", max_body_bytes}};
}

Api::Answer answer_with(std::function<void(Reply&)> work) {
    return [work = std::move(work)](const Wire& wire) {
        Reply reply(wire);
        Json failure;
        try {
            return work(reply);
        } catch (const Cancelled&) {
            failure = {{"cancelled", true}};
        } catch (const std::exception& error) {
            failure = {{"error", for_page(error)}};
        }
        try {
            reply.send(failure);
        } catch (const Cancelled&) {
            // Nobody is left to tell.
        }
    };
}

Api::Answer answer_at_once(Json head) {
    return answer_with([head = std::move(head)](Reply& reply) { reply.send(head); });
}

std::unique_lock<std::timed_mutex> wait_for_turn(Tab& tab, const runtime::Progress& progress) {
    std::unique_lock turn(tab.mutex, std::defer_lock);
    while (!turn.try_lock_for(std::chrono::milliseconds(10))) progress.report(0);
    progress.report(0);
    return turn;
}

/// Gives a reloaded page the Life pattern of the page before it. That one keeps its own, since a browser's tab may
/// have been duplicated.
void resume(Tab& tab, Tab* earlier, Reply& reply) {
    if (earlier == nullptr) return reply.send({{"id", ""}});
    const runtime::Progress progress([&](double /*done*/) { return !tab.closed && reply.is_awaited(); });
    auto turn = wait_for_turn(*earlier, progress);
    LifeDocument::History history = earlier->workbench.life().history();
    turn.unlock();
    turn = wait_for_turn(tab, progress);
    tab.workbench.life().restore(std::move(history));
    const LifeDocument::Origin& origin = tab.workbench.life().origin();
    reply.send({{"id", origin.id}, {"label", origin.label}});
}

/// Refuses a view that could not be drawn. It needs no turn, so a picture that is being computed does not delay it.
void check_view(const Call& call, Reply& reply) {
    read_fractal(call);
    reply.send(Json::object());
}

/// A call that carries the number of its view gives way to any with a higher one. The page does the numbering,
/// because calls on two connections may arrive in either order.
void run_in_turn(const Route& route, Tab& tab, const Call& call, Reply& reply) {
    const bool is_view = call.has("view");
    const auto view = is_view ? call.integer<std::uint64_t>("view", 0, std::uint64_t{1} << 53) : 0;
    for (std::uint64_t newest = tab.newest_view;
         newest < view && !tab.newest_view.compare_exchange_weak(newest, view);) {
    }
    const runtime::Progress progress(
        [&](double /*done*/) { return !tab.closed && (!is_view || tab.newest_view == view) && reply.is_awaited(); });
    const auto turn = wait_for_turn(tab, progress);
    tab.workbench.recover();
    route.run({call, reply, tab.workbench, progress});
}

}  // namespace

/// One of the `max_calls`, for as long as it lives.
class Api::Place {
public:
    explicit Place(std::atomic<unsigned>& taken) : taken_(taken) {
        if (++taken_ <= max_calls) return;
        --taken_;
        throw Refusal(Refusal::Status::busy, "the explorer has too much work at once; try again in a moment");
    }
    ~Place() { --taken_; }
    Place(const Place&) = delete;
    Place& operator=(const Place&) = delete;

private:
    std::atomic<unsigned>& taken_;
};

Api::Api(Devices devices) : tabs_(std::make_unique<Tabs>(std::move(devices))) {}

Api::~Api() = default;

Api::Answer Api::accept(std::string_view route, std::string body) {
    const auto call = std::make_shared<const Call>(std::move(body));
    if (route == "open") return answer_at_once(greeting(tabs_->open(), tabs_->devices()));

    const std::string name = call->text("tab");
    const std::shared_ptr<Tab> tab = tabs_->find(name);
    if (route == "close") tabs_->close(name);
    if (route == "close" || route == "heartbeat") return answer_at_once(Json::object());
    if (route == "mandelbrot/check") return answer_with([call](Reply& reply) { check_view(*call, reply); });
    if (route == "life/resume") {
        return answer_with(
            [tab, earlier = tabs_->find_recent(call->text("from")),
             place = std::make_shared<Place>(places_taken_)](Reply& reply) { resume(*tab, earlier.get(), reply); });
    }

    const auto* const found = std::ranges::find(routes, route, &Route::name);
    if (found == routes.end()) throw Refusal(Refusal::Status::not_found, "there is no such call");
    return answer_with([found, tab, call, place = std::make_shared<Place>(places_taken_)](Reply& reply) {
        run_in_turn(*found, *tab, *call, reply);
    });
}

void Api::tidy() {
    tabs_->keep_drawings();
    tabs_->release_idle_devices();
}

void Api::stop() {
    tabs_->close_all();
}

}  // namespace lockstep::explorer
