// Where each thread is at an event, and which steps begin an execution of a source line.
import { countWhile, group, latest, run } from "./run.js";

/** @typedef {import("./run.js").Position} Position */
/** @typedef {import("./run.js").Step} Step */

/**
 * @param {Position} position
 * @param {number} seq
 */
export function isOpen(position, seq) {
    return position.end_seq === null || position.end_seq > seq;
}

/**
 * A trace does not say which thread made a plain store. It is the main thread's if the PE shows no
 * other, and that one is free to run.
 * @param {Position[]} positions of one PE
 */
function splitByThread(positions) {
    const hasOneThread = positions.every((position) => !position.thread);
    /** @type {Position | undefined} */
    let last;
    for (const position of positions) {
        if (position.thread !== null) last = position;
        else if (hasOneThread && !(last && isOpen(last, position.seq))) position.thread = 0;
    }
    const known = positions.filter((position) => position.thread !== null);
    return [...group(known, (position) => position.thread).values()];
}

/** @type {Map<number, Position[][]>} each PE's positions, thread by thread */
const threadsOf = new Map();
for (const [pe, positions] of group(run.positions, (position) => position.pe))
    threadsOf.set(pe, splitByThread(positions));

const positionWithSeq = new Map(run.positions.map((position) => [position.seq, position]));

/** @param {number} pe */
export function hasThreads(pe) {
    return (threadsOf.get(pe)?.length ?? 0) > 1;
}

/**
 * Where each live thread of a PE is.
 * @param {number} pe
 * @param {number} seq
 */
export function positionsOf(pe, seq) {
    const all = (threadsOf.get(pe) ?? []).flatMap((positions) => latest(positions, seq) ?? []);
    const main = all.find((position) => position.thread === 0);
    return all.filter((position) => !main || position.seq >= main.seq || isOpen(position, seq));
}

/**
 * The call, wait or store that a step begins.
 * @param {Step} step
 */
export function positionBegunBy(step) {
    return positionWithSeq.get(step.seq);
}

/**
 * The thread of its PE that acts in a step, or null. A network card acts without one.
 * @param {Step} step
 */
export function actingThread(step) {
    if (step.thread >= 0) return step.thread;
    const runsCode = step.topic === "key" || step.topic === "output";
    return positionBegunBy(step)?.thread ?? (runsCode && !hasThreads(step.pe) ? 0 : null);
}

/**
 * @param {number} pe
 * @param {number} seq
 */
export function hasCrashed(pe, seq) {
    return run.crashesOf.get(pe)?.some((crash) => crash.seq <= seq) ?? false;
}

const objectsIn = group(
    [...run.objects].sort((a, b) => a.offset - b.offset),
    (object) => object.segment,
);

/**
 * What tells one statement from the others of its line.
 * @param {Position} position
 */
function statementOf({ pe, seq, call, wait, subject }) {
    const store = subject === "store" && !call ? latest(run.storesOf.get(pe), seq) : undefined;
    if (!store) return `${call ?? wait} ${subject}`;
    const objects = objectsIn.get(store.segment) ?? [];
    return `${store.segment} ${countWhile(objects, (object) => object.offset <= store.offset)}`;
}

/**
 * A line may hold several statements. A thread executes it anew when it comes from another line, or
 * repeats one of them.
 * @returns {Map<string, Step[]>} by file and line
 */
function findExecutions() {
    /** @type {Map<string, {place: string, done: Set<string>}>} */
    const visitOfThread = new Map();
    const starts = run.steps.filter((step) => {
        const position = positionBegunBy(step);
        if (!position?.line || (position.call && position.wait)) return false;
        const thread = `${position.pe} ${position.thread}`;
        const place = `${step.file} ${step.line}`;
        const statement = statementOf(position);
        const visit = visitOfThread.get(thread);
        const isNew = !visit || visit.place !== place || visit.done.has(statement);
        if (isNew) visitOfThread.set(thread, { place, done: new Set([statement]) });
        else visit.done.add(statement);
        return isNew;
    });
    return group(starts, (step) => `${step.file} ${step.line}`);
}

const executionsAt = findExecutions();

/**
 * The first step of each execution of a line.
 * @param {{file: number, line: number}} place
 * @param {number | null} pe null for those of all PEs
 */
export function executionsOf({ file, line }, pe) {
    const all = executionsAt.get(`${file} ${line}`) ?? [];
    return pe === null ? all : all.filter((step) => step.pe === pe);
}

/**
 * The number of the last execution that each step stands for. It is one more than the one before,
 * unless a loop's stores were merged.
 * @param {Step[]} executions
 */
export function numberExecutions(executions) {
    let number = 0;
    return executions.map((step) => (number += run.mergedAt.get(step.seq)?.[0].count ?? 1));
}
