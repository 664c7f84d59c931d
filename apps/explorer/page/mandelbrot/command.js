import { HOME } from "./view.js";

/** @typedef {import("./view.js").View} View */

/**
 * A command for a POSIX shell, whatever the words hold.
 * @param {readonly string[]} words
 */
function shellLine(words) {
    return words.map((word) => (/^[\w.,+/-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
}

/**
 * The command that writes the very pixels of a view.
 * @param {View} view
 * @param {{width: number, height: number}} size
 */
export function commandFor(view, { width, height }) {
    const words = ["lockstep", "mandelbrot"];
    const addChanged = (/** @type {(keyof View)[]} */ names) => {
        for (const name of names.filter((each) => view[each] !== HOME[each])) {
            words.push(`--${name}`, ...(view[name] === true ? [] : [String(view[name])]));
        }
    };
    words.push("--center", `${view.re},${view.im}`, "--zoom", view.zoom, "--size", `${width}x${height}`);
    addChanged(["formula", "power", "julia", "flip", "rotate"]);
    if (view.stretch !== 0) words.push("--stretch", `${view.stretch},${view.stretchAngle}`);
    addChanged(["iterations", "precision"]);
    if (view.palette) words.push("--palette", view.palette);
    else words.push("--gradient", (view.colours.match(/.{6}/g) ?? []).join());
    if (view.palette !== "classic") addChanged(["cycle"]);
    if (view.palette !== "classic" && view.phase !== 0) words.push("--offset", String(view.phase));
    words.push("--coloring", view.coloring);
    addChanged(["shading", "distance", "slope", "slope-angle", "slope-power", "supersample"]);
    if (view.distance && !view.shading) words.push("--no-shading");
    return shellLine([...words, "-o", "mandelbrot.png"]);
}
