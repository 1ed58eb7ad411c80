// A card for each PE: what it is doing, its key cache and its memory.
import { makeCacheRows } from "./caches.js";
import { byId, keepInSight, make, makeBadge } from "./dom.js";
import { makeMemoryRows } from "./memory.js";
import { run } from "./run.js";
import { hasCrashed, hasThreads, isOpen, positionsOf } from "./threads.js";

/** @typedef {import("./run.js").Step} Step */

/** With more PEs than this, only those that a step concerns are shown. */
const MAX_CARDS = 8;
const MAX_THREADS = 4;

/** @type {Record<string, string>} */
const WAIT_WORDS = {
    quiet: "waits for completion",
    collective: "waits for others",
    revoke: "waits for its key to be given up",
    join: "waits for its threads",
    team: "waits for its OpenMP team",
    idle: "is idle",
    poll: "polls",
    cost: "sets up a key",
    compute: "computes",
};

let showsCaches = run.hasKeyTraffic;

/**
 * @param {import("./run.js").Position} position
 * @param {number} seq
 */
function describePosition({ pe, thread, call, wait, wait_end_seq }, seq) {
    const words =
        wait && (wait_end_seq ?? Infinity) > seq ? (WAIT_WORDS[wait] ?? `waits for a ${wait}`) : "";
    const doing = [call ? `in ${call}` : "", words].filter(Boolean).join(", ");
    return hasThreads(pe) ? `T${thread} ${doing}` : doing;
}

/**
 * @param {number} pe
 * @param {Step} step
 */
function describeActivity(pe, step) {
    if (hasCrashed(pe, step.seq)) return "has crashed";
    const open = positionsOf(pe, step.seq).filter((position) => isOpen(position, step.seq));
    /** @param {import("./run.js").Position} position */
    const acts = (position) => Number(position.thread === step.thread);
    const shown = open.length > MAX_THREADS ? open.sort((a, b) => acts(b) - acts(a)) : open;
    const lines = shown.slice(0, MAX_THREADS).map((at) => describePosition(at, step.seq));
    if (open.length > MAX_THREADS) lines.push(`and ${open.length - MAX_THREADS} more threads`);
    return lines.join("\n");
}

/**
 * @param {number} pe
 * @param {Step} step
 * @param {number | null} followed
 */
function makeCard(pe, step, followed) {
    const acting = pe === step.pe;
    const activity = make("span", "activity", describeActivity(pe, step));
    const card = make("div", "pe", make("h3", "", makeBadge(`PE ${pe}`, acting), activity));
    const memory = makeMemoryRows(pe, step);
    if (showsCaches) card.append(make("h4", "", "mkeys_cache"), ...makeCacheRows(pe, step));
    if (showsCaches && memory.length) card.append(make("h4", "", "memory"));
    card.append(...memory);
    card.classList.toggle("acting", acting);
    card.classList.toggle("followed", pe === followed);
    card.classList.toggle("crashed", hasCrashed(pe, step.seq));
    card.dataset.pe = String(pe);
    return card;
}

/**
 * @param {Step} step
 * @param {number | null} followed
 */
export function showPes(step, followed) {
    const isCrowded = run.pes.length > MAX_CARDS;
    const concerned = [...new Set([step.pe, step.peer, followed ?? -1])]
        .filter((number) => number >= 0)
        .sort((a, b) => a - b);
    const all = run.pes.slice(0, MAX_CARDS).map((row) => row.pe);
    const shown = isCrowded && concerned.length ? concerned : all;
    const panel = byId("pes");
    panel.replaceChildren(...shown.map((number) => makeCard(number, step, followed)));
    byId("pes-shown").textContent = isCrowded ? `${shown.length} of ${run.pes.length} PEs` : "";
    byId("pes-title").textContent = showsCaches ? "Keys and memory" : "Memory";
    byId("keys-button").setAttribute("aria-pressed", String(showsCaches));

    const places = [".changed", ".object:has(.changed)", ".acting h3", ".pe.acting"]
        .flatMap((selector) => [...panel.querySelectorAll(selector)])
        .map((element) => element.getBoundingClientRect());
    keepInSight(panel, places, { slack: 0 });
}

/** @param {() => void} redraw */
export function onKeysChoice(redraw) {
    byId("keys-button").hidden = run.hasKeyTraffic;
    byId("keys-button").addEventListener("click", () => {
        showsCaches = !showsCaches;
        redraw();
    });
}
