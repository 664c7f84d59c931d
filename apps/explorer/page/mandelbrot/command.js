import {SETTINGS} from "./settings.js";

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
export function commandFor(view, {width, height}) {
    const words = [ "lockstep", "mandelbrot" ];
    words.push("--center", `${view.re},${view.im}`, "--zoom", view.zoom, "--size", `${width}x${height}`);
    const cycles = view.palette !== "classic";
    /** @type {Record<string, string[]>} The settings that the page keeps in another form than their options. */
    const special = {
        zoom : [],
        stretch : view.stretch !== 0 ? [ "--stretch", `${view.stretch},${view.stretchAngle}` ] : [],
        palette : view.palette ? [ "--palette", view.palette ] : [],
        colours : view.palette ? [] : [ "--gradient", (view.colours.match(/.{6}/g) ?? []).join() ],
        coloring : [ "--coloring", view.coloring ],
        cycle : cycles && view.cycle !== 0 ? [ "--cycle", String(view.cycle) ] : [],
        phase : cycles && view.phase !== 0 ? [ "--offset", String(view.phase) ] : [],
    };
    for (const {name, standard} of SETTINGS) {
        const option = [ `--${name}`, ...(view[name] === true ? [] : [ String(view[name]) ]) ];
        words.push(...(special[name] ?? (view[name] !== standard ? option : [])));
    }
    if (view.distance && !view.shading) words.push("--no-shading");
    return shellLine([...words, "-o", "mandelbrot.png" ]);
}
