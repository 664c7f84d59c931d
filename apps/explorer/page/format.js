// Numbers as people read them.

const grouping = new Intl.NumberFormat("en");

export const withCommas = (/** @type {number | bigint} */ count) => grouping.format(count);

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** "1.23M", or past the trillions "1.2e17". */
export const brief = (/** @type {number | bigint} */ count) =>
    count < 1e15 ? compact.format(count) : Number(count).toExponential(1).replace("+", "");

const threeDigits = (/** @type {number} */ value) => (value >= 999.5 ? "1000" : value.toPrecision(3));

/** @param {number} milliseconds */
export function duration(milliseconds) {
    return milliseconds < 999.5 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}

/**
 * "2.41 G cells/s".
 * @param {number} count
 * @param {number} seconds
 * @param {string} unit
 */
export function rate(count, seconds, unit) {
    const prefixes = ["", "k ", "M ", "G ", "T ", "P "];
    const perSecond = count / Math.max(seconds, 1e-6);
    const step = Math.min(Math.floor(Math.log10(Math.max(perSecond, 1)) / 3), prefixes.length - 1);
    return `${threeDigits(perSecond / 1000 ** step)} ${prefixes[step]}${unit}/s`;
}

/** @param {number} share from 0 to 1 */
export function percent(share) {
    return `${share > 0 && share < 0.1 ? (100 * share).toPrecision(2) : Math.round(100 * share)}%`;
}
