// The run, as viz/player/tables.c wrote it. Every list with a `seq` is in the order of events, so
// the state at any step is found by searching, and going back costs no more than going on.
import { pageData, unpack } from "./unpack.js";

/**
 * @typedef {{index: number, seq: number, time_ns: number, topic: string, pe: number,
 *     thread: number, peer: number, file: number, line: number, row: string, text: string}} Step
 *     It shows the run as it was just after the event `seq`. `row` names it in the timeline.
 * @typedef {{seq: number, pe: number, peer: number, segment: number, transport: number | null,
 *     event: string, base: number, bytes: number, kind: string}} KeyEvent
 * @typedef {{seq: number, time_ns: number, pe: number, segment: number, offset: number,
 *     bytes: number, value: string, data: string}} Store
 * @typedef {{seq: number, pe: number, machine: string, from_state: string, event: string,
 *     to_state: string, peer: number | null, segment: number | null}} Transition
 * @typedef {{seq: number, end_seq: number | null, pe: number, thread: number | null,
 *     file: number | null, line: number | null, call: string | null, wait: string | null,
 *     wait_end_seq: number | null, subject: string | null}} Position
 * @typedef {{name: string, segment: number, offset: number, bytes: number, created_ns: number,
 *     freed_ns: number | null, is_private: number, type: number | null}} NamedObject
 * @typedef {{id: number, machine: string, from_state: string, event: string, action: string,
 *     to_state: string}} Rule
 * @typedef {{message: number, offset: number, bytes: number, name: string, value: string | null,
 *     meaning: string}} Field
 */

/**
 * @param {string} name
 * @returns {any[]}
 */
function table(name) {
    const [columns, ...rows] = unpack(pageData[name]);
    return rows.map((row) => {
        /** @type {Record<string, unknown>} */
        const record = {};
        columns.forEach((column, i) => (record[column] = row[i]));
        return record;
    });
}

/**
 * @template T, K
 * @param {T[]} rows
 * @param {(row: T) => K} keyOf
 * @returns {Map<K, T[]>}
 */
export function group(rows, keyOf) {
    const groups = new Map();
    for (const row of rows) {
        const key = keyOf(row);
        if (groups.has(key)) groups.get(key).push(row);
        else groups.set(key, [row]);
    }
    return groups;
}

/**
 * How many of the rows pass a test, if those that do come first.
 * @template T
 * @param {T[]} rows
 * @param {(row: T) => boolean} passes
 */
export function countWhile(rows, passes) {
    let low = 0;
    for (let high = rows.length; low < high;) {
        const middle = (low + high) >>> 1;
        if (passes(rows[middle])) low = middle + 1;
        else high = middle;
    }
    return low;
}

/**
 * How many of the rows have happened by an event.
 * @param {{seq: number}[]} rows
 * @param {number} seq
 */
export function countUntil(rows, seq) {
    return countWhile(rows, (row) => row.seq <= seq);
}

/**
 * @template {{seq: number}} T
 * @param {T[] | undefined} rows
 * @param {number} seq
 * @returns {T | undefined}
 */
export function latest(rows, seq) {
    return rows?.[countUntil(rows, seq) - 1];
}

export const run = {
    /** @type {string} */
    settings: pageData.settings,
    /** @type {number} the last event that there was room for, or 0 if all fit */
    cutSeq: pageData.cut_seq,
    hasKeyTraffic: "diagram" in pageData,
    /** @type {boolean} */
    hasTimes: pageData.has_times,
    /** @type {Step[]} */
    steps: table("steps").map((step, index) =>
        Object.assign(step, { index, file: Math.max(0, step.file) }),
    ),
    /** @type {Position[]} */
    positions: table("positions"),
    /** @type {Map<number, {count: number}[]>} by seq, the rows that stand for a loop's stores */
    mergedAt: group(table("merged"), (store) => store.seq),
    /** @type {Map<number, {seq: number}[]>} */
    crashesOf: group(table("crashes"), (crash) => crash.pe),
    /** @type {{pe: number, node: number}[]} */
    pes: table("pes"),
    /** @type {{id: number, path: string, text: string | null}[]} */
    sources: table("sources"),
    /** @type {NamedObject[]} */
    objects: table("objects"),
    /** @type {Map<number, {kind: string, bytes: number, element: number | null}[]>} */
    typesOf: group(table("types"), (type) => type.id),
    /** @type {Map<number, {name: string, offset: number, type: number}[]>} */
    membersOf: group(table("members"), (member) => member.struct),
    /** @type {Rule[]} */
    rules: table("rules"),
    /** @type {Transition[]} */
    transitions: table("transitions"),
    /** @type {{id: number, kind: string, src: number, dst: number, payload: string}[]} */
    messages: table("messages"),
    /** @type {Map<number, Field[]>} */
    fieldsOf: group(table("fields"), (field) => field.message),
    /** @type {Map<number, {segment: number, kind: string, base: number}[]>} */
    segmentsOf: group(table("segments"), (segment) => segment.pe),
    /** @type {Map<number, KeyEvent[]>} */
    keysOf: group(table("keys"), (key) => key.pe),
    /** @type {Map<number, {count: number}[]>} */
    unlistedKeysOf: group(table("unlisted"), (row) => row.pe),
    /** @type {Map<number, Store[]>} */
    storesOf: group(table("stores"), (store) => store.pe),
};

/** In a page that is cut short, only findings come after this step. */
export const lastStepInFull = latest(run.steps, run.cutSeq || Infinity) ?? run.steps[0];

/** @param {number} file */
export function fileNameOf(file) {
    const path = run.sources.find((source) => source.id === file)?.path ?? "";
    return path.slice(path.lastIndexOf("/") + 1);
}

/**
 * @param {number} pe
 * @param {number} number
 */
export function segmentOf(pe, number) {
    return run.segmentsOf.get(pe)?.find((segment) => segment.segment === number);
}
