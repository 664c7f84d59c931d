// Where a pattern comes from. All but a file can be named in the address.

import { PATTERNS } from "./patterns.js";

/**
 * @typedef {import("../connection.js").Connection} Connection
 * @typedef {{name: string, comment: string, address: Record<string, string>}} Label
 * @typedef {(connection: Connection, values: object) => Promise<import("../connection.js").Message>} Load
 * @typedef {Label & {plays: boolean, load: Load}} Source `plays` is whether it starts running at once
 */

/**
 * The comments at the top of an RLE, plaintext, Life 1.05 or MCell file.
 * @param {File} file
 */
async function commentsOf(file) {
    const text = await file
        .slice(0, 4096)
        .text()
        .catch(() => ""); // the upload says why it cannot be read
    if (text.includes("\0")) return "";
    return [...text.matchAll(/^(?:#[CcDNO][ \t]|!)(.*)/gm)]
        .map((match) => match[1].trim())
        .filter(Boolean)
        .join("\n");
}

/** @param {File} file @returns {Load} */
function uploading(file) {
    return (connection, values) => connection.upload("life/open", file, values);
}

/** @param {File} file @returns {Promise<Source>} */
export async function fileSource(file) {
    return { name: file.name, comment: await commentsOf(file), address: {}, plays: false, load: uploading(file) };
}

/** @param {import("./patterns.js").Soup} soup @returns {Source} */
export function soupSource(soup) {
    const { width, height, density, seed, rule } = soup;
    return {
        name: "Soup",
        comment: `${width} × ${height}, density ${density}, seed ${seed}`,
        address: { soup: `${width}x${height}`, density: String(density), seed: String(seed), rule },
        plays: true,
        load: (connection, values) => connection.call("life/soup", { ...soup, ...values }),
    };
}

/** @param {string} rule with its suffix @returns {Source} */
export function emptySource(rule = "B3/S23") {
    /** @type {Load} */
    const load = (connection, values) => connection.call("life/empty", { rule, ...values });
    return { name: "Your drawing", comment: "", address: { empty: rule }, plays: false, load };
}

/** @param {string} id of a drawing on disk @param {Label} label @returns {Source} */
export function drawingSource(id, label) {
    return { ...label, plays: false, load: (connection, values) => connection.call("life/recall", { ...values, id }) };
}

/** @param {import("./patterns.js").Entry} entry @returns {Source} */
export function menuSource({ id, name, rle = "", soup }) {
    const load = uploading(new File([rle], name));
    return { ...(soup ? soupSource(soup) : { comment: "", load }), name, address: { pattern: id }, plays: true };
}

/**
 * The server judges the numbers.
 * @param {URLSearchParams | null} values
 * @returns {Source}
 */
export function addressedSource(values) {
    const [empty, size] = [values?.get("empty"), values?.get("soup")];
    if (empty) return emptySource(empty);
    if (!values || !size) return menuSource(PATTERNS.find(({ id }) => id === values?.get("pattern")) ?? PATTERNS[0]);
    const [width, height] = size.split("x").map(Number);
    const [density, seed] = [values.get("density") ?? 0.5, values.get("seed") ?? 0].map(Number);
    return soupSource({ width, height, density, seed, rule: values.get("rule") ?? "B3/S23" });
}
