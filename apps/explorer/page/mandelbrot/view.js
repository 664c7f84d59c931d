// What the user has chosen, its form in the address, and how gestures change it.

import * as decimal from "./decimal.js";
import {SETTINGS} from "./settings.js";

/**
 * @typedef {import("../gestures.js").Point} Point here from the middle, in heights of the picture, with y up
 * @typedef {readonly number[]} Matrix takes such a point to the plane, row by row
 * @typedef {typeof HOME & Record<string, unknown>} View
 */

/** The values that the page's own code reads. `adoptSettings` adds the others. */
export const HOME = {
    re : "-0.65",
    im : "0",
    zoom : "1.4",
    flip : false,
    rotate : 0,
    /** In doublings. */
    stretch : 0,
    stretchAngle : 0,
    /** A name, or a hybrid's opcodes. */
    formula : "mandelbrot",
    power : 2,
    /** The constant of a Julia set, as RE,IM. */
    julia : "none",
    /** The place from which that constant was picked, as in an address. */
    origin : "",
    /** 0 is automatic. */
    iterations : 0,
    precision : "auto",
    /** Empty for the file's own `colours`. */
    palette : "dusk",
    /** Six hexadecimal digits each. */
    colours : "",
    /** The iterations in one round of the palette. 0 fits it to the view. */
    cycle : 0,
    phase : 0,
    transfer : "count",
    coloring : "smooth",
    supersample : 1,
    /** The name of the file that the view came from. */
    file : "",
    map : "none",
};

/** @param {readonly import("./settings.js").Setting[]} settings the server's */
export function adoptSettings(settings) {
    SETTINGS.push(...settings);
    Object.assign(HOME, {...Object.fromEntries(settings.map(({name, standard}) => [name, standard])), ...HOME});
}

export const MAPS = [ "none", "iterations", "idle" ];

/** The whole set is then a twentieth of the picture's height. */
const LEAST_DEPTH = -1;

/**
 * The logarithm to base 10 of the zoom.
 * @param {View} view
 */
export const depthOf = (view) => decimal.log10(decimal.parse(view.zoom));

/** @param {number} depth @param {number} digits */
export function zoomText(depth, digits) {
    if (depth < 5) return String(Number((10 ** depth).toPrecision(digits)));
    const [mantissa, carry] = (10 ** (depth % 1)).toExponential(digits - 1).split("e");
    return `${Number(mantissa)}e${Math.floor(depth) + Number(carry)}`;
}

/**
 * What differs from HOME, and always the place.
 * @param {View} view
 */
export function toAddress(view) {
    const defaults = new Map(Object.entries(HOME).filter(([ name ]) => !["re", "im", "zoom"].includes(name)));
    const changed = Object.entries(view).filter(([ name, value ]) => value !== defaults.get(name));
    return Object.fromEntries(changed.map(([ name, value ]) => [name, String(value)]));
}

/**
 * Throws for a text that is no value of its kind. The server judges the rest.
 * @param {string} name
 * @param {string} text
 * @param {unknown} standard
 */
function valueFrom(name, text, standard) {
    if (typeof standard === "number" || [ "re", "im", "zoom" ].includes(name)) decimal.parse(text);
    if (name === "zoom" && decimal.parse(text).digits <= 0n) throw new Error("it must be above 0");
    if (name === "map" && !MAPS.includes(text)) throw new Error(`choose from ${MAPS.join(", ")}`);
    if (typeof standard !== "boolean") return typeof standard === "number" ? Number(text) : text;
    if (!["true", "false"].includes(text)) throw new Error("it is true or false");
    return text === "true";
}

/**
 * @param {URLSearchParams} values
 * @param {View} defaults for what the address leaves out
 * @param {View} last for what it has wrong
 */
export function fromAddress(values, defaults, last) {
    /** @type {string[]} */
    const faults = [];
    const entries = Object.entries(defaults).map(([ name, standard ]) => {
        try {
            return [ name, valueFrom(name, values.get(name) ?? String(standard), standard) ];
        } catch (error) {
            faults.push(`the address has a wrong ${name}: ${/** @type {Error} */ (error).message}`);
            return [ name, last[/** @type {keyof View} */ (name)] ];
        }
    });
    return {view : /** @type {View} */ (Object.fromEntries(entries)), faults};
}

/** What says where a view is, and how closely it is computed. */
const PLACE = [ "re", "im", "zoom", "flip", "rotate", "stretch", "stretchAngle", "iterations", "precision" ];

/** @param {Record<string, unknown>} view */
const placeOf = (view) => Object.fromEntries(Object.entries(view).filter(([ name ]) => PLACE.includes(name)));

/** @param {View} view @returns {string} the `origin` of a Julia set that is picked there */
export const asOrigin = (view) => String(new URLSearchParams(/** @type {{}} */ (placeOf(toAddress(view)))));

/**
 * A Julia set's view back at its `origin`.
 * @param {View} view
 * @returns {View}
 */
export function atOrigin(view) {
    const {view : before} = fromAddress(new URLSearchParams(view.origin), HOME, HOME);
    return {...view, ...placeOf(before), julia : "none", origin : ""};
}

/**
 * The whole of a view's set, in a window of that width over its height. The formula, the colouring and the work map
 * are kept.
 * @param {View} view
 * @param {number} aspect
 * @returns {View}
 */
export function wholeSet(view, aspect) {
    const isShip = view.formula === "burning-ship";
    const isCentred = view.julia !== "none" || view.power > 2;
    const isPlain = view.formula === HOME.formula && !isCentred;
    const other = isCentred ? {re : "0", zoom : 1.1, zoomByWidth : 0.95} : {re : "-0.45", zoom : 1, zoomByWidth : 1.1};
    const {re, zoom, zoomByWidth} = isPlain ? {re : HOME.re, zoom : Number(HOME.zoom), zoomByWidth : 1.3} : other;
    const fitted = zoomText(Math.log10(Math.min(zoom, zoomByWidth * aspect)), 2);
    const im = isShip && !isCentred ? "-0.45" : "0";
    return {...view, ...placeOf(HOME), re, im, zoom : fitted, flip : isShip, file : ""};
}

/**
 * As much of `wanted` as can be drawn, with the values of `good` in place of the others.
 * @param {View} wanted
 * @param {View} good
 * @param {(view: View) => Promise<boolean>} canDraw
 */
export async function mended(wanted, good, canDraw) {
    /** @type {View} */
    let view = (await canDraw(good)) ? good : HOME;
    // A value may depend on another, as a file's own palette does on its colours, so each is tried twice.
    const names = /** @type {(keyof View)[]} */ (Object.keys(HOME));
    for (const name of [...names, ...names]) {
        const tried = {...view, [name] : wanted[name]};
        if (view[name] !== wanted[name] && (await canDraw(tried))) view = tried;
    }
    return view;
}

/**
 * The view that shows at `to` what `view` shows at `from`, magnified by `factor`.
 * @param {View} view
 * @param {Matrix} matrix
 * @param {Point} from
 * @param {Point} to
 * @param {number} factor
 * @returns {View}
 */
export function moved(view, [ a, b, c, d ], from, to, factor) {
    const depth = depthOf(view);
    const wanted = Math.max(depth + Math.log10(factor), Math.min(LEAST_DEPTH, depth));
    const zoom = wanted === depth ? view.zoom : zoomText(wanted, 6);
    const newDepth = depthOf({...view, zoom});
    const shrink = 10 ** (depth - newDepth);
    const [x, y] = [ from.x - to.x * shrink, from.y - to.y * shrink ];
    // Digits far below a pixel are dropped, but not by a zoom about the middle, which can then go back in to the spot.
    const stretch = Math.max(Math.abs(a), Math.abs(b), Math.abs(c), Math.abs(d));
    const lastPlace = -Math.floor(newDepth + Math.log10(stretch)) - 7;
    const shifted = (/** @type {string} */ text, /** @type {number} */ by) => {
        if (by === 0) return text;
        return decimal.format(
            decimal.round(decimal.add(decimal.parse(text), decimal.fromScaled(4 * by, -depth)), lastPlace),
        );
    };
    return {...view, zoom, re : shifted(view.re, a * x + b * y), im : shifted(view.im, c * x + d * y)};
}

/**
 * Where the middle of `other` lies in `view`, and how much its picture is magnified there.
 * @param {View} other
 * @param {View} view
 * @param {Matrix} matrix
 */
export function placement(other, view, [ a, b, c, d ]) {
    const depth = depthOf(view);
    const apart = (/** @type {"re" | "im"} */ part) =>
        decimal.toScaled(decimal.subtract(decimal.parse(other[part]), decimal.parse(view[part])), depth) / 4;
    const [re, im] = [ apart("re"), apart("im") ];
    const determinant = a * d - b * c;
    return {
        x : (d * re - b * im) / determinant,
        y : (a * im - c * re) / determinant,
        scale : 10 ** (depth - depthOf(other)),
    };
}

/**
 * Equal for views whose pictures differ only by a move.
 * @param {View} view
 */
export function lookOf(view) { return JSON.stringify({...view, re : "", im : "", zoom : ""}); }

/**
 * Equal for views whose pictures are coloured from the same samples.
 * @param {View} view
 */
export function samplesOf(view) {
    const colouring = SETTINGS.filter(({isColour}) => isColour).map(({name}) => [name, 0]);
    const distance = view.distance && (view.shading || view.slope !== 0 || view.transfer.startsWith("distance"));
    const {supersample} = view;
    return JSON.stringify({...view, ...Object.fromEntries(colouring), file : 0, distance, supersample});
}
