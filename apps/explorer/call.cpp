#include "explorer/call.hpp"

#include "explorer/guard.hpp"
#include "io/error.hpp"

#include <algorithm>

namespace lockstep::explorer {
namespace {

constexpr std::size_t max_argument_bytes = 1U << 20;
/// The largest whole number that the page holds exactly.
constexpr double max_integer = 0x1p53;

bool is_integer(const Json& value) {
    return value.is_number_integer() && std::abs(value.get<double>()) <= max_integer;
}

void append_size(std::string& bytes, std::size_t size) {
    for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(size >> shift & 0xff);
}

}  // namespace

Call::Call(std::string body) : body_(std::move(body)) {
    const std::string_view line = std::string_view(body_).substr(0, body_.find('\n'));
    attachment_start_ = std::min(line.size() + 1, body_.size());
    if (line.size() > max_argument_bytes) throw Refusal(Refusal::Status::too_large, "the arguments are too long");
    arguments_ = Json::parse(line, nullptr, false);
    if (!arguments_.is_object()) throw Refusal(Refusal::Status::bad_request, "the arguments are not a JSON object");
}

bool Call::has(const std::string& name) const {
    const auto found = arguments_.find(name);
    return found != arguments_.end() && !found->is_null();
}

const Json& Call::argument(const std::string& name, bool (Json::*is_right_type)() const noexcept) const {
    if (!has(name) || !(arguments_[name].*is_right_type)())
        throw input_error("the {} is missing, or cannot be read", name);
    return arguments_[name];
}

bool Call::flag(const std::string& name) const {
    return has(name) && argument(name, &Json::is_boolean).get<bool>();
}

std::string Call::text(const std::string& name) const {
    return argument(name, &Json::is_string).get<std::string>();
}

std::string Call::as_text(const std::string& name) const {
    const Json& value = argument(name, &Json::is_primitive);
    return value.is_string() ? value.get<std::string>() : value.dump();
}

double Call::real(const std::string& name) const {
    return argument(name, &Json::is_number).get<double>();
}

std::vector<std::int64_t> Call::integers(const std::string& name) const {
    const Json& list = argument(name, &Json::is_array);
    if (!std::all_of(list.begin(), list.end(), is_integer)) throw input_error("the {} must be whole numbers", name);
    return list.get<std::vector<std::int64_t>>();
}

std::int64_t Call::integer_between(const std::string& name, std::int64_t least, std::int64_t most) const {
    const Json& value = argument(name, &Json::is_number);
    if (!is_integer(value) || value.get<std::int64_t>() < least || value.get<std::int64_t>() > most)
        throw input_error("the {} must be a whole number from {} to {}", name, least, most);
    return value.get<std::int64_t>();
}

void Reply::send(const Json& head, std::string_view body) {
    // A message may quote a file, whose bytes need not be UTF-8.
    const std::string text = head.dump(-1, ' ', false, Json::error_handler_t::replace);
    std::string start;
    append_size(start, text.size());
    append_size(start, body.size());
    const std::scoped_lock lock(mutex_);
    if (!wire_.write(start + text) || (!body.empty() && !wire_.write(body))) throw Cancelled();
}

bool Reply::is_awaited() {
    const std::scoped_lock lock(mutex_);
    return wire_.is_open();
}

}  // namespace lockstep::explorer
