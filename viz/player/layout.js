// Which panels there are, and which is enlarged. On a narrow page the last three share one place.
import { byId, make } from "./dom.js";
import { hasOverview } from "./overview.js";
import { playhead } from "./playhead.js";
import { run } from "./run.js";

export const panels = ["timeline", "source", "pes", "states", "overview"].map((name) =>
    byId(`${name}-panel`),
);

/** A panel that was only clicked leaves Left and Right to the player. */
let hasKeyboardFocus = false;

/** @param {HTMLElement | undefined} chosen none, or the one that is enlarged already, shows all */
export function zoom(chosen) {
    for (const panel of panels) {
        const zoomed = panel === chosen && !panel.hidden && !panel.classList.contains("zoomed");
        panel.classList.toggle("zoomed", zoomed);
        panel.querySelector(".zoom")?.replaceChildren(zoomed ? "Shrink" : "Enlarge");
    }
    byId("panels").classList.toggle("has-zoomed", !!document.querySelector(".zoomed"));
    playhead.redraw();
}

/**
 * Each of the panels that share a place has the tabs for all.
 * @param {HTMLElement[]} sharing
 */
function addTabs(sharing) {
    /** @type {(owner: HTMLElement, target: HTMLElement) => HTMLElement} */
    const makeTab = (owner, target) => {
        const tab = make("button", "", target.dataset.tab ?? "");
        tab.setAttribute("aria-pressed", String(target === owner));
        tab.addEventListener("click", () => {
            for (const panel of sharing) panel.classList.toggle("behind", panel !== target);
            zoom(owner !== target && owner.classList.contains("zoomed") ? target : undefined);
            /** @type {HTMLElement | null} */ (
                target.querySelector(".tabs [aria-pressed=true]")
            )?.focus();
        });
        return tab;
    };
    sharing.forEach((owner, i) => {
        owner.classList.toggle("behind", i > 0);
        const tabs = sharing.map((target) => makeTab(owner, target));
        owner.querySelector("h2")?.prepend(make("span", "tabs", ...tabs));
    });
}

/**
 * Whether a key is for scrolling the panel that has the focus.
 * @param {KeyboardEvent} event
 */
export function scrollsPanel({ target, key }) {
    if (!(target instanceof HTMLElement && target.matches(".content, #story"))) return false;
    if (key === "ArrowLeft" || key === "ArrowRight")
        return hasKeyboardFocus && target.scrollWidth > target.clientWidth;
    const keys = ["ArrowUp", "ArrowDown", "PageUp", "PageDown", "Home", "End", " "];
    return keys.includes(key) && target.scrollHeight > target.clientHeight;
}

export function startLayout() {
    byId("states-panel").hidden = !run.hasKeyTraffic || !run.rules.length;
    byId("overview-panel").hidden = !hasOverview;
    byId("panels").classList.toggle("has-states", !byId("states-panel").hidden);
    byId("panels").classList.toggle("wide", run.pes.length > 2);
    for (const panel of panels)
        panel.querySelector(".zoom")?.addEventListener("click", () => zoom(panel));
    addTabs(panels.filter((panel) => panel.dataset.tab && !panel.hidden));
    addEventListener("pointerdown", () => (hasKeyboardFocus = false));
    addEventListener("keydown", ({ key }) => (hasKeyboardFocus ||= key === "Tab"));
}
