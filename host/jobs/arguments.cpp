#include "jobs/arguments.hpp"

#include "io/text.hpp"

namespace lockstep::jobs {

std::span<const std::string> Arguments::all(std::string_view name) const {
    const auto found = values_.find(name);
    return found == values_.end() ? std::span<const std::string>() : found->second;
}

std::optional<std::string> Arguments::text(std::string_view name) const {
    return all(name).empty() ? std::nullopt : std::optional(all(name).front());
}

io::Value Arguments::value(std::string_view name) const {
    return {mention(name), all(name).empty() ? std::string_view() : all(name).front()};
}

void Arguments::exclude(std::string_view name, std::string_view other) const {
    if (has(name) && has(other))
        throw input_error("{} and {} do not go together; drop one", mention(name), mention(other));
}

void Arguments::only_with(std::string_view name, bool condition, std::string_view what) const {
    if (has(name) && !condition) throw input_error("{} applies only to {}", mention(name), vformat_message(what));
}

std::vector<std::filesystem::path> Arguments::folders(std::string_view name) const {
    for (const std::string& folder : all(name)) {
        if (std::error_code ignored; !std::filesystem::is_directory(folder, ignored))
            throw input_error("{} takes a folder, and '{}' is none", mention(name), io::printable(folder));
    }
    return {all(name).begin(), all(name).end()};
}

std::optional<double> Arguments::seconds(std::string_view name) const {
    const auto time = real(name);
    if (time && *time <= 0) reject(name, "a positive number of seconds");
    return time;
}

std::optional<std::vector<double>> Arguments::reals(std::string_view name, std::string_view form) const {
    if (!has(name)) return std::nullopt;
    std::vector<double> numbers;
    for (const std::string_view part : value(name).parts(form))
        numbers.push_back(io::Value{mention(name), part}.real());
    return numbers;
}

}  // namespace lockstep::jobs
