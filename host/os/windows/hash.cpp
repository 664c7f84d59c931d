#include "os/hash.hpp"

#include "lockstep/error.hpp"
#include "os/windows/win32.hpp"

#include <bcrypt.h>

#include <algorithm>

namespace lockstep::os {
namespace {

void check_hashing(NTSTATUS status) {
    if (status < 0) throw SystemError("Windows refuses to compute a hash, with status " + std::to_string(status));
}

BCRYPT_ALG_HANDLE open_algorithm(const wchar_t* name) {
    BCRYPT_ALG_HANDLE algorithm = nullptr;
    check_hashing(BCryptOpenAlgorithmProvider(&algorithm, name, nullptr, 0));
    return algorithm;
}

std::shared_ptr<void> start_hash(BCRYPT_ALG_HANDLE algorithm) {
    BCRYPT_HASH_HANDLE hash = nullptr;
    check_hashing(BCryptCreateHash(algorithm, &hash, nullptr, 0, nullptr, 0, 0));
    return {hash, BCryptDestroyHash};
}

void add_to_hash(BCRYPT_HASH_HANDLE hash, std::span<const std::byte> bytes) {
    for (ULONG size = 0; !bytes.empty(); bytes = bytes.subspan(size)) {
        size = static_cast<ULONG>(std::min<std::size_t>(bytes.size(), 1 << 30));
        check_hashing(BCryptHashData(hash, reinterpret_cast<UCHAR*>(const_cast<std::byte*>(bytes.data())), size, 0));
    }
}

template <ULONG Size>
std::array<std::uint8_t, Size> finish_hash(BCRYPT_HASH_HANDLE hash) {
    std::array<std::uint8_t, Size> digest{};
    check_hashing(BCryptFinishHash(hash, digest.data(), Size, 0));
    return digest;
}

}  // namespace

Sha256::Sha256() {
    static const BCRYPT_ALG_HANDLE algorithm = open_algorithm(BCRYPT_SHA256_ALGORITHM);
    state_ = start_hash(algorithm);
}

void Sha256::add(std::span<const std::byte> bytes) {
    add_to_hash(state_.get(), bytes);
}

std::array<std::uint8_t, 32> Sha256::finish() {
    return finish_hash<32>(state_.get());
}

std::array<std::uint8_t, 16> md5(std::string_view text) {
    static const BCRYPT_ALG_HANDLE algorithm = open_algorithm(BCRYPT_MD5_ALGORITHM);
    const std::shared_ptr<void> hash = start_hash(algorithm);
    add_to_hash(hash.get(), std::as_bytes(std::span(text)));
    return finish_hash<16>(hash.get());
}

}  // namespace lockstep::os
