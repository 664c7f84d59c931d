#pragma once

#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

namespace lockstep::runtime {

/// Packs values into bytes, or unpacks them, for another process of the same program on the same kind of machine.
/// A type that is not plain bytes lists its members once, for both directions:
///
///     void transfer(Parcel& parcel) { parcel(name, sizes); }
class Parcel {
public:
    /// For packing.
    Parcel() = default;
    /// For unpacking.
    explicit Parcel(std::string bytes) : bytes_(std::move(bytes)), unpacking_(true) {}

    template <class... Values>
    void operator()(Values&... values) {
        (transfer(values), ...);
    }

    /// Packing changes nothing, so it may be given constants.
    template <class... Values>
    void pack(const Values&... values) {
        (*this)(const_cast<Values&>(values)...);
    }

    template <class T>
    T unpack() {
        T value{};
        transfer(value);
        return value;
    }

    std::string take_bytes() { return std::move(bytes_); }

private:
    void copy(void* data, std::size_t size) {
        if (size == 0) return;
        if (unpacking_)
            bytes_.copy(static_cast<char*>(data), size, std::exchange(position_, position_ + size));
        else
            bytes_.append(static_cast<const char*>(data), size);
    }

    /// Gives `own` when packing, and the packed number when unpacking.
    std::size_t agree_on(std::size_t own) {
        copy(&own, sizeof own);
        return own;
    }

    template <class T>
    void transfer(T& value) {
        if constexpr (std::is_trivially_copyable_v<T>) {
            if constexpr (!std::is_empty_v<T>) copy(&value, sizeof value);
        } else if constexpr (requires { value.resize(0); }) {
            const std::size_t size = agree_on(value.size());
            if (unpacking_) value.resize(size);
            if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
                copy(value.data(), size * sizeof(typename T::value_type));
            } else {
                for (auto& element : value) transfer(element);
            }
        } else {
            value.transfer(*this);
        }
    }

    template <class T>
    void transfer(std::optional<T>& value) {
        if (agree_on(value.has_value()) != 0) transfer(value ? *value : value.emplace());
    }

    template <class T>
    void transfer(std::shared_ptr<const T>& value) {
        if (agree_on(value != nullptr) == 0) return;
        if (unpacking_)
            value = std::make_shared<T>(unpack<T>());
        else
            pack(*value);
    }

    template <class... Types>
    void transfer(std::variant<Types...>& value) {
        const std::size_t wanted = agree_on(value.index());
        std::size_t index = 0;
        ((index++ == wanted ? transfer(unpacking_ ? value.template emplace<Types>() : std::get<Types>(value)) : void()),
         ...);
    }

    template <class Key, class T, class Hash>
    void transfer(std::unordered_map<Key, T, Hash>& map) {
        const std::size_t size = agree_on(map.size());
        for (const auto& [key, value] : map) pack(key, value);
        while (map.size() < size) transfer(map[unpack<Key>()]);
    }

    std::string bytes_;
    std::size_t position_ = 0;
    bool unpacking_ = false;
};

}  // namespace lockstep::runtime
