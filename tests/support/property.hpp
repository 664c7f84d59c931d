#pragma once

#include <doctest/doctest.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <sstream>

namespace lockstep::test {

/// Checks a RapidCheck property on cases from a fixed seed, and shows the shrunk one that fails.
template <class Property>
void check_property(Property&& property, int cases = 300) {
    rc::detail::TestParams parameters;
    parameters.seed = 1;
    parameters.maxSuccess = cases;
    rc::detail::TestListenerAdapter silent;
    const auto result =
        rc::detail::checkTestable(std::forward<Property>(property), rc::detail::TestMetadata(), parameters, silent);
    std::ostringstream message;
    rc::detail::printResultMessage(result, message);
    INFO(message.str());
    CHECK(result.template is<rc::detail::SuccessResult>());
}

/// `text` with a few characters changed, added or removed.
inline std::string mutated(std::string text) {
    for (int edits = *rc::gen::inRange(1, 5); edits > 0; --edits) {
        const auto at = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, text.size() + 1));
        const auto removed = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, 3));
        text.replace(at, removed, *rc::gen::resize(100, rc::gen::inRange(0, 2)), *rc::gen::arbitrary<char>());
    }
    return text;
}

}  // namespace lockstep::test
