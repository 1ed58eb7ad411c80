// A first look at a function's lines: how each value is used, which decides where it can be kept.
import { Cursor } from "./ir.js";

/**
 * @typedef {object} Statement
 * @property {string} block its label
 * @property {string} name of its result, or ""
 * @property {string} operation
 * @property {Cursor} words those after the operation
 */

/** @type {(unit: import("./ir.js").Unit, body: string[], firstBlock: string) => Statement[]} */
export function statementsOf(unit, body, firstBlock) {
    let block = firstBlock;
    return body.filter(Boolean).flatMap((line) => {
        const label = line.match(/^([-\w.$]+):/);
        if (label) block = `%${label[1]}`;
        if (label) return [];
        const words = new Cursor(unit, line);
        const name = words.words[1] === "=" ? words.next() : "";
        words.accept("=");
        ["tail", "musttail", "notail"].forEach((word) => words.accept(word));
        return [{ block, name, operation: words.next(), words }];
    });
}

/** The pointer that a plain load or store goes through, and the type that it moves. @param {Statement} statement */
function accessOf({ operation, words }) {
    if ((operation !== "load" && operation !== "store") || words.words.includes("atomic"))
        return undefined;
    const type = words.words[words.at + Number(words.peek() === "volatile")];
    return { type, at: words.words.lastIndexOf("align") - 2 };
}

/**
 * - `shortLived`: values that only their own block reads, so that all blocks can use the same registers.
 * - `inRegisters`: variables that are only ever loaded and stored whole.
 * - `unseen`: pointers into variables whose address goes nowhere else. No other thread or transfer
 *   can reach those, so the hooks need not hear of them, just as under ThreadSanitizer.
 * @param {Statement[]} statements
 */
export function survey(statements) {
    const defined = new Map(
        statements.filter(({ name }) => name).map((statement) => [statement.name, statement]),
    );
    const shortLived = new Set(defined.keys());
    const inRegisters = new Set();
    const escaped = new Set();
    /** @type {Map<string, string>} */
    const variableOf = new Map();

    for (const statement of statements) {
        const { name, operation, words } = statement;
        if (operation === "alloca") variableOf.set(name, name);
        if (
            operation === "alloca" &&
            /^(i\d+|ptr|float|double),,,align$/.test(words.words.slice(3, 6).join())
        )
            inRegisters.add(name);
        if (operation[0] === "#") continue;
        const access = accessOf(statement);
        words.words.forEach((word, at) => {
            const definition = at >= words.at ? defined.get(word) : undefined;
            if (!definition) return;
            if (definition.block !== statement.block || operation === "phi")
                shortLived.delete(word);
            if (at !== access?.at || access.type !== definition.words.peek())
                inRegisters.delete(word);
            const variable = variableOf.get(word);
            if (!variable || at === access?.at) return;
            if (operation === "getelementptr") variableOf.set(name, variable);
            else if (!words.words.some((callee) => callee.startsWith("@llvm.mem")))
                escaped.add(variable);
        });
    }
    inRegisters.forEach((name) => shortLived.delete(name));
    const unseen = new Set(
        [...variableOf].filter(([, variable]) => !escaped.has(variable)).map(([name]) => name),
    );
    return { shortLived, inRegisters, unseen };
}

/** The labels that a statement may go on to. @param {Statement} statement */
export const labelsOf = ({ words }) =>
    words.words.filter((_, at) => words.words[at - 1] === "label");

/**
 * The blocks that the hooks hear of. Compute time is counted in blocks, so these are the ones that gcc
 * would have: not one that merely continues another, nor one that only passes control on. A loop is
 * noticed by its jump back, so the target of such a jump always counts.
 * @param {Statement[]} statements
 */
export function countedBlocks(statements) {
    /** @type {Map<string, Statement[]>} */
    const blocks = new Map();
    /** @type {Map<string, Statement[]>} */
    const jumpsTo = new Map();
    const loopHeads = new Set();
    for (const statement of statements.filter(({ operation }) => operation[0] !== "#")) {
        if (!blocks.has(statement.block)) blocks.set(statement.block, []);
        blocks.get(statement.block)?.push(statement);
        for (const label of labelsOf(statement)) {
            jumpsTo.set(label, [...(jumpsTo.get(label) ?? []), statement]);
            if (blocks.has(label)) loopHeads.add(label);
        }
    }
    /** @param {string} label */
    const continuesAnother = (label) => jumpsTo.get(label)?.flatMap(labelsOf).length === 1;
    /** @param {Statement[]} body */
    const passesOn = (body) =>
        body.every(({ operation }) => operation === "phi" || operation === "br") &&
        !labelsOf(body[body.length - 1]).some(continuesAnother);
    /** @type {(block: [string, Statement[]]) => boolean} */
    const counts = ([label, body]) =>
        !jumpsTo.has(label) || loopHeads.has(label) || !(continuesAnother(label) || passesOn(body));
    return new Set([...blocks].filter(counts).map(([label]) => label));
}
