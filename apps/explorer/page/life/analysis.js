// Shows what `lockstep life --analyze` would say of the pattern.

import { element, find, setText } from "../dom.js";
import { withCommas } from "../format.js";

/**
 * @typedef {object} Analysis
 * @property {string} summary
 * @property {{apgcode: string, count: number, name: string}[]} objects
 * @property {number} ahead the generations until it has settled, if it does
 * @property {number[] | null} ash the box around all that stays in place
 */

/**
 * @param {Analysis} analysis
 * @returns {Promise<boolean>} whether the user wants to see the settled pattern
 */
export function showAnalysis({ summary, objects, ahead }) {
    const dialog = find("analysis", HTMLDialogElement);
    const table = find("analysis-objects", HTMLTableSectionElement);
    setText("analysis-summary", summary);
    table.replaceChildren();
    for (const { apgcode, count, name } of objects) {
        const row = table.insertRow();
        for (const text of [withCommas(count), name, apgcode]) row.insertCell().textContent = text;
    }
    element("analysis-table").hidden = objects.length === 0;
    element("show-ash").hidden = ahead === 0;
    dialog.returnValue = "";
    dialog.showModal();
    return new Promise((resolve) =>
        dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }),
    );
}
