#pragma once

#include "life/grid.hpp"

#include <string>
#include <vector>

namespace lockstep::life {

/// What a pattern file holds besides its cells. A file that takes its place must keep this.
struct Annotations {
    enum class Format { plaintext, array, other };

    Format format = Format::other;
    std::string rule;  ///< as the file spells it, with any suffix; empty if it names none
    Grid grid;         ///< for a file that gives a grid apart from its rule
    /// Comments, titles, remarks and the text after the cells, each as a line that is a comment in RLE and in a
    /// macrocell.
    std::vector<std::string> comments;
    bool has_inline_rule = false;
    bool has_timeline = false;
    bool lacks_closing_mark = false;  ///< an RLE has no closing !
};

}  // namespace lockstep::life
