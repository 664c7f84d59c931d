// Makes apgsearch's soup from the SHA-256 (FIPS 180-4) of the seed and the soup's number.

#include "census/arena.cl"

constant uint sha256_roots[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

#define RIGHT(x, n) ((x) >> (n) | (x) << (32 - (n)))

// `w` has room for 64 words.
INLINE uint8 compress(uint8 digest, global const uint* block, global uint* w) {
    uint8 v = digest;
    ROLLED for (int i = 0; i < 64; ++i) {
        if (i < 16) {
            w[i] = block[i];
        } else {
            const uint far = w[i - 15], near = w[i - 2];
            w[i] = w[i - 16] + (RIGHT(far, 7) ^ RIGHT(far, 18) ^ far >> 3) + w[i - 7] +
                   (RIGHT(near, 17) ^ RIGHT(near, 19) ^ near >> 10);
        }
        const uint first = v.s7 + (RIGHT(v.s4, 6) ^ RIGHT(v.s4, 11) ^ RIGHT(v.s4, 25)) + (MUX(v.s4, v.s6, v.s5)) +
                           sha256_roots[i] + w[i];
        const uint second = (RIGHT(v.s0, 2) ^ RIGHT(v.s0, 13) ^ RIGHT(v.s0, 22)) + (MAJORITY(v.s0, v.s1, v.s2));
        v = (uint8)(first + second, v.s0, v.s1, v.s2, v.s3 + first, v.s4, v.s5, v.s6);
    }
    return digest + v;
}

INLINE void put_byte(global uint* message, uint index, uint byte) {
    message[index / 4] |= byte << (24 - 8 * (index % 4));
}

// Leaves the digest in the first eight words of `scratch`.
INLINE void hash_soup(global uint* scratch, global const uchar* seed, uint seed_bytes, ulong number) {
    uint length = seed_bytes + 1;
    ROLLED for (ulong rest = number / 10; rest != 0; rest /= 10)++ length;
    const uint message_words = (length + 72) / 64 * 16;
    global uint* const message = scratch + 64;
    ROLLED for (uint i = 0; i < message_words; ++i) message[i] = 0;
    ROLLED for (uint i = 0; i < seed_bytes; ++i) put_byte(message, i, seed[i]);
    ROLLED for (uint i = length; i > seed_bytes; --i, number /= 10) put_byte(message, i - 1, '0' + (uint)(number % 10));
    put_byte(message, length, 0x80);
    message[message_words - 1] = 8 * length;
    uint8 digest =
        (uint8)(0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19);
    ROLLED for (uint i = 0; i < message_words; i += 16) digest = compress(digest, message + i, scratch);
    vstore8(digest, 0, scratch);
}

// Empties the arena, and puts a soup there. A placement is x | y << 12 | bit << 24: that cell lives if that bit of the
// digest is set, counted from the highest.
INLINE void start_soup(arena* a, uint soup, const census_launch* job, global const uchar* seed,
                       global const uint* placements) {
    global census_slot* const slot = a->slot;
    ROLLED for (uint tile = 1; tile <= a->s.tiles; ++tile) slot->directory[slot->places[tile]] = 0;
    ROLLED for (int y = 0; y < ARENA; ++y) slot->awake[0][y] = slot->awake[1][y] = slot->occupied[y] = 0;
    clear_tile(a, 0);
    a->s = (census_state){.stage = RUNNING, .soup = soup, .extent = NO_BOX};

    hash_soup(slot->scratch, seed, job->seed_bytes, job->first_soup + soup);
    ROLLED for (uint i = 0; i < job->placements; ++i) {
        const uint x = placements[i] & 0xfff, y = placements[i] >> 12 & 0xfff, bit = placements[i] >> 24;
        if (slot->directory[place_of(x, y)] == 0) {
            add_tile(a, x / TILE, y / TILE);
            slot->occupied[y / TILE] |= 1UL << x / TILE;
            wake(a, 0, x / TILE, y / TILE, 0777);
        }
        *word_of(a, 0, x, y) |= bit_of(x) * (slot->scratch[bit / 32] >> (31 - bit % 32) & 1);
    }
}
