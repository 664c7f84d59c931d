#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lockstep::array {

/// The last axes of each input and output, as NumPy's generalised ufuncs write them: (m,n),(n)->(m).
struct Signature {
    using Core = std::vector<std::string>;  ///< each a name, or the digits of a fixed size

    std::vector<Core> inputs, outputs;
    std::vector<std::string> names;  ///< in order of first appearance
};

Signature parse_signature(std::string_view text);

}  // namespace lockstep::array
