/**
 * The colour at a place on a gradient, as an opaque pixel of an ImageData that is read in 32-bit words.
 * @param {readonly number[]} stops each 0xRRGGBB
 * @param {number} place from 0 to 1
 */
export function blend(stops, place) {
    const scaled = place * (stops.length - 1);
    const from = Math.floor(scaled);
    const to = Math.ceil(scaled);
    const channel = (/** @type {number} */ shift) => {
        const [a, b] = [(stops[from] >> shift) & 255, (stops[to] >> shift) & 255];
        return Math.round(a + (b - a) * (scaled - from));
    };
    return (0xff000000 | (channel(0) << 16) | (channel(8) << 8) | channel(16)) >>> 0;
}

/** @param {number} colour as 0xRRGGBB */
export const css = (colour) => `#${colour.toString(16).padStart(6, "0")}`;

/** @param {Uint32Array} pixels @param {number} width */
export function imageOf(pixels, width) {
    return new ImageData(new Uint8ClampedArray(pixels.buffer, pixels.byteOffset, pixels.byteLength), width);
}
