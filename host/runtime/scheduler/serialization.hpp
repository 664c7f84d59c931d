#pragma once
// Messages, serialised with cereal for another process of the same program on the same kind of machine. A struct of
// plain numbers needs nothing, and must hold no pointer, span or view. Any other type lists its members:
//
//     void serialize(auto& archive) { archive(name, sizes); }

#include "runtime/buffer.hpp"
#include "runtime/scheduler/transport.hpp"

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/unordered_map.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>

#include <sstream>

namespace cereal {

/// Types that travel as their bytes. cereal has its own code for std::array and std::monostate.
template <class T>
concept PlainStruct = std::is_class_v<T> && std::is_aggregate_v<T> && std::is_trivially_copyable_v<T> &&
                      !std::is_same_v<T, std::monostate> &&
                      !requires {
    std::tuple_size<T>::value;
};

template <class Archive, PlainStruct T>
void serialize(Archive& archive, T& value) {
    archive(binary_data(&value, sizeof value));
}

}  // namespace cereal

namespace lockstep::runtime {

template <class T>
void save(cereal::BinaryOutputArchive& archive, const Mapped<const T>& values) {
    archive(cereal::make_size_tag(cereal::size_type{values.size()}),
            cereal::binary_data(values.data(), values.size_bytes()));
}

template <class T>
void load(cereal::BinaryInputArchive& archive, Mapped<const T>& values) {
    std::vector<T> read;
    archive(read);
    values = Mapped<const T>::of(std::move(read));
}

template <class T>
Message message_of(std::shared_ptr<const T> value) {
    const auto serialize = [](const void* erased) {
        std::ostringstream stream;
        cereal::BinaryOutputArchive{stream}(*static_cast<const T*>(erased));
        while (stream.tellp() % 8 != 0) stream.put('\0');
        return std::move(stream).str();
    };
    return {std::move(value), serialize, std::make_shared<std::string>()};
}

template <class T>
Message message_with(T value) {
    return message_of(std::make_shared<const T>(std::move(value)));
}

/// `T` is the type that was sent. A message from another process can be read only once.
template <class T>
std::shared_ptr<const T> value_of(const Message& message) {
    if (message.value) return std::static_pointer_cast<const T>(message.value);
    std::istringstream stream(std::move(*message.bytes));
    const auto value = std::make_shared<T>();
    cereal::BinaryInputArchive{stream}(*value);
    return value;
}

}  // namespace lockstep::runtime
