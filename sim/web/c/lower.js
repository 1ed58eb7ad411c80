// From one function of LLVM's to instructions for the emulator; bytecode.h says what each does.
import { fieldsOf, scopesOf, siteOf } from "./debug.js";
import { Cursor, Refusal, roundUp, unsupported, WORD } from "./ir.js";
import { markLive } from "./liveness.js";
import { countedBlocks, labelsOf, statementsOf, survey } from "./survey.js";

/**
 * @typedef {import("./ir.js").Value} Value
 * @typedef {import("./ir.js").Type} Type
 * @typedef {import("./debug.js").Site} Site
 * @typedef {import("./survey.js").Statement} Statement
 *
 * @typedef {object} Instruction
 * @property {string} operation
 * @property {number} bits
 * @property {number[]} inputs registers, or negative numbers for constants
 * @property {number} [result] a register
 * @property {number} [detail]
 * @property {number[]} [targets]
 * @property {string[]} [labels] the targets, until these are known; "" is the next instruction
 * @property {boolean} [callsOwnCode]
 * @property {number[]} [live]
 * @property {Site} [site]
 * @property {string} [location] the metadata that the site came from
 *
 * @typedef {object} Linker
 * @property {(value: Value, site?: Site) => number} constant
 * @property {(symbol: string) => boolean} defines
 */

const VOLATILE = 1,
    UNSEEN = 2;
const SLOT_BYTES = 8,
    STACK_ALIGNMENT = 16;
/** The bits of a predicate's place say: equal, greater, less, unordered. */
const FLOAT_PREDICATES = "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true".split(
    " ",
);
const MEMORY_ORDERS = ["monotonic", "consume", "acquire", "release", "acq_rel", "seq_cst"];
const ARITHMETIC = /^(f?(add|sub|mul)|[usf]div|[us]rem|shl|[la]shr|and|or|xor)$/;
/** @type {Record<string, string>} */
const CONVERSIONS = {
    trunc: "move",
    zext: "move",
    ptrtoint: "move",
    inttoptr: "move",
    bitcast: "move",
    sext: "sext",
    fpext: "fresize",
    fptrunc: "fresize",
    fptosi: "ftos",
    fptoui: "ftou",
    sitofp: "stof",
    uitofp: "utof",
};
/** @type {Record<string, string>} */
const FUNCTIONS_FOR_INTRINSICS = { minnum: "fmin", maxnum: "fmax" };

class Lowering {
    /** @type {Instruction[]} */
    code = [];
    /** @type {Map<string, number>} */
    registers = new Map();
    /** Where variables lie in the frame. @type {Map<string, number>} */
    offsets = new Map();
    /** The registers that each block uses afresh. @type {number[]} */
    scratch = [];
    /** @type {{place: string, variable: string}[]} */
    declared = [];
    scratchUsed = 0;
    registerCount = 0;
    frameBytes = STACK_ALIGNMENT;
    /** @type {Site | undefined} */
    site;
    /** @type {string | undefined} */
    location;

    /** @param {import("./ir.js").Unit} unit @param {import("./ir.js").Definition} definition @param {Linker} linker */
    constructor(unit, { head, body = [] }, linker) {
        this.unit = unit;
        this.linker = linker;
        const words = new Cursor(unit, head);
        this.ownSite = siteOf(unit, words.after("!dbg"));
        const parameters = words.words.filter((word) => /^%\d+$/.test(word));
        [...parameters, "..."].forEach((name) => this.register(name, false));
        this.parameterCount = parameters.length + Number(words.words.includes("..."));
        this.statements = statementsOf(unit, body, `%${parameters.length}`);
        this.uses = survey(this.statements);
        this.phis = this.statements.filter(({ operation }) => operation === "phi");
    }

    // ---- Operands ----

    temporary() {
        return (this.scratch[this.scratchUsed++] ??= this.registerCount++);
    }

    /** @param {string} name */
    register(name, isShortLived = this.uses.shortLived.has(name)) {
        const register =
            this.registers.get(name) ?? (isShortLived ? this.temporary() : this.registerCount++);
        this.registers.set(name, register);
        return register;
    }

    /** @param {Value} value */
    operand(value) {
        if (value.register) return this.register(value.register);
        return this.linker.constant(value, this.site);
    }

    /** @param {number | bigint} number */
    number(number) {
        return this.operand({ type: WORD, bits: BigInt(number) });
    }

    /** @param {Type} type */
    bitsOf(type) {
        if (type.kind !== "integer" && type.kind !== "float" && type.kind !== "void")
            throw unsupported(type.name ?? "this construct");
        return type.bits;
    }

    /** @type {(operation: string, bits: number, inputs: number[], more?: Partial<Instruction>) => void} */
    emit = (operation, bits, inputs, more) => {
        this.code.push({
            operation,
            bits,
            inputs,
            site: this.site,
            location: this.location,
            ...more,
        });
    };

    /** @type {(operation: string, bits: number, inputs: number[], detail?: number) => number} */
    compute = (operation, bits, inputs, detail) => {
        const result = this.temporary();
        this.emit(operation, bits, inputs, { result, detail });
        return result;
    };

    /** @type {(symbol: string, bits: number, inputs: number[]) => number} */
    callLibrary = (symbol, bits, inputs) =>
        this.compute("call", bits, [this.operand({ type: WORD, bits: 0n, symbol }), ...inputs]);

    /** Room in the frame. @param {number} size @param {number} align */
    reserve(size, align) {
        const offset = roundUp(this.frameBytes, align);
        this.frameBytes = offset + size;
        return offset;
    }

    // ---- Statements. Each returns the operand that holds its result, if it has one. ----

    /** @param {Statement} statement */
    alloca({ name, words }) {
        const type = words.type(),
            align = Number(words.after("align"));
        if (this.uses.inRegisters.has(name)) return undefined;
        words.accept(",");
        const count = words.peek() === "align" ? undefined : this.operand(words.value());
        if (count === undefined && align <= STACK_ALIGNMENT && type.size < 2 ** 24) {
            this.offsets.set(name, this.reserve(type.size, align));
            return this.compute("local", 64, [], this.offsets.get(name));
        }
        return this.compute(
            "allocate",
            64,
            [this.compute("mul", 64, [count ?? this.number(1), this.number(type.size)])],
            align,
        );
    }

    /** @param {Cursor} words @param {Value} pointer */
    accessDetail(words, pointer) {
        const isUnseen =
            this.uses.unseen.has(pointer.register ?? "") || words.words.includes("!annotation");
        return (words.words.includes("volatile") ? VOLATILE : 0) | (isUnseen ? UNSEEN : 0);
    }

    /** The memory orders that a statement names. @param {Cursor} words */
    orders(words) {
        return words.words
            .filter((word) => MEMORY_ORDERS.includes(word))
            .map((word) => this.number(MEMORY_ORDERS.indexOf(word)));
    }

    /** @param {Statement} statement */
    load({ words }) {
        const bits = this.bitsOf(words.type()),
            pointer = words.value(),
            from = this.operand(pointer);
        if (this.uses.inRegisters.has(pointer.register)) return this.compute("move", bits, [from]);
        if (words.words.includes("atomic"))
            return this.callLibrary(`__tsan_atomic${bits}_load`, bits, [
                from,
                ...this.orders(words),
            ]);
        return this.compute("load", bits, [from], this.accessDetail(words, pointer));
    }

    /** @param {Statement} statement */
    store({ words }) {
        const value = words.value(),
            pointer = words.value(),
            bits = this.bitsOf(value.type);
        const inputs = [this.operand(pointer), this.operand(value)];
        if (this.uses.inRegisters.has(pointer.register))
            this.emit("move", bits, [inputs[1]], { result: inputs[0] });
        else if (words.words.includes("atomic"))
            this.callLibrary(`__tsan_atomic${bits}_store`, 0, [...inputs, ...this.orders(words)]);
        else this.emit("store", bits, inputs, { detail: this.accessDetail(words, pointer) });
    }

    /** @param {Statement} statement */
    getelementptr({ words }) {
        const { base, offset, terms } = words.element();
        let sum = this.operand(base);
        for (const { index, step } of terms) {
            const wide =
                index.type.bits < 64
                    ? this.compute("sext", 64, [this.operand(index)], index.type.bits)
                    : this.operand(index);
            sum = this.compute("add", 64, [
                sum,
                this.compute("mul", 64, [wide, this.number(step)]),
            ]);
        }
        return offset === 0n ? sum : this.compute("add", 64, [sum, this.number(offset)]);
    }

    /** @param {Cursor} words */
    pair(words) {
        const first = words.value();
        return {
            bits: this.bitsOf(first.type),
            inputs: [this.operand(first), this.operand(words.value(first.type))],
        };
    }

    /** @param {Statement} statement */
    icmp({ words }) {
        words.accept("samesign");
        const predicate = words.next(),
            { bits, inputs } = this.pair(words);
        return this.compute(
            predicate.replace("g", "l"),
            bits,
            predicate.includes("g") ? inputs.reverse() : inputs,
        );
    }

    /** @param {Statement} statement */
    fcmp({ words }) {
        const predicate = FLOAT_PREDICATES.indexOf(
            words.words.find((word) => FLOAT_PREDICATES.includes(word)) ?? "",
        );
        const { bits, inputs } = this.pair(words);
        return this.compute("fcompare", bits, inputs, predicate);
    }

    /** @param {Statement} statement */
    fneg({ words }) {
        const value = words.value(),
            bits = this.bitsOf(value.type);
        return this.compute("xor", bits, [
            this.operand(value),
            this.number(1n << BigInt(bits - 1)),
        ]);
    }

    /** @param {Statement} statement */
    select({ words }) {
        const values = [words.value(), words.value(), words.value()];
        return this.compute(
            "select",
            this.bitsOf(values[1].type),
            values.map((value) => this.operand(value)),
        );
    }

    /** @param {Statement} statement */
    phi({ name }) {
        return this.compute("move", 64, [this.register(`${name} arriving`)]);
    }

    /** Sets what the phis of the next block will take. @param {string} block */
    leave(block) {
        for (const { name, words } of this.phis) {
            const phi = new Cursor(this.unit, words.words.slice(3).join(" "));
            const type = phi.type();
            for (; phi.accept("["); phi.accept(",")) {
                const value = phi.value(type);
                if (phi.list("]", () => phi.next()).includes(block))
                    this.emit("move", this.bitsOf(type), [this.operand(value)], {
                        result: this.register(`${name} arriving`),
                    });
            }
        }
    }

    /** @param {Statement} statement */
    br(statement) {
        const { block, words } = statement;
        const inputs = words.peek() === "label" ? [] : [this.operand(words.value())];
        this.leave(block);
        this.emit(inputs.length > 0 ? "branch" : "jump", 0, inputs, {
            labels: labelsOf(statement),
        });
    }

    /** @param {Statement} statement */
    switch({ block, words }) {
        const value = words.value(),
            label = () => (words.skip(/^%/), words.next());
        const otherwise = label();
        this.leave(block);
        words.accept("[");
        words.list("]", () => {
            const matches = this.compute("eq", this.bitsOf(value.type), [
                this.operand(value),
                this.operand(words.value()),
            ]);
            this.emit("branch", 0, [matches], { labels: [label(), ""] });
        });
        this.emit("jump", 0, [], { labels: [otherwise] });
    }

    /** @param {Statement} statement */
    ret({ words }) {
        const type = words.type();
        this.emit(
            "return",
            this.bitsOf(type),
            type.kind === "void" ? [] : [this.operand(words.value(type))],
        );
    }

    unreachable() {
        this.emit("trap", 0, []);
    }

    // ---- Atomics call the same hooks as under ThreadSanitizer ----

    /** @param {Statement} statement */
    fence({ words }) {
        if (!words.words.includes("syncscope"))
            this.callLibrary("__tsan_atomic_thread_fence", 0, this.orders(words));
    }

    /** @param {Statement} statement */
    atomicrmw({ words }) {
        words.accept("volatile");
        const update = words.next(),
            pointer = words.value(),
            value = words.value(),
            bits = this.bitsOf(value.type);
        if (!/^(xchg|add|sub|and|or|xor|nand)$/.test(update))
            throw unsupported("this atomic operation");
        const hook = `__tsan_atomic${bits}_${update === "xchg" ? "exchange" : `fetch_${update}`}`;
        return this.callLibrary(hook, bits, [
            this.operand(pointer),
            this.operand(value),
            ...this.orders(words),
        ]);
    }

    /** It has a second result, whether it succeeded. @param {Statement} statement */
    cmpxchg({ name, words }) {
        const values = [words.value(), words.value(), words.value()],
            bits = this.bitsOf(values[1].type);
        const inputs = values.map((value) => this.operand(value));
        const old = this.callLibrary(`__tsan_atomic${bits}_compare_exchange_val`, bits, [
            ...inputs,
            ...this.orders(words),
        ]);
        this.emit("eq", bits, [old, inputs[1]], { result: this.register(`${name} 1`) });
        return old;
    }

    /** @param {Statement} statement */
    extractvalue({ words }) {
        const { register } = words.value();
        words.accept(",");
        return this.compute("move", 64, [
            this.register(words.next() === "0" ? `${register}` : `${register} 1`),
        ]);
    }

    // ---- Calls ----

    /** @param {string} symbol such as llvm.fabs.f64 @param {number} bits @param {number[]} inputs @param {Cursor} words */
    intrinsic(symbol, bits, inputs, words) {
        const name = symbol.split(".")[1],
            [first, second] = inputs;
        if (name === "memset" && words.words.includes("!annotation"))
            return this.emit("clear", 0, [first, inputs[2]]);
        if (name.startsWith("mem")) return this.callLibrary(name, 0, inputs.slice(0, 3));
        if (name === "va_start")
            return this.emit("store", 64, [first, this.register("...")], { detail: UNSEEN });
        if (name === "stacksave") return this.compute("get_stack", 64, []);
        if (name === "stackrestore") return this.emit("set_stack", 64, [first]);
        if (name === "trap" || name === "debugtrap") return this.emit("trap", 0, []);
        if (name === "expect") return first;
        if (name === "assume" || name === "prefetch") return undefined;
        if (["ctpop", "ctlz", "cttz", "bswap"].includes(name))
            return this.compute(name, bits, [first]);
        if (name === "abs") {
            const zero = this.number(0);
            return this.compute("select", bits, [
                this.compute("slt", bits, [first, zero]),
                this.compute("sub", bits, [zero, first]),
                first,
            ]);
        }
        const [, float] = symbol.match(/^llvm\.\w+\.(?:i\d+\.)?f(32|64)$/) ?? [];
        if (!float)
            throw unsupported(
                `the compiler's built-in function \`${symbol.slice("llvm.".length)}\``,
            );
        return this.callLibrary(
            (FUNCTIONS_FOR_INTRINSICS[name] ?? name) + (float === "32" ? "f" : ""),
            bits,
            second === undefined ? [first] : inputs,
        );
    }

    /**
     * A struct that is passed by value is copied into the caller's frame, and so are the arguments
     * after `...`, 8 bytes to each. Those places are cleared afterwards, so that states stay equal.
     * @param {Statement} statement
     */
    call({ words }) {
        const bits = this.bitsOf(words.type());
        const parameters = words.accept("(")
            ? words.list(")", () => words.accept("...") || !words.type())
            : [];
        const callee = words.value(WORD);
        words.accept("(");
        const values = words.list(")", () => words.value());
        if (callee.symbol?.startsWith("llvm."))
            return this.intrinsic(
                callee.symbol,
                bits,
                values.map((value) => this.operand(value)),
                words,
            );

        /** @type {number[][]} */
        const borrowed = [];
        /** @type {(size: number) => number} */
        const borrow = (size) => {
            borrowed.push([
                this.compute("local", 64, [], this.reserve(size, STACK_ALIGNMENT)),
                this.number(size),
            ]);
            return borrowed[borrowed.length - 1][0];
        };
        const inputs = values.map((value) => {
            if (!value.copied) return this.operand(value);
            const copy = borrow(value.copied.size);
            this.callLibrary("memcpy", 0, [
                copy,
                this.operand(value),
                this.number(value.copied.size),
            ]);
            return copy;
        });
        if (parameters.includes(true)) {
            if (values.slice(parameters.length - 1).some(({ copied }) => copied))
                throw unsupported("structs among the arguments after `...`");
            const rest = inputs.splice(parameters.length - 1),
                slots = borrow(rest.length * SLOT_BYTES);
            rest.forEach((input, i) =>
                this.emit(
                    "store",
                    64,
                    [this.compute("add", 64, [slots, this.number(i * SLOT_BYTES)]), input],
                    { detail: UNSEEN },
                ),
            );
            inputs.push(slots);
        }
        const result = this.temporary();
        this.emit("call", bits, [this.operand(callee), ...inputs], {
            result,
            callsOwnCode: this.linker.defines(callee.symbol ?? ""),
        });
        borrowed.forEach((range) => this.emit("clear", 0, range));
        return result;
    }

    // ---- The whole function ----

    /** @param {Statement} statement @returns {number | void} */
    evaluate(statement) {
        const { operation, words } = statement;
        if (ARITHMETIC.test(operation)) {
            const { bits, inputs } = this.pair(words);
            return this.compute(operation, bits, inputs);
        }
        if (operation in CONVERSIONS) {
            const value = words.value();
            return this.compute(
                CONVERSIONS[operation],
                this.bitsOf(words.type()),
                [this.operand(value)],
                this.bitsOf(value.type),
            );
        }
        if (operation === "#dbg_declare")
            return void this.declared.push({ place: words.words[3], variable: words.words[5] });
        if (operation[0] === "#") return undefined;
        const method = STATEMENTS.find((name) => name === operation);
        if (!method)
            throw unsupported(
                operation === "indirectbr"
                    ? "the addresses of labels"
                    : `this construct (${operation})`,
            );
        return this[method](statement);
    }

    /** @param {Statement} statement */
    lower(statement) {
        const start = this.code.length,
            value = this.evaluate(statement);
        if (!statement.name || value === undefined) return;
        const last = this.code[this.code.length - 1];
        if (this.code.length > start && last.result === value)
            last.result = this.register(statement.name);
        else this.emit("move", 64, [value], { result: this.register(statement.name) });
    }

    run() {
        /** @type {Map<string, number>} */
        const starts = new Map();
        let startsBlock = -1;
        const counted = countedBlocks(this.statements);
        this.site = this.ownSite;
        this.emit("block", 0, []); // gcc gives each function one more
        for (const statement of this.statements) {
            this.location = statement.words.after("!dbg");
            const site = siteOf(this.unit, this.location);
            this.site = site ?? this.site;
            if (!starts.has(statement.block)) {
                starts.set(statement.block, this.code.length);
                this.scratchUsed = 0;
                startsBlock = counted.has(statement.block) ? this.code.length : -1;
                if (startsBlock >= 0) this.emit("block", 0, []);
            }
            // A block has the first line that its code has.
            if (site && startsBlock >= 0) this.code[startsBlock].site = site;
            if (site) startsBlock = -1;
            try {
                this.lower(statement);
            } catch (error) {
                if (error instanceof Refusal) error.site ??= this.site;
                throw error;
            }
        }
        this.code.forEach((instruction, index) => {
            instruction.targets = instruction.labels?.map(
                (label) => starts.get(label) ?? index + 1,
            );
        });
        markLive(this.code);
    }

    /** The function's variables, each with its place and the instructions that can see it. */
    locals() {
        /** @type {Map<string, {start: number, end: number}>} */
        const ranges = new Map();
        this.code.forEach(({ location }, index) => {
            if (
                location === this.code[index - 1]?.location &&
                location === this.code[index + 1]?.location
            )
                return;
            for (const scope of scopesOf(this.unit, location))
                ranges.set(scope, { start: ranges.get(scope)?.start ?? index, end: index + 1 });
        });
        return this.declared.flatMap(({ place, variable }) => {
            const { name, scope, type, line, arg } = fieldsOf(this.unit, variable);
            const range = ranges.get(scope),
                isInRegister = this.uses.inRegisters.has(place);
            const offset = isInRegister ? this.registers.get(place) : this.offsets.get(place);
            return name && range && offset !== undefined
                ? [
                      {
                          name,
                          type,
                          line: arg ? 0 : Number(line ?? 0),
                          isInRegister,
                          offset,
                          ...range,
                      },
                  ]
                : [];
        });
    }
}

const STATEMENTS = /** @type {const} */ ([
    "alloca",
    "load",
    "store",
    "getelementptr",
    "icmp",
    "fcmp",
    "fneg",
    "select",
    "phi",
    "br",
    "switch",
    "ret",
    "unreachable",
    "fence",
    "atomicrmw",
    "cmpxchg",
    "extractvalue",
    "call",
]);

/** @param {import("./ir.js").Unit} unit @param {import("./ir.js").Definition} definition @param {Linker} linker */
export function lower(unit, definition, linker) {
    const lowering = new Lowering(unit, definition, linker);
    lowering.run();
    const { code, parameterCount, registerCount, frameBytes } = lowering;
    return {
        code,
        parameterCount,
        registerCount,
        frameBytes: roundUp(frameBytes, STACK_ALIGNMENT),
        locals: lowering.locals(),
    };
}
