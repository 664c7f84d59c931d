#include "life/formats/run_decoder.hpp"

#include <fmt/core.h>

namespace lockstep::life {

bool RunDecoder::decode(std::string_view line) {
    const char* const end = line.data() + line.size();
    for (const char* at = line.data(); at != end; ++at) {
        const char c = *at;
        if (io::is_digit(c)) {
            if (count_ > Cells::max_coordinate / 10) source_.fail_at(at, "this count is impossibly large");
            count_ = count_.value_or(0) * 10 + (c - '0');
            continue;
        }
        if (io::is_space(c)) continue;
        if (c == '!') return false;
        const std::int64_t count = count_.value_or(1);
        if (count == 0) source_.fail_at(at, "a run cannot have a count of 0");
        count_.reset();
        if ((c == '$' ? at_.y : at_.x) + count > Cells::max_coordinate)
            source_.fail_at(at, "this run leads more than 2^60 cells from the origin");
        if (c == '$') {
            at_ = {left_, at_.y + count};
            continue;
        }
        if (c != 'b' && c != '.') {
            const unsigned state = c == 'o' ? 1 : state_of(at, end);
            source_.add(at_, state, count);
            if (state > 24) ++at;
        }
        at_.x += count;
    }
    return true;
}

/// A to X are the states 1 to 24. A letter before them, from p (or a, in MCell) on, adds 24 for each step.
unsigned RunDecoder::state_of(const char* at, const char* end) const {
    const auto is_state = [](char c) { return c >= 'A' && c <= 'X'; };
    const unsigned states = source_.pattern().universe.rule.states;
    unsigned state = states;
    if (is_state(*at)) {
        state = *at - 'A' + 1;
    } else if (at + 1 != end && is_state(at[1])) {
        if (*at >= 'p' && *at <= 'y') state = 24 * (*at - 'p' + 1) + (at[1] - 'A' + 1);
        if (dialect_ == Dialect::mcell && *at >= 'a' && *at <= 'j') state = 24 * (*at - 'a' + 1) + (at[1] - 'A' + 1);
    }
    if (state < states) return state;
    source_.fail_unexpected(at, states == 2
                                    ? "in a two-state pattern (expected b, o, $ or !)"
                                    : fmt::format("in a pattern whose rule has the states 0 to {}", states - 1));
}

void RunDecoder::finish() const {
    if (count_) source_.fail("the cells end in a count that nothing follows; the file may be cut short");
}

}  // namespace lockstep::life
