#pragma once
// Who may talk to the server, and how much they may say.

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace lockstep::explorer {

inline constexpr std::size_t max_body_bytes = std::size_t{256} << 20;

/// A request that is turned away before any work starts.
class Refusal : public std::runtime_error {
public:
    enum class Status {
        bad_request = 400,
        forbidden = 403,
        not_found = 404,
        wrong_method = 405,
        gone = 410,
        length_required = 411,
        too_large = 413,
        busy = 503,
    };

    Refusal(Status why, const std::string& message) : std::runtime_error(message), status(why) {}

    Status status;
};

/// What a request says of itself before its body. A header that is absent is empty.
struct Envelope {
    std::string method, host, origin, content_length;
    bool encoded = false;  ///< the body is chunked or compressed, so its length bounds nothing
};

/// Throws Refusal for a foreign host or origin, or a body that is not plainly within the limit.
void check(const Envelope& envelope);

/// 128 random bits in hexadecimal.
std::string random_token();

/// What follows "/TOKEN" in a path, if it starts so. The time taken does not tell how much of a guess was right.
std::optional<std::string_view> after_token(std::string_view path, std::string_view token);

}  // namespace lockstep::explorer
