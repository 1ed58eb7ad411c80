// One PE's symmetric objects.
import { makeRemarkRow } from "./caches.js";
import { hex, make } from "./dom.js";
import { countUntil, group, run, segmentOf } from "./run.js";
import { positionBegunBy } from "./threads.js";
import { formatPart, partFrom } from "./types.js";

/**
 * @typedef {import("./types.js").Part} Part
 * @typedef {import("./run.js").Step} Step
 * @typedef {import("./run.js").Store} Store
 * @typedef {import("./run.js").NamedObject} NamedObject
 */

const MAX_OBJECTS = 6;
const MAX_CELLS = 8;
const MAX_WHOLE_CELLS = 12;
/** Of parts that each need a name. */
const MAX_MEMBERS = 4;
const WORD_BYTES = 8;

/** A C program's memory does not start as zero, and its elements need not be words. */
const isProgram = run.sources.some((source) => source.path.endsWith(".c"));

const allStores = [...run.storesOf.values()].flat().sort((a, b) => a.seq - b.seq);

/** @type {Map<NamedObject, {size: number, storesOf: Map<number, Store[]>}>} */
const knownUses = new Map();

/**
 * Each PE's stores into an object, and the size of its elements as far as those stores tell.
 * @param {NamedObject} object
 */
function useOf(object) {
    const known = knownUses.get(object);
    if (known) return known;
    const stores = allStores.filter(
        (store) =>
            store.time_ns >= object.created_ns &&
            store.time_ns <= (object.freed_ns ?? Infinity) &&
            store.segment === object.segment &&
            store.offset < object.offset + object.bytes &&
            store.offset + store.bytes > object.offset,
    );
    const sizes = stores.reduce((bits, store) => bits | store.bytes, WORD_BYTES | object.bytes);
    const use = { size: sizes & -sizes, storesOf: group(stores, (store) => store.pe) };
    knownUses.set(object, use);
    return use;
}

/**
 * Where the type is unknown, in C a word that can only be a double is shown as one.
 * @param {bigint} value
 */
function formatValue(value) {
    const real = new Float64Array(BigInt64Array.of(value).buffer)[0];
    const isReal = isProgram && Math.abs(real) > 1e-20 && Math.abs(real) < 1e20;
    return String(isReal ? Number(real.toPrecision(6)) : value);
}

/**
 * What a store left in an element. The trace keeps only the start of a long store.
 * @param {Store} store
 * @param {Part} part with its offset in the segment
 */
function valueAfter(store, part) {
    const { offset, size } = part;
    if (part.kind && offset + size > store.offset + store.bytes) return "?";
    let value = BigInt(store.value ?? 0);
    if (part.kind && !store.data) {
        value >>= BigInt(8 * (offset - store.offset));
    } else if (store.data || offset > store.offset) {
        const start = 2 * (offset - store.offset);
        const digits = store.data.slice(start, start + 2 * size).match(/../g);
        if (digits?.length !== size) return "?";
        value = BigInt(`0x${digits.reverse().join("")}`);
    }
    return part.kind ? formatPart(part, value) : formatValue(BigInt.asIntN(8 * size, value));
}

/**
 * @param {Store[]} stores
 * @param {number} count how many of them have happened
 * @param {number} offset
 */
function lastStoreInto(stores, count, offset) {
    while (count-- > 0)
        if (stores[count].offset <= offset && offset < stores[count].offset + stores[count].bytes)
            return stores[count];
    return undefined;
}

/**
 * @param {Store[]} stores
 * @param {Part} part with its offset in the segment
 * @param {Step} step
 */
function makeCell(stores, part, { seq }) {
    const { offset } = part;
    /** @param {Store | undefined} store */
    const show = (store) => (store ? valueAfter(store, part) : isProgram ? "\u00b7" : "0");
    const last = lastStoreInto(stores, countUntil(stores, seq), offset);
    if (!last || last.seq < seq) return make("span", "cell", show(last));
    const before = lastStoreInto(stores, countUntil(stores, seq - 1), offset);
    const old = before || !isProgram ? make("del", "", show(before)) : "";
    return make("span", "cell changed", old, show(last));
}

/**
 * The part that holds an offset, or the first after it. Without a type, all have one size.
 * @param {NamedObject} object
 * @param {number} offset
 * @returns {Part | undefined}
 */
function partOf(object, offset) {
    const { size } = useOf(object);
    const index = Math.floor(offset / size);
    const part = partFrom(object.type, 0)
        ? partFrom(object.type, offset)
        : { path: `[${index}]`, offset: index * size, size, kind: "" };
    return part && part.offset + part.size <= object.bytes ? part : undefined;
}

/**
 * @param {NamedObject} object
 * @param {number} offset
 * @param {number} count the most to give
 */
function partsFrom(object, offset, count) {
    const parts = [];
    for (let part; parts.length < count && (part = partOf(object, offset));) {
        parts.push(part);
        offset = part.offset + part.size;
    }
    return parts;
}

/**
 * All of a short array, or else the page of it that holds an offset.
 * @param {NamedObject} object
 * @param {number} offset
 */
function partsAround(object, offset) {
    const all = partsFrom(object, 0, MAX_WHOLE_CELLS + 1);
    if (all.length <= MAX_WHOLE_CELLS && nameParts(object, all) !== null) return all;
    const pageBytes = MAX_CELLS * (partOf(object, offset)?.size ?? WORD_BYTES);
    const page = partsFrom(object, offset - (offset % pageBytes), MAX_CELLS);
    const holdsIt = page.some((part) => part.offset + part.size > offset);
    if (holdsIt && nameParts(object, page) !== null) return page;
    return all.length <= MAX_MEMBERS ? all : partsFrom(object, offset, MAX_MEMBERS);
}

/**
 * "grid[8..15]" or "grid[2][0..7]"; just the name for all of a plain array. Null unless the parts
 * differ only in their last index.
 * @param {NamedObject} object
 * @param {Part[]} parts
 */
function nameParts(object, parts) {
    const [first, last] = [parts[0], parts[parts.length - 1]];
    if (!first) return object.name;
    if (parts.length === 1) return object.name + (last.size < object.bytes ? first.path : "");
    const stem = first.path.slice(0, first.path.lastIndexOf("[") + 1);
    if (
        !parts.every(({ path }) => path.startsWith(stem) && /^\d+\]$/.test(path.slice(stem.length)))
    )
        return null;
    if (first.offset === 0 && !partOf(object, last.offset + last.size)) return object.name;
    return `${object.name}${first.path.slice(0, -1)}..${last.path.slice(stem.length)}`;
}

/**
 * A long array is shown around its latest store, or else its first. The members of structs are named one by one.
 * @param {number} pe
 * @param {NamedObject} object
 * @param {Store[]} stores
 * @param {Step} step
 */
function makeObjectRow(pe, object, stores, step) {
    const lastOffset = stores[Math.max(0, countUntil(stores, step.seq) - 1)]?.offset ?? 0;
    const latest = Math.max(0, lastOffset - object.offset);
    const parts = partsAround(object, latest);
    const name = nameParts(object, parts);
    const cells = parts.map((part) => {
        const cell = makeCell(stores, { ...part, offset: object.offset + part.offset }, step);
        cell.title = object.name + part.path;
        return name === null
            ? make("span", "member", make("code", "name", cell.title), cell)
            : cell;
    });
    const address = hex((segmentOf(pe, object.segment)?.base ?? 0) + object.offset);
    const row = make("div", "object", make("span", "cells", ...cells));
    if (name !== null) row.prepend(make("code", "name", name));
    row.append(make("code", "remark address", address));
    row.title = `${object.name} is at ${address}`;
    return row;
}

const allocationsOf = group(
    run.steps.filter((step) => /^(m|re)alloc$/.test(positionBegunBy(step)?.call ?? "")),
    (step) => `${step.pe} ${positionBegunBy(step)?.subject}`,
);

/**
 * A trace says only when the first PE made an object. The others have it from their own call on.
 * @param {number} pe
 * @param {NamedObject} object
 * @param {Step} step
 */
function isYetToAllocate(pe, { name, created_ns, freed_ns }, step) {
    const call = allocationsOf.get(`${pe} ${name}`)?.find(({ time_ns }) => time_ns >= created_ns);
    return call !== undefined && call.time_ns < (freed_ns ?? Infinity) && call.seq > step.seq;
}

/**
 * What a scenario declares is there from the first step on.
 * @param {NamedObject} object
 * @param {Step} step
 */
function isLive({ created_ns, freed_ns }, { topic, time_ns }) {
    const declared_ns = topic === "phase" && !isProgram ? (run.steps[1]?.time_ns ?? 0) : 0;
    return created_ns <= Math.max(time_ns, declared_ns) && (freed_ns ?? Infinity) >= time_ns;
}

/**
 * @param {number} pe
 * @param {Step} step
 */
export function makeMemoryRows(pe, step) {
    /** @param {Store[]} stores */
    const recency = (stores) => stores[countUntil(stores, step.seq) - 1]?.seq ?? -1;
    // Unless a scenario declares it, an object is shown only if the run writes to it.
    const live = run.objects
        .filter((object) => isLive(object, step))
        .filter((object) => !(isProgram || object.is_private) || useOf(object).storesOf.size > 0)
        .map((object) => ({ object, stores: useOf(object).storesOf.get(pe) ?? [] }))
        .filter(({ object, stores }) => recency(stores) >= 0 || !isYetToAllocate(pe, object, step));
    const shown = new Set(
        [...live].sort((a, b) => recency(b.stores) - recency(a.stores)).slice(0, MAX_OBJECTS),
    );
    const rows = live
        .filter((entry) => shown.has(entry))
        .sort((a, b) => a.object.is_private - b.object.is_private)
        .map(({ object, stores }) => makeObjectRow(pe, object, stores, step));
    if (live.length > rows.length)
        rows.push(makeRemarkRow(`and ${live.length - rows.length} more`));
    return rows;
}
