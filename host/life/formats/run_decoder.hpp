#pragma once

#include "life/formats/source.hpp"

namespace lockstep::life {

/// Decodes run-length encoded cells, as in RLE and MCell, line by line.
class RunDecoder {
public:
    enum class Dialect { rle, mcell };

    RunDecoder(Source& source, Point corner, Dialect dialect)
        : source_(source), dialect_(dialect), left_(corner.x), at_(corner) {}

    /// Whether a text has only what runs are made of, up to a closing '!'.
    static bool could_decode(std::string_view text) {
        return made_of(text.substr(0, text.find('!')), "0123456789$.bopqrstuvwxyABCDEFGHIJKLMNOPQRSTUVWX \t");
    }

    /// Decodes one line. Returns false at the closing '!', after which the line is a comment.
    bool decode(std::string_view line);
    [[nodiscard]] std::int64_t row() const { return at_.y; }
    /// Complains of a count that nothing follows.
    void finish() const;

private:
    unsigned take_state(const char*& at, const char* end) const;

    Source& source_;
    Dialect dialect_;
    std::int64_t left_;
    Point at_;
    std::optional<std::int64_t> count_;
};

}  // namespace lockstep::life
