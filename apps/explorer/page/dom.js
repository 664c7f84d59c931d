// Typed access to the page's elements. Text only ever goes in through `textContent` and `value`.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function find(id, type) {
    const found = document.getElementById(id);
    if (!(found instanceof type)) throw new TypeError(`the page has no ${type.name} called ${id}`);
    return found;
}

export const element = (/** @type {string} */ id) => find(id, HTMLElement);
export const input = (/** @type {string} */ id) => find(id, HTMLInputElement);
export const select = (/** @type {string} */ id) => find(id, HTMLSelectElement);

/** @param {string} id @param {string} text */
export function setText(id, text) {
    const target = element(id);
    if (target.textContent !== text) target.textContent = text;
}

/**
 * A long number then wraps only after a comma.
 * @param {string} id
 * @param {string} text
 */
export function setGrouped(id, text) {
    if (element(id).textContent === text) return;
    element(id).replaceChildren(...text.split(/(?<=,)/).flatMap((group) => [group, document.createElement("wbr")]));
}

/**
 * Hides the element if there is no text.
 * @param {string} id
 * @param {string} text
 */
export function setOptionalText(id, text) {
    setText(id, text);
    element(id).hidden = text === "";
}

/**
 * Marks one of the buttons called PREFIX-NAME as pressed.
 * @param {string} prefix
 * @param {readonly string[]} names
 * @param {string} chosen
 */
export function press(prefix, names, chosen) {
    for (const name of names) element(`${prefix}-${name}`).setAttribute("aria-pressed", String(name === chosen));
}

/** @param {Record<string, () => unknown>} actions by the id of their button */
export function onClicks(actions) {
    for (const [id, action] of Object.entries(actions)) element(id).addEventListener("click", action);
}

/** @param {string} id @param {() => unknown} action */
export function onSubmit(id, action) {
    element(id).addEventListener("submit", (event) => {
        event.preventDefault();
        action();
    });
}

/**
 * @param {string} menu
 * @param {string} name
 * @param {string} note
 * @param {() => unknown} action
 */
export function addMenuItem(menu, name, note, action) {
    const button = document.createElement("button");
    const part = (/** @type {string} */ tag, /** @type {string} */ textContent) =>
        Object.assign(document.createElement(tag), { textContent });
    button.append(part("span", name), " ", part("small", note));
    button.addEventListener("click", action);
    element(menu).append(button);
}

/** @param {HTMLCanvasElement} canvas @param {CanvasRenderingContext2DSettings} [settings] */
export function context2d(canvas, settings) {
    const context = canvas.getContext("2d", settings);
    if (!context) throw new Error("this browser cannot draw on a canvas");
    return context;
}

/**
 * A canvas that is not on the page.
 * @param {number} width
 * @param {number} height
 */
export function newCanvas(width, height) {
    return context2d(Object.assign(document.createElement("canvas"), { width, height }));
}
