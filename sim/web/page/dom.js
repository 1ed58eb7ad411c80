// Making elements. Strings always become text, never markup.

/** @typedef {Node | string | false | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children.flatMap((child) => child || []));
    return element;
}

/**
 * Replaces an element's children.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
    parent.replaceChildren(...children.flatMap((child) => child || []));
}

/**
 * @param {string} label
 * @param {() => unknown} action
 * @param {string} [className] icons.css has those that add an icon
 */
export function button(label, action, className = "") {
    return h("button", { type: "button", className, onclick: () => action() }, label);
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
    return h("label", { className: "field" }, h("span", {}, label), control);
}

/**
 * @param {Record<string, string>} labels by value
 * @param {() => unknown} [action]
 */
export function select(labels, action) {
    const options = Object.entries(labels).map(([value, label]) => new Option(label, value));
    return h("select", { onchange: action }, ...options);
}

/**
 * A box for words that a phone must not correct.
 * @param {Partial<HTMLInputElement>} properties
 */
export function input(properties) {
    return h("input", {
        spellcheck: false,
        autocapitalize: "off",
        autocomplete: "off",
        ...properties,
    });
}

/**
 * A row of controls. Enter in any of them does the action.
 * @param {() => unknown} action
 * @param {Child[]} children
 */
export function controls(action, ...children) {
    const form = h("form", { className: "controls" }, ...children);
    form.addEventListener("submit", (event) => {
        event.preventDefault();
        action();
    });
    return form;
}

/**
 * An element of index.html.
 * @param {string} id
 */
export function byId(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} path */
export const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);
