// The states of a rule with more than two, in their colours: the legend, and the choice of what to draw.

import { element } from "../dom.js";
import { css } from "../colours.js";

const HISTORY = ["live", "once live", "marked, live", "marked, dead", "first, live", "boundary"];
const WIRE_WORLD = ["electron's head", "electron's tail", "wire"];

/** @param {string} rule @param {number} state */
function nameOf(rule, state) {
    const names = /^wireworld$/i.test(rule) ? WIRE_WORLD : /(History|Super)$/.test(rule) ? HISTORY : [];
    return names[state - 1] ?? "";
}

export class States {
    /** @param {() => void} onChoice */
    constructor(onChoice) {
        this.onChoice = onChoice;
        this.chosen = 1;
        this.shown = "";
    }

    /** @param {string} rule @param {number[]} colours as 0xRRGGBB, for each state */
    show(rule, colours) {
        if (this.shown === `${rule} ${colours}`) return;
        this.shown = `${rule} ${colours}`;
        element("states").hidden = colours.length <= 2;
        element("states").replaceChildren(...colours.slice(1).map((rgb, i) => this.buttonFor(rule, i + 1, rgb)));
        this.choose(1);
    }

    /**
     * @private
     * @param {number} state
     */
    choose(state) {
        this.chosen = state;
        for (const [i, button] of [...element("states").children].entries())
            button.setAttribute("aria-pressed", String(i + 1 === state));
    }

    /**
     * @private
     * @param {string} rule
     * @param {number} state
     * @param {number} colour
     */
    buttonFor(rule, state, colour) {
        const button = Object.assign(document.createElement("button"), { id: `state-${state}` });
        const swatch = document.createElement("i");
        swatch.style.background = css(colour);
        button.title = `Draw state ${state}`;
        button.append(swatch, nameOf(rule, state) || String(state));
        button.addEventListener("click", () => {
            this.choose(state);
            this.onChoice();
        });
        return button;
    }
}
