// A card for each PE: what it is doing, its key cache and its memory.
import { makeCacheRows } from "./caches.js";
import { byId, keepInSight, make, makeBadge } from "./dom.js";
import { makeMemoryRows } from "./memory.js";
import { isOpen, positionsOf, run } from "./run.js";

/** With more PEs than this, only those that a step concerns are shown. */
const MAX_CARDS = 8;

/** @type {Record<string, string>} */
const WAIT_WORDS = {
    key: "waits for a key",
    reply: "waits for a reply",
    quiet: "waits for completion",
    collective: "waits for others",
    value: "waits for a value",
    join: "waits for its threads",
    poll: "polls",
    cost: "sets up a key",
    compute: "computes",
};

/**
 * @param {number} pe
 * @param {number} seq
 */
function describeActivity(pe, seq) {
    const open = positionsOf(pe, seq).filter((position) => isOpen(position, seq));
    const position = open.find(({ wait }) => wait !== "join") ?? open[0];
    if (!position) return "";
    const { call, wait, wait_end_seq } = position;
    const words =
        wait && (wait_end_seq ?? Infinity) > seq ? (WAIT_WORDS[wait] ?? `waits for a ${wait}`) : "";
    return [call ? `in ${call}` : "", words].filter(Boolean).join(", ");
}

/** @param {string} words */
function makePartRow(words) {
    const cell = make("th", "", words);
    cell.setAttribute("colspan", "2");
    return make("tr", "part", cell);
}

/**
 * @param {number} pe
 * @param {import("./run.js").Moment} moment
 */
function makeCard(pe, moment) {
    const acting = pe === moment.step.pe;
    const activity = moment.step.topic === "phase" ? "" : describeActivity(pe, moment.until);
    const memory = makeMemoryRows(pe, moment);
    const card = make(
        "div",
        acting ? "pe acting" : "pe",
        make("h3", "", makeBadge(`PE ${pe}`, acting), make("small", "", activity)),
        make(
            "table",
            "",
            makePartRow("mkeys_cache"),
            ...makeCacheRows(pe, moment),
            ...(memory.length ? [makePartRow("memory"), ...memory] : []),
        ),
    );
    card.dataset.pe = String(pe);
    return card;
}

/** @param {import("./run.js").Moment} moment */
export function showPes(moment) {
    const { pe, peer } = moment.step;
    const isCrowded = run.pes.length > MAX_CARDS;
    const concerned = [...new Set([pe, peer])]
        .filter((number) => number >= 0)
        .sort((a, b) => a - b);
    const all = run.pes.slice(0, MAX_CARDS).map((row) => row.pe);
    const shown = isCrowded && concerned.length ? concerned : all;
    const panel = byId("pes");
    panel.replaceChildren(...shown.map((number) => makeCard(number, moment)));
    byId("pes-shown").textContent = isCrowded ? `${shown.length} of ${run.pes.length} PEs` : "";
    const focus = panel.querySelector(".pe:has(.changed)") ?? panel.querySelector(".pe.acting");
    if (focus) keepInSight(panel, focus.getBoundingClientRect(), 0, 0.5);
}
