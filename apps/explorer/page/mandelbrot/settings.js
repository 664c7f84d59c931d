// The server's table of settings. A row that the page has no code for still gets its place in the view, the address
// and the command, and the control that it asks for.

import {element, input} from "../dom.js";

/**
 * @typedef {object} Setting
 * @property {string} name
 * @property {string | number | boolean} standard
 * @property {boolean} isColour
 * @property {string} help
 * @property {string} label of its control; empty if it has none, or one in index.html
 * @property {number} least
 * @property {number} most
 * @property {number} step
 */

/** @type {Setting[]} */
export const SETTINGS = [];

const withControls = () => SETTINGS.filter(({label}) => label !== "");

/**
 * @param {(changes: Record<string, unknown>) => void} onSwitch
 * @param {(name: string, value: number) => void} onSlide
 */
export function addControls(onSwitch, onSlide) {
    let isShadedForDistance = false;
    /** Distances need shading or slopes to show, so they bring shading with them, and take it away again. */
    const shadingFor = (/** @type {string} */ name, /** @type {boolean} */ isOn) => {
        const wasShaded = isShadedForDistance;
        if (name === "shading" || name === "distance") {
            const isLit = input("shading").checked || input("slope").valueAsNumber > 0;
            isShadedForDistance = name === "distance" && isOn && !isLit;
        }
        return name === "distance" && (isShadedForDistance || wasShaded) ? {shading : isShadedForDistance} : {};
    };
    for (const {name, standard, isColour, help, label, least, most, step} of withControls()) {
        const isSwitch = typeof standard === "boolean";
        const control = document.createElement("input");
        Object.assign(control, {id : name, type : isSwitch ? "checkbox" : "range"});
        if (!isSwitch) Object.assign(control, {min : least, max : most, step});
        control.addEventListener("change", () => {
            if (isSwitch)
                onSwitch({[name] : control.checked, ...shadingFor(name, control.checked)});
            else
                onSlide(name, control.valueAsNumber);
        });
        const row = Object.assign(document.createElement("label"), {title : help});
        row.append(`${label} `, control);
        element(isColour ? "colour-menu" : "detail-menu").lastElementChild?.append(row);
    }
}

/** @param {Record<string, unknown>} view */
export function showControls(view) {
    for (const {name} of withControls()) {
        if (typeof view[name] === "boolean")
            input(name).checked = view[name] === true;
        else
            input(name).value = String(view[name]);
    }
}
