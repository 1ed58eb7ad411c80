// A short message over the page. One that offers something stays until it is answered.
import { button, byId, h } from "./dom.js";

const SHOWN_MS = 6000;

/**
 * @param {string} text
 * @param {HTMLElement} [offer]
 */
export function toast(text, offer) {
    const toasts = byId("toasts");
    for (const older of toasts.children) if (older.firstChild?.textContent === text) older.remove();
    const close = button("Dismiss", () => element.remove(), "icon-close bare");
    const element = h("div", { className: "toast" }, h("span", {}, text), offer, close);
    toasts.append(element);
    if (!offer) setTimeout(() => element.remove(), SHOWN_MS);
}
