#include "explorer/advice.hpp"

#include <array>
#include <string_view>

namespace lockstep::explorer {
namespace {

/// From the phrase to the end of the message, the advice is replaced.
struct Rewording {
    std::string_view phrase, replacement;
};

constexpr std::array rewordings{
    Rewording{"another --device", "another device from the list at the top"},
    Rewording{"use --kernel-shape", "choose another device from the list at the top"},
    Rewording{"add one with --grid", "end the rule in a grid, such as :T256,256"},
    Rewording{"choose the plane as", "choose the unbounded grid under Rule"},
    Rewording{"choose a --grid", "in the file, enlarge the grid that ends its rule, or remove that grid"},
};

}  // namespace

std::string with_advice_for_page(std::string message) {
    const std::size_t advice = message.rfind("; ");
    if (advice == std::string::npos) return message;
    for (const auto& [phrase, replacement] : rewordings) {
        if (const std::size_t at = message.find(phrase, advice); at != std::string::npos)
            return message.replace(at, std::string::npos, replacement);
    }
    if (message.find(" --", advice) != std::string::npos) message.resize(advice);
    return message;
}

}  // namespace lockstep::explorer
