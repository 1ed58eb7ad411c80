// One PE's mkeys_cache.
import { hex, make } from "./dom.js";
import { countUntil, run, segmentOf } from "./run.js";

/** @typedef {import("./run.js").KeyEvent} KeyEvent */

const MAX_KEY_ROWS = 6;

/**
 * The last event of each key that the PE holds for another PE.
 * @param {number} pe
 * @param {number} seq
 */
function keysHeld(pe, seq) {
    const events = run.keysOf.get(pe) ?? [];
    /** @type {Map<string, KeyEvent>} */
    const held = new Map();
    for (const key of events.slice(0, countUntil(events, seq))) {
        const name = `${key.peer} ${key.segment} ${key.transport ?? 0}`;
        if (key.event === "free") held.delete(name);
        else if (key.peer !== pe) held.set(name, key);
    }
    return [...held.values()];
}

/** @param {KeyEvent} key */
function describeKey(key) {
    if (key.event === "publish") return ["all zero: no key"];
    const base = make("code", "", hex(key.base));
    if (key.event === "attach") return [base, ", attached"];
    if (key.kind === "shared") return ["shared-memory id"];
    if (key.event === "computed") return [base, ", assumed"];
    return [base, key.kind === "empty" ? ", empty key" : `, key of ${key.bytes} B`];
}

/**
 * @param {KeyEvent} key
 * @param {boolean} changed
 */
function makeKeyRow(key, changed) {
    const kind = segmentOf(key.peer, key.segment)?.kind ?? "segment";
    const name = `PE ${key.peer} ${kind}${key.segment > 1 ? ` ${key.segment}` : ""}`;
    const row = make(
        "div",
        "entry",
        make("span", "name", name),
        make("span", "", ...describeKey(key)),
    );
    row.classList.toggle("changed", changed);
    row.classList.toggle("zero", key.event === "publish");
    return row;
}

/** @param {string} words */
export function makeRemarkRow(words) {
    return make("div", "remark", words);
}

/**
 * @param {number} pe
 * @param {import("./run.js").Step} step
 */
export function makeCacheRows(pe, step) {
    const keys = keysHeld(pe, step.seq);
    /** @param {KeyEvent} key */
    const isNew = (key) => key.seq === step.seq && step.topic !== "phase";
    /** @param {KeyEvent} key */
    const interest = (key) => 2 * Number(isNew(key)) + Number(key.peer === step.peer);
    const shown = new Set(
        [...keys].sort((a, b) => interest(b) - interest(a)).slice(0, MAX_KEY_ROWS),
    );
    const rows = keys.filter((key) => shown.has(key)).map((key) => makeKeyRow(key, isNew(key)));
    if (!keys.length) return [makeRemarkRow("no key to another PE")];
    const more = keys.length - rows.length + (run.unlistedKeysOf.get(pe)?.[0].count ?? 0);
    return more ? [...rows, makeRemarkRow(`and ${more} more`)] : rows;
}
