#pragma once

#include "array/array.hpp"

namespace lockstep::array {

struct Input {
    enum class Origin {
        array,
        literal,  ///< a number, which adopts the type of what it meets
        picture,  ///< (height, width), or (height, width, channels)
    };

    std::string name;
    Array array;
    Origin origin = Origin::array;
};

using Inputs = std::vector<Input>;

/// NAME=INPUT, where INPUT is a number, a list such as [[1,2],[3,4]], or the path of a .npy or PNG file.
Input parse_input(std::string_view assignment);

/// The contents of a .npy or PNG file, which messages call `path`.
Input decode_input(std::string name, const std::string& path, const io::SharedBytes& contents);

}  // namespace lockstep::array
