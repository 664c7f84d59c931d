// The only file that includes cpp-httplib, which is slow to compile.

#include "explorer/server.hpp"

#include "explorer/api.hpp"
#include "explorer/guard.hpp"
#include "explorer/page_files.hpp"
#include "explorer/wording.hpp"
#include "io/error.hpp"
#include "os/process.hpp"

#include <httplib.h>

#include <algorithm>
#include <future>

namespace lockstep::explorer {
namespace {

using httplib::Request;
using httplib::Response;
using Handled = httplib::Server::HandlerResponse;

constexpr const char* loopback = "127.0.0.1";
/// A connection keeps its thread while it is open. There are more than calls may run, so a refusal never waits.
constexpr std::size_t threads = 48;

const char* media_type(std::string_view path) {
    if (path.ends_with(".html")) return "text/html; charset=utf-8";
    if (path.ends_with(".css")) return "text/css; charset=utf-8";
    if (path.ends_with(".js")) return "text/javascript; charset=utf-8";
    return "image/svg+xml";
}

const PageFile& page_file(std::string_view path) {
    const auto found = std::ranges::find(page_files(), path, &PageFile::path);
    if (found == page_files().end()) throw Refusal(Refusal::Status::not_found, "there is no such page");
    return *found;
}

void send_file(Response& response, std::string_view path) {
    const PageFile& file = page_file(path);
    response.set_content(file.text.data(), file.text.size(), media_type(path));
}

/// The connection is then closed, or else a body that was not read would be taken for the next request. The library
/// closes it only when a provider fails.
void refuse(Response& response, Refusal::Status status, std::string text, const char* type = "text/plain") {
    response.status = static_cast<int>(status);
    response.set_header("Connection", "close");
    const std::size_t size = text.size();
    response.set_content_provider(size, type, [text = std::move(text)](auto, auto, httplib::DataSink& sink) {
        sink.write(text.data(), text.size());
        return false;
    });
}

template <class Handle>
void refusing(Response& response, Handle&& handle) {
    try {
        handle();
    } catch (const Refusal& refusal) {
        refuse(response, refusal.status, refusal.what());
    } catch (const InputError& error) {
        refuse(response, Refusal::Status::bad_request, for_page(error));
    }
}

/// The library would cut any reply to a requested range, and pack the page with Brotli's slowest setting. It has no
/// option against either, and the request that it passes as constant is its own variable.
void ask_for_plain_reply(const Request& request) {
    auto& own = const_cast<Request&>(request);
    own.ranges.clear();
    own.headers.erase("Accept-Encoding");
    own.headers.erase("Content-Type");  // nor may it take a body apart as a form
}

}  // namespace

class Server::Site {
public:
    explicit Site(Devices devices) : api(std::move(devices)) {
        http.new_task_queue = [] { return new httplib::ThreadPool(threads); };
        http.set_tcp_nodelay(true);
        http.set_keep_alive_max_count(std::numeric_limits<int>::max());
        http.set_write_timeout(std::chrono::seconds(30));
        // The default, SO_REUSEPORT, would let a second explorer share the port, and not report it as in use.
        http.set_socket_options(os::make_listener_exclusive);
        http.set_default_headers({{"Cache-Control", "no-store"},
                                  {"Content-Security-Policy", "default-src 'self'; base-uri 'none'; "
                                                              "form-action 'none'; frame-ancestors 'none'"},
                                  {"Cross-Origin-Opener-Policy", "same-origin"},
                                  {"Cross-Origin-Resource-Policy", "same-origin"},
                                  {"Referrer-Policy", "same-origin"},
                                  {"X-Content-Type-Options", "nosniff"}});
        http.set_pre_routing_handler([this](const Request& request, Response& response) {
            Handled handled = Handled::Handled;
            refusing(response, [&] { handled = receive(request, response); });
            return handled;
        });
        http.Post(".*", [this](const Request& request, Response& response, const httplib::ContentReader& read) {
            refusing(response, [&] { answer(request, response, read); });
        });
    }

    bool bind(std::uint16_t wanted) {
        const int bound = wanted == 0                           ? http.bind_to_any_port(loopback)
                          : http.bind_to_port(loopback, wanted) ? wanted
                                                                : 0;
        port = static_cast<std::uint16_t>(std::max(bound, 0));
        return port != 0;
    }

    const std::string token = random_token();
    std::uint16_t port = 0;
    Api api;
    httplib::Server http;

private:
    static constexpr std::string_view calls = "/api/";

    /// Sees every request before its body is read, and lets only calls through.
    Handled receive(const Request& request, Response& response) const {
        ask_for_plain_reply(request);
        check({request.method, request.get_header_value("Host"), request.get_header_value("Origin"),
               request.get_header_value("Content-Length"),
               request.has_header("Transfer-Encoding") || request.has_header("Content-Encoding")});
        const auto path = after_token(request.path, token);
        if (request.method == "POST") {
            if (!path) throw Refusal(Refusal::Status::forbidden, "this address is of another run; open the new one");
            if (!path->starts_with(calls) || path->size() > 64)
                throw Refusal(Refusal::Status::not_found, "there is no such call");
            return Handled::Unhandled;
        }
        if (request.path == "/locked.js")
            send_file(response, "locked.js");
        else if (!path)
            refuse(response, Refusal::Status::forbidden, std::string(page_file("locked.html").text),
                   media_type(".html"));
        else if (path->empty())
            response.set_redirect(request.path + "/");
        else
            send_file(response, *path == "/" ? "index.html" : path->substr(1));
        return Handled::Handled;
    }

    /// The work runs in the provider, where it can stream its results and can see that the page has hung up.
    void answer(const Request& request, Response& response, const httplib::ContentReader& read) {
        std::string body;
        const bool whole = read([&](const char* bytes, std::size_t size) {
            body.append(bytes, size);
            return true;
        });
        if (!whole) throw Refusal(Refusal::Status::bad_request, "the body is cut short");
        const std::string_view route = after_token(request.path, token).value().substr(calls.size());
        response.set_chunked_content_provider("application/octet-stream", [send = api.accept(route, std::move(body))](
                                                                              auto, httplib::DataSink& sink) {
            send({[&](std::string_view bytes) { return sink.write(bytes.data(), bytes.size()); }, sink.is_writable});
            sink.done();
            return true;
        });
    }
};

Server::Server(Devices devices, std::optional<std::uint16_t> port) : site_(std::make_unique<Site>(std::move(devices))) {
    if (site_->bind(port.value_or(usual_port)) || (!port && site_->bind(0))) return;
    const std::error_code cause = os::last_socket_error();
    if (port && cause == std::errc::address_in_use)
        throw input_error("port {} is in use; choose another with [:port:], or leave that out", *port);
    if (port && cause == std::errc::permission_denied)
        throw input_error("port {} is reserved for the system; choose one from 1024 up", *port);
    throw system_failure("cannot listen on {}: {}", loopback, cause.message());
}

Server::~Server() = default;

std::uint16_t Server::port() const {
    return site_->port;
}

std::string Server::address() const {
    return fmt::format("http://{}:{}/{}/", loopback, site_->port, site_->token);
}

void Server::run(const std::function<bool()>& should_stop) {
    auto listening = std::async(std::launch::async, [this] { return site_->http.listen_after_bind(); });
    bool stopping = false;
    while (listening.wait_for(std::chrono::milliseconds(50)) == std::future_status::timeout) {
        site_->api.tidy();
        if (stopping || !site_->http.is_running() || !should_stop()) continue;
        stopping = true;
        site_->api.stop();
        site_->http.stop();
    }
    listening.get();
    if (!stopping) throw system_failure("the explorer can no longer accept connections; start it again");
}

}  // namespace lockstep::explorer
