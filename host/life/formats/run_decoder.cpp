#include "life/formats/run_decoder.hpp"

#include <fmt/core.h>

namespace lockstep::life {

bool RunDecoder::decode(std::string_view line) {
    const char* const end = line.data() + line.size();
    for (const char* at = line.data(); at != end; ++at) {
        const char c = *at;
        if (io::is_digit(c)) {
            if (count_ > Cells::max_coordinate / 5) source_.fail_at(at, "this count is impossibly large");
            count_ = count_.value_or(0) * 10 + (c - '0');
            continue;
        }
        if (io::is_space(c)) continue;
        if (c == '!') {
            source_.add_comment({at + 1, end});
            return false;
        }
        if (count_ == 0)
            source_.fail_at(at,
                            "a count of 0 is none to some programs and 1 to others; remove this run, or only its 0");
        const std::int64_t count = count_.value_or(1);
        count_.reset();
        if ((c == '$' ? at_.y : at_.x - 1) + count > Cells::max_coordinate)
            source_.fail_at(at, "this run leads more than 2^61 cells from the origin");
        if (c == '$') {
            at_ = {left_, at_.y + count};
            continue;
        }
        if (c != 'b' && c != '.') source_.add(at_, c == 'o' ? 1 : take_state(at, end), count);
        at_.x += count;
    }
    return true;
}

/// A to X are the states 1 to 24. A letter before them, from p (or a, in MCell) on, adds 24 for each step. Alone, p to
/// y are live cells that a synthesis marks. Leaves `at` on the last letter.
unsigned RunDecoder::take_state(const char*& at, const char* end) const {
    const auto is_state = [](char c) { return c >= 'A' && c <= 'X'; };
    const char* const first = at;
    const bool is_prefix = *at >= 'p' && *at <= 'y';
    unsigned state = 0;
    if (is_state(*at)) {
        state = *at - 'A' + 1;
    } else if (at + 1 == end || !is_state(at[1])) {
        state = is_prefix ? 1 : 0;
    } else if (is_prefix || (dialect_ == Dialect::mcell && *at >= 'a' && *at <= 'j')) {
        state = 24 * (*at - (is_prefix ? 'p' : 'a') + 1) + (at[1] - 'A' + 1);
        ++at;
    }
    const unsigned states = source_.pattern().automaton.rule.states;
    if (state != 0 && state < states) return state;
    if (state != 0 && dialect_ == Dialect::mcell) return 1;  // MCell keeps a cell's age in its state
    source_.fail_unexpected(first, states == 2
                                       ? "in a two-state pattern (expected b, o, $ or !)"
                                       : fmt::format("in a pattern whose rule has the states 0 to {}", states - 1));
}

void RunDecoder::finish() const {
    if (count_) source_.fail("the cells end in a count that nothing follows; the file may be cut short");
}

}  // namespace lockstep::life
