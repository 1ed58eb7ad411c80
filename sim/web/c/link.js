// Joins a program's units, lays out its variables, and writes the image that image.c reads.
import { DataTypes, fieldsOf, siteOf, tidyPath } from "./debug.js";
import { Cursor, Refusal, roundUp, Unit, unsupported } from "./ir.js";
import { lower } from "./lower.js";

/**
 * @typedef {import("./ir.js").Value} Value
 * @typedef {import("./debug.js").Site} Site
 * @typedef {import("./ir.js").Definition & {unit: Unit, place: number}} Symbol its place is a function's number, or a variable's offset
 */

const PAGE_BYTES = 4096;
const MOST_STATIC_BYTES = 2 ** 29;
/** CODE_TAG in bytecode.h */
const CODE_TAG = 0x555500000000n;
const MAIN_NAMES = ["main", "__main_argc_argv"];

/** @type {(message: string, site?: Site) => Refusal} */
const refusalAt = (message, site) => Object.assign(new Refusal(message), { site });

/** @type {(value: Value) => boolean} */
const isZero = (value) => value.bits === 0n && !value.symbol && (value.parts ?? []).every(isZero);

/** The metadata of a function or variable. @param {Symbol} symbol */
function nodeOf({ unit, head }) {
    const node = head.match(/!dbg (!\d+)(?: \{)?$/)?.[1];
    return fieldsOf(unit, node).var ?? node;
}

class Image {
    /** @type {string[]} */
    records = [];
    /** @type {Map<string, Symbol>} */
    globals = new Map();
    /** @type {Map<Unit, Map<string, Symbol>>} */
    statics = new Map();
    /** @type {Map<string, {number: number, site?: Site}>} */
    imports = new Map();
    /** @type {Map<string, number>} */
    constants = new Map();
    /** @type {string[]} */
    files = [];
    types = new DataTypes();
    functionCount = 0;
    instructionCount = 0;

    /** @type {(keyword: string, numbers: (number | bigint)[], text?: string) => void} */
    add = (keyword, numbers, text) => {
        this.records.push(
            [keyword, ...numbers, ...(text ? [`:${text.replace(/[\n\0]/g, "?")}`] : [])].join(" "),
        );
    };

    /** @param {string} file */
    numberOfFile(file) {
        if (!this.files.includes(file)) {
            this.files.push(file);
            this.add("file", [], file);
        }
        return this.files.indexOf(file);
    }

    /** @param {Site} [site] */
    numbersOf(site) {
        return site ? [this.numberOfFile(site.file), site.line] : [0, 0];
    }

    // ---- Symbols ----

    /** Returns those that count. @param {Unit[]} units */
    gather(units) {
        const symbols = units.flatMap((unit) =>
            unit.definitions.map((definition) => ({ ...definition, unit, place: 0 })),
        );
        units.forEach((unit) => this.statics.set(unit, new Map()));
        for (const symbol of symbols) {
            const table = symbol.linkage === "local" ? this.statics.get(symbol.unit) : this.globals;
            const earlier = table?.get(symbol.name);
            if (earlier?.linkage === "strong" && symbol.linkage === "strong")
                throw refusalAt(
                    `multiple definition of '${fieldsOf(symbol.unit, nodeOf(symbol)).name}'`,
                    siteOf(symbol.unit, nodeOf(symbol)),
                );
            if (!earlier || symbol.linkage === "strong") table?.set(symbol.name, symbol);
        }
        return symbols.filter((symbol) => this.find(symbol.unit, symbol.name) === symbol);
    }

    /** @param {Unit} unit @param {string} name */
    find(unit, name) {
        return this.statics.get(unit)?.get(name) ?? this.globals.get(name);
    }

    /** A value's bits. Those of a pointer to data count from the image. @param {Unit} unit @param {Value} value @param {Site} [site] */
    resolve(unit, { type, bits, symbol: name }, site) {
        if (!name) return { bits: BigInt.asUintN(type.bits, bits), isPointer: false };
        if (type.bits < 64)
            throw unsupported("cutting the address of a static variable or function short");
        const symbol = this.find(unit, name);
        if (symbol && !symbol.body)
            return { bits: BigInt.asUintN(64, BigInt(symbol.place) + bits), isPointer: true };
        if (!symbol && unit.externalVariables.has(name))
            throw refusalAt(`undefined reference to '${name}'`, site);
        if (!symbol && !this.imports.has(name))
            this.imports.set(name, { number: this.functionCount++, site });
        return {
            bits: CODE_TAG + BigInt(symbol?.place ?? this.imports.get(name)?.number ?? 0),
            isPointer: false,
        };
    }

    /** @param {Unit} unit @param {Value} value @param {Site} [site] */
    constant(unit, value, site) {
        const { bits, isPointer } = this.resolve(unit, value, site),
            key = `${bits} ${isPointer}`;
        if (!this.constants.has(key)) {
            this.constants.set(key, ~this.constants.size);
            this.add("constant", [bits, Number(isPointer)]);
        }
        return this.constants.get(key) ?? 0;
    }

    // ---- Variables ----

    /** @param {Symbol} symbol */
    readVariable(symbol) {
        const words = new Cursor(symbol.unit, symbol.head),
            site = siteOf(symbol.unit, nodeOf(symbol));
        try {
            if (words.words.includes("thread_local"))
                throw unsupported("threads, or thread-local variables");
            if (words.words.includes("alias")) throw unsupported("aliases");
            words.at = 2;
            const value = words.value(),
                align = Number(words.after("align") ?? 1);
            return { symbol, site, value, align, isConstant: words.words.includes("constant") };
        } catch (error) {
            if (error instanceof Refusal) error.site = site;
            throw error;
        }
    }

    /** @param {Unit} unit @param {Value} value @param {number} offset @param {Site} [site] */
    initialize(unit, value, offset, site) {
        const { type, parts } = value;
        parts?.forEach((part, i) =>
            this.initialize(unit, part, offset + (type.offsets[i] ?? i * part.type.size), site),
        );
        if (parts || isZero(value)) return;
        const { bits, isPointer } = this.resolve(unit, value, site);
        this.add("data", [offset, Math.ceil(type.bits / 8), bits, Number(isPointer)]);
    }

    /** The constants come first. @param {Symbol[]} symbols */
    addVariables(symbols) {
        const variables = symbols.map((symbol) => this.readVariable(symbol));
        let end = 0;
        const ends = [true, false].map((isConstant) => {
            for (const { symbol, value, align } of variables.filter(
                (variable) => variable.isConstant === isConstant,
            )) {
                symbol.place = roundUp(end, align);
                end = symbol.place + value.type.size;
            }
            return (end = roundUp(end + 1, PAGE_BYTES));
        });
        if (end > MOST_STATIC_BYTES) throw unsupported("more than 512 MiB of static variables");
        this.add("layout", ends);
        for (const { symbol, value, site } of variables.sort(
            (a, b) => a.symbol.place - b.symbol.place,
        )) {
            const { name, type } = fieldsOf(symbol.unit, nodeOf(symbol));
            this.initialize(symbol.unit, value, symbol.place, site);
            if (name && !name.startsWith("__") && value.type.size > 0)
                this.add(
                    "variable",
                    [symbol.place, value.type.size, this.types.numberOf(symbol.unit, type)],
                    name,
                );
        }
    }

    /** A list such as llvm.global_ctors, in the order of priority. @param {string} keyword @param {Symbol[]} lists */
    addCalls(keyword, lists) {
        const calls = lists.flatMap((list) =>
            (this.readVariable(list).value.parts ?? []).map(({ parts = [] }) => ({
                unit: list.unit,
                parts,
            })),
        );
        for (const { unit, parts } of calls.sort((a, b) =>
            Number(a.parts[0].bits - b.parts[0].bits),
        ))
            this.add(keyword, [this.resolve(unit, parts[1]).bits]);
    }

    // ---- Functions ----

    /** @param {Symbol} symbol */
    addFunction(symbol) {
        const { unit } = symbol,
            entry = this.instructionCount;
        const { code, locals, parameterCount, registerCount, frameBytes } = lower(unit, symbol, {
            constant: (value, site) => this.constant(unit, value, site),
            defines: (name) => this.find(unit, name) !== undefined,
        });
        this.add("function", [entry, parameterCount, registerCount, frameBytes]);
        code.forEach(
            (
                { operation, bits, result = 0, detail = 0, inputs, targets = [], live, site },
                index,
            ) => {
                const before = code[index - 1]?.site;
                if (index === 0 || site?.line !== before?.line || site?.file !== before?.file)
                    this.add("line", this.numbersOf(site));
                const [target = 0, otherTarget = 0] = targets.map((target) => entry + target);
                this.add(
                    "do",
                    [
                        bits,
                        targets.length > 0 ? target : result,
                        targets.length > 0 ? otherTarget : detail,
                        ...inputs,
                    ],
                    operation,
                );
                if (live) this.add("live", live);
            },
        );
        for (const { name, type, line, isInRegister, offset, start, end } of locals)
            this.add(
                "local",
                [
                    this.types.numberOf(unit, type),
                    line,
                    Number(isInRegister),
                    offset,
                    entry + start,
                    entry + end,
                ],
                name,
            );
        this.instructionCount += code.length;
    }

    /** The types come first, since other records refer to them. */
    text() {
        const rest = this.records.splice(0);
        this.types.list.forEach(({ kind }) => this.add("type", [], kind));
        this.types.list.forEach(({ name, size, element, members }, number) => {
            this.add("shape", [number, size, element], name);
            members.forEach((member) =>
                this.add("member", [number, member.offset, member.type], member.name),
            );
        });
        return `bytecode\n${this.records.concat(rest).join("\n")}\n`;
    }
}

/** Throws a Refusal for what cannot be linked or run. @param {string[]} texts what clang made of each source */
export function link(texts) {
    const image = new Image(),
        units = texts.map((text) => new Unit(text));
    units.forEach(({ source }) => image.numberOfFile(tidyPath(source)));
    const symbols = image.gather(units),
        functions = symbols.filter(({ body }) => body);
    functions.forEach((symbol) => (symbol.place = image.functionCount++));
    image.addVariables(symbols.filter(({ name, body }) => !body && !name.startsWith("llvm.")));
    functions.forEach((symbol) => image.addFunction(symbol));
    image.addCalls(
        "constructor",
        symbols.filter(({ name }) => name === "llvm.global_ctors"),
    );
    image.addCalls(
        "destructor",
        symbols.filter(({ name }) => name === "llvm.global_dtors"),
    );
    image.imports.forEach(({ site }, name) =>
        image.add("import", [], `${name} ${site?.file ?? image.files[0]}:${site?.line ?? 1}`),
    );
    const main = functions.find(
        ({ name, linkage }) => MAIN_NAMES.includes(name) && linkage !== "local",
    );
    if (main) image.add("main", [CODE_TAG + BigInt(main.place)]);
    return image.text();
}
