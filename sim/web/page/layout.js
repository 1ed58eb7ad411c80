// The panes: their sizes on a wide screen, which one a phone shows, and the colours.
import { byId } from "./dom.js";
import { recall, remember } from "./store.js";

const { body, documentElement: root } = document;

/** @param {string} name lesson, code or results */
export function showPane(name) {
    body.dataset.pane = name;
    for (const each of byId("panes").querySelectorAll("button"))
        each.ariaPressed = String(each.value === name);
    if (name === "code") enlarge(false);
}

/** @param {boolean} isWanted */
function enlarge(isWanted) {
    byId("enlarge").ariaPressed = String(body.classList.toggle("enlarged", isWanted));
}

/**
 * Lets the pointer and the arrow keys move a divider.
 * @param {string} id also the CSS variable that holds the share of the first pane
 */
function divide(id) {
    const divider = byId(id);
    /** @param {number} percent */
    const place = (percent) => {
        divider.ariaValueNow = String(Math.round(Math.max(15, Math.min(80, percent))));
        root.style.setProperty(`--${id}`, `${divider.ariaValueNow}%`);
    };
    const keep = () => remember(["layout", id], divider.ariaValueNow ?? undefined);
    place(Number(recall("layout", id) ?? divider.ariaValueNow));
    divider.onpointerdown = (event) => {
        event.preventDefault();
        divider.setPointerCapture(event.pointerId);
    };
    divider.onpointermove = (event) => {
        const axis = divider.offsetHeight > divider.offsetWidth ? "x" : "y";
        const box = /** @type {HTMLElement} */ (divider.parentElement).getBoundingClientRect();
        if (divider.hasPointerCapture(event.pointerId))
            place((100 * (event[axis] - box[axis])) / (axis === "x" ? box.width : box.height));
    };
    divider.onkeydown = ({ key }) => {
        const step = { ArrowLeft: -3, ArrowUp: -3, ArrowRight: 3, ArrowDown: 3 }[key] ?? 0;
        place(Number(divider.ariaValueNow) + step);
    };
    divider.onpointerup = divider.onkeyup = keep;
}

export function setUpLayout() {
    divide("lesson-share");
    divide("code-share");
    byId("fold").onclick = () =>
        (byId("fold").ariaPressed = String(body.classList.toggle("folded")));
    for (const each of byId("panes").querySelectorAll("button"))
        each.onclick = () => showPane(each.value);
    byId("enlarge").onclick = () => enlarge(!body.classList.contains("enlarged"));

    const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
    const systemTheme = () => (systemIsDark.matches ? "dark" : "light");
    systemIsDark.onchange = () => (root.dataset.theme = recall("theme") ?? systemTheme());
    root.dataset.theme = recall("theme") ?? systemTheme();
    byId("theme").onclick = () => {
        const theme = (root.dataset.theme = root.dataset.theme === "dark" ? "light" : "dark");
        remember(["theme"], theme === systemTheme() ? undefined : theme);
    };
}
