#include "os/hash.hpp"

#include <md5.h>
#include <sha2.h>

namespace lockstep::os {

Sha256::Sha256() : state_(std::make_shared<SHA2_CTX>()) {
    SHA256Init(static_cast<SHA2_CTX*>(state_.get()));
}

void Sha256::add(std::span<const std::byte> bytes) {
    if (bytes.empty()) return;
    SHA256Update(static_cast<SHA2_CTX*>(state_.get()), reinterpret_cast<const std::uint8_t*>(bytes.data()),
                 bytes.size());
}

std::array<std::uint8_t, 32> Sha256::finish() {
    std::array<std::uint8_t, SHA256_DIGEST_LENGTH> digest{};
    SHA256Final(digest.data(), static_cast<SHA2_CTX*>(state_.get()));
    return digest;
}

std::array<std::uint8_t, 16> md5(std::string_view text) {
    std::array<std::uint8_t, MD5_DIGEST_LENGTH> digest{};
    MD5_CTX state;
    MD5Init(&state);
    MD5Update(&state, reinterpret_cast<const std::uint8_t*>(text.data()), text.size());
    MD5Final(digest.data(), &state);
    return digest;
}

}  // namespace lockstep::os
