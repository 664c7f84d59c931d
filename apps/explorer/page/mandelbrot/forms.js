// The figures and fields that show a view, and what the user has typed into them.

import { setField } from "../controls.js";
import { element, find, input, press, select, setOptionalText, setText } from "../dom.js";
import { withCommas } from "../format.js";
import { commandFor } from "./command.js";
import { showControls } from "./settings.js";
import { MAPS, depthOf, zoomText } from "./view.js";

export const MAX_ITERATIONS = 2e9;

/**
 * The last digits are kept, because they are the ones that change.
 * @param {string} number
 */
const shortened = (number) => (number.length > 22 ? `${number.slice(0, 11)}…${number.slice(-9)}` : number);

/**
 * Separators may only group thousands, so that 1,5 is not taken for 15.
 * @param {string} id
 */
export function typedNumber(id) {
    const text = input(id).value.trim();
    return Number(/^[1-9]\d{0,2}([,_\s]\d{3})+(\.\d*)?$/.test(text) ? text.replace(/[,_\s]/g, "") : text);
}

export function readIterations() {
    const iterations = typedNumber("iterations");
    if (!Number.isInteger(iterations) || iterations < 0 || iterations > MAX_ITERATIONS) {
        throw new Error(
            `the iterations are a whole number up to ${withCommas(MAX_ITERATIONS)}, or empty for automatic`,
        );
    }
    return { iterations };
}

export function readCycle() {
    const cycle = typedNumber("cycle");
    if (!(cycle >= 0 && cycle < Infinity)) {
        throw new Error("the cycle is a positive number such as 1.5, or empty to fit it");
    }
    return { cycle };
}

/**
 * @param {import("./view.js").View} view
 * @param {readonly string[]} formulaNames
 * @param {{width: number, height: number}} size in pixels
 */
export function showView(view, formulaNames, size) {
    setOptionalText("location-name", view.file);
    setText("zoom", zoomText(depthOf(view), 3));
    setText("re", shortened(view.re));
    setText("im", shortened(view.im));
    const constant = view.julia.split(",").map(shortened).join(", ");
    setOptionalText("julia-shown", view.julia === "none" ? "" : `c = ${constant}`);
    element("leave-julia").hidden = view.julia === "none";
    select("transfer").value = view.transfer;
    select("transfer").disabled = view.palette === "classic";
    press("map", MAPS, view.map);
    const palettes = select("palette");
    palettes.options[palettes.length - 1].hidden = view.colours === "";
    palettes.value = view.palette;
    select("coloring").value = view.coloring;
    select("precision").value = view.precision;
    select("supersample").value = String(view.supersample);
    input("phase").value = String(view.phase);
    showControls(view);
    const isNamed = formulaNames.includes(view.formula);
    const formulas = select("formula");
    formulas.options[formulas.length - 1].hidden = isNamed;
    formulas.value = isNamed ? view.formula : "";
    setField("power", String(view.power));
    input("power").disabled = !isNamed;
    setField("cycle", view.cycle ? String(view.cycle) : "");
    for (const id of ["cycle", "phase"]) input(id).disabled = view.palette === "classic";
    setField("iterations", view.iterations ? String(view.iterations) : "");
    setText("save-png-note", view.map === "none" ? "PNG" : "not the work map");
    find("command", HTMLTextAreaElement).value = commandFor(view, size);
}
