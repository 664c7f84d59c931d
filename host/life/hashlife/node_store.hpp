#pragma once

#include "life/quadtree.hpp"
#include "os/compiler.hpp"
#include "os/system.hpp"

#include <cstring>

namespace lockstep::life::hashlife {

using Id = Quadtree::Id;
using Quarters = Quadtree::Quarters;
inline constexpr Id unknown = ~Id{0};

/// A node's result is its central half, some generations later.
struct alignas(32) Node {
    Quarters quarters{};
    Id result = unknown;           ///< after a quarter of its side in generations, which is the most that it determines
    Id early_result = unknown;     ///< the result after fewer generations
    std::uint32_t early_step = 0;  ///< the step that `early_result` is for; 0 if there is none
};

/// An array that grows by a huge page at a time, and never moves an element.
template <class T>
class PagedArray {
public:
    static constexpr std::size_t page_bytes = std::size_t{2} << 20;

    T& operator[](Id index) const { return pages_[index / per_page][index % per_page]; }
    [[nodiscard]] Id size() const { return size_; }
    [[nodiscard]] std::uint64_t bytes() const { return pages_.size() * page_bytes; }

    Id push(const T& value) {
        if (size_ == pages_.size() * per_page) {
            owners_.push_back(os::allocate_pages(page_bytes));
            pages_.push_back(reinterpret_cast<T*>(owners_.back().get()));
        }
        (*this)[size_] = value;
        return size_++;
    }

    void truncate(Id size) {
        size_ = size;
        pages_.resize((size + per_page - 1) / per_page);
        owners_.resize(pages_.size());
    }

private:
    static constexpr Id per_page = page_bytes / sizeof(T);

    std::vector<T*> pages_;
    std::vector<std::shared_ptr<std::byte>> owners_;
    Id size_ = 0;
};

/// Holds each distinct square of cells once. Ids are as in `Quadtree`, so they say nothing of a node's level. A
/// two-state pattern's leaves are bitmaps, and any other's are single cells.
class NodeStore {
public:
    explicit NodeStore(std::uint64_t max_bytes);

    [[nodiscard]] std::uint64_t max_bytes() const { return max_bytes_; }
    /// The share of the store's memory that is in use. At 1 there is room left for some thousand nodes.
    [[nodiscard]] double fullness() const;

    Node& operator[](Id id) const { return nodes_[id]; }
    [[nodiscard]] const Bitmap& bitmap(Id id) const { return bitmaps_[id & ~bitmap_bit]; }
    static bool is_bitmap(Id id) { return (id & bitmap_bit) != 0; }

    /// Looking up is in two halves, so that the cache misses of several can overlap.
    template <class Key>
    [[nodiscard]] std::uint32_t prepare(const Key& key) const {
        const std::uint32_t hash = hash_of(key);
        LOCKSTEP_PREFETCH(&slots_[hash >> shift_]);
        return hash;
    }
    Id find_or_add(const Quarters& quarters, std::uint32_t hash) {
        if ((quarters[0] | quarters[1] | quarters[2] | quarters[3]) == 0) return 0;
        return probe(
            hash, [&](Id id) { return !is_bitmap(id) && are_equal(nodes_[id].quarters, quarters); },
            [&] { return nodes_.push({quarters}); });
    }
    Id find_or_add(const Bitmap& cells, std::uint32_t hash) {
        if (hash == empty_bitmap_hash_ && cells == Bitmap()) return 0;
        return probe(
            hash, [&](Id id) { return is_bitmap(id) && are_equal(bitmap(id).rows, cells.rows); },
            [&] { return bitmaps_.push(cells) | bitmap_bit; });
    }
    template <class Key>
    Id find_or_add(const Key& key) {
        return find_or_add(key, hash_of(key));
    }

    enum class Keep {
        all_results,    ///< the results of all nodes that stay
        roots_results,  ///< the roots' results, and any others that happen to stay
    };
    /// Frees the nodes that `roots` do not lead to, and gives the others new ids, in `roots` too.
    void collect(std::span<Id> roots, Keep keep);

private:
    static constexpr Id bitmap_bit = Id{1} << 31;

    /// Open addressing, from the hash's high bits. A free slot has the id 0.
    struct Slot {
        std::uint32_t hash;
        Id id;
    };

    /// The folded product of wyhash.
    static std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
        const Population product = Population{a ^ 0x2D358DCCAA6C78A5} * (b ^ 0x8BB84B93962EACC9);
        return low_word(product) ^ low_word(product >> 64);
    }
    static std::uint32_t hash_of(const Quarters& q) {
        return static_cast<std::uint32_t>(
            mix(q[0] | std::uint64_t{q[1]} << 32, q[2] | std::uint64_t{q[3]} << 32) * 0x9E3779B97F4A7C15 >> 32);
    }
    static std::uint32_t hash_of(const Bitmap& cells) {
        const auto words = std::bit_cast<std::array<std::uint64_t, sizeof(Bitmap) / 8>>(cells);
        std::uint64_t sum = 0;
        for (std::size_t i = 0; i < words.size(); i += 2)
            sum = (sum + mix(words[i], words[i + 1])) * 0x9E3779B97F4A7C15;
        return static_cast<std::uint32_t>(sum >> 32);
    }
    /// Compares arrays without the call of memcmp that == makes.
    template <class Array>
    static bool are_equal(const Array& a, const Array& b) {
        unsigned difference = 0;
        for (std::size_t i = 0; i < a.size(); ++i) difference |= a[i] ^ b[i];
        return difference == 0;
    }

    template <class Matches, class Add>
    Id probe(std::uint32_t hash, Matches&& matches, Add&& add) {
        std::uint32_t at = hash >> shift_;
        for (; slots_[at].id != 0; at = (at + 1) & mask_) {
            if (slots_[at].hash == hash && matches(slots_[at].id)) return slots_[at].id;
        }
        const Id id = add();
        slots_[at] = {hash, id};
        if (++entries_ == grow_at_) grow();
        return id;
    }

    void make_table(std::uint64_t slots);
    void insert(Slot slot);
    void grow();

    std::uint64_t max_bytes_, max_slots_;
    std::uint32_t empty_bitmap_hash_ = hash_of(Bitmap());
    PagedArray<Node> nodes_;
    PagedArray<Bitmap> bitmaps_;
    std::shared_ptr<std::byte> table_;
    Slot* slots_ = nullptr;
    std::uint32_t mask_ = 0, entries_ = 0, grow_at_ = 0;
    int shift_ = 0;
};

}  // namespace lockstep::life::hashlife
