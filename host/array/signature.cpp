#include "array/signature.hpp"

#include "formula/formula.hpp"
#include "io/error.hpp"
#include "io/text.hpp"

#include <algorithm>

namespace lockstep::array {
namespace {

constexpr std::size_t max_parts = 32;  // keeps a kernel's arguments within the 1024 bytes that every device allows

class SignatureParser {
public:
    explicit SignatureParser(std::string_view text) : text_(text), rest_(text) {}

    Signature parse() {
        signature_.inputs = cores();
        expect("->");
        signature_.outputs = cores();
        if (!io::trim(rest_).empty()) fail("expected ',' or the end");
        return signature_;
    }

private:
    [[noreturn]] void fail(std::string_view problem) const {
        throw input_error("column {} of the signature '{}': {}; write it like (m,n),(n)->(m)",
                          rest_.data() - text_.data() + 1, io::printable(text_), problem);
    }

    bool take(std::string_view symbol) {
        while (!rest_.empty() && io::is_space(rest_[0])) rest_.remove_prefix(1);
        if (!rest_.starts_with(symbol)) return false;
        rest_.remove_prefix(symbol.size());
        return true;
    }

    void expect(std::string_view symbol) {
        if (!take(symbol)) fail(fmt::format("expected '{}'", symbol));
    }

    void count_part() {
        if (++parts_ > max_parts) fail(fmt::format("more than {} arrays and axes", max_parts));
    }

    std::vector<Signature::Core> cores() {
        std::vector<Signature::Core> result;
        do {
            expect("(");
            count_part();
            Signature::Core& core = result.emplace_back();
            while (!take(")")) {
                core.push_back(size());
                if (!take(",") && !rest_.starts_with(')')) fail("expected ',' or ')'");
            }
        } while (take(","));
        return result;
    }

    std::string size() {
        count_part();
        std::string word(rest_.substr(0, rest_.find_first_of("(), \t")));
        if (word.empty() || !io::is_digit(word[0]) || !io::to_integer<std::uint64_t>(word)) {
            try {
                formula::check_name(word);
            } catch (const InputError&) {
                fail("expected a name or a size");
            }
            if (std::ranges::count(signature_.names, word) == 0) signature_.names.push_back(word);
        }
        rest_.remove_prefix(word.size());
        return word;
    }

    std::string_view text_, rest_;
    std::size_t parts_ = 0;
    Signature signature_;
};

}  // namespace

Signature parse_signature(std::string_view text) {
    return SignatureParser(text).parse();
}

}  // namespace lockstep::array
