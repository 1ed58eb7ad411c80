// Reads the text form of LLVM's intermediate representation, as far as clang writes it for C at -O0.

/** Something that the program does, and the playground cannot. */
export class Refusal extends Error {
    /** @type {import("./debug.js").Site | undefined} */
    site;
}

/** @param {string} what */
export const unsupported = (what) =>
    new Refusal(`the playground does not support ${what}; use the native build of pgasim`);

/**
 * @typedef {object} Type
 * @property {"void" | "integer" | "float" | "array" | "struct" | "other"} kind a pointer is an integer
 * @property {number} bits of a number
 * @property {number} size in bytes
 * @property {number} align
 * @property {Type[]} parts a struct's members, or an array's element
 * @property {number[]} offsets of a struct's members
 * @property {string} [name] what users call a type of the kind "other"
 *
 * @typedef {object} Value it has a register's name, or parts, or else is a number plus a symbol's address
 * @property {Type} type
 * @property {bigint} bits
 * @property {string} [register]
 * @property {string} [symbol]
 * @property {Value[]} [parts]
 * @property {Type} [copied] for an argument that points to a struct which is passed by value
 *
 * @typedef {object} Definition
 * @property {string} name
 * @property {"local" | "weak" | "strong"} linkage
 * @property {string} head its first line
 * @property {string[]} [body] the lines of a function
 */

/** @type {(kind: Type["kind"], bits: number, name?: string) => Type} */
function scalar(kind, bits, name) {
    const size = 2 ** Math.ceil(Math.log2(Math.max(bits / 8, 1)));
    return { kind, bits, size, align: size, parts: [], offsets: [], name };
}

export const WORD = scalar("integer", 64);

/** @type {Record<string, Type>} */
const NAMED_TYPES = {
    void: scalar("void", 0),
    ptr: WORD,
    float: scalar("float", 32),
    double: scalar("float", 64),
    half: scalar("other", 16, "`_Float16`"),
    fp128: scalar("other", 128, "`long double`"),
};

/** @type {(size: number, align: number) => number} */
export const roundUp = (size, align) => Math.ceil(size / align) * align;

/** @type {(parts: Type[], isPacked: boolean) => Type} */
function struct(parts, isPacked) {
    const align = isPacked ? 1 : parts.reduce((most, part) => Math.max(most, part.align), 1);
    let end = 0;
    const offsets = parts.map(
        (part) => (end = roundUp(end, isPacked ? 1 : part.align) + part.size) - part.size,
    );
    return { kind: "struct", bits: 0, size: roundUp(end, align), align, parts, offsets };
}

/** The bytes of a quoted string. @param {string} quoted */
export function bytesOf(quoted) {
    const letters = quoted.slice(quoted.indexOf('"') + 1, -1).match(/\\\\|\\..|./g) ?? [];
    return letters.map((letter) =>
        letter.length === 3 ? parseInt(letter.slice(1), 16) : letter.charCodeAt(0),
    );
}

/** A name or string, without its quotes if it has any. @param {string} word */
export const textOf = (word) =>
    word.endsWith('"') ? new TextDecoder().decode(Uint8Array.from(bytesOf(word))) : word;

/** LLVM writes a float as the double of the same value. @type {(word: string, type: Type) => bigint} */
function floatBits(word, type) {
    const view = new DataView(new ArrayBuffer(8));
    if (word.startsWith("0x")) view.setBigUint64(0, BigInt(word));
    else view.setFloat64(0, Number(word));
    if (type.bits === 64) return view.getBigUint64(0);
    view.setFloat32(0, view.getFloat64(0));
    return BigInt(view.getUint32(0));
}

const TOKEN = /[%@!c]?"[^"]*"|[%@!#]?[-\w.$+]+|\S/g;
const TYPE_START = /^(i\d+|void|ptr|float|double|half|fp128|%.*|[[{<])$/;
const VALUE_START =
    /^([-\d%@[{<]|c"|(true|false|null|undef|poison|zeroinitializer|getelementptr|ptrtoint|inttoptr|add|sub|trunc|xor|asm|blockaddress|splat)$)/;

/** The words of one line, from left to right. */
export class Cursor {
    /** @param {Unit} unit @param {string} line */
    constructor(unit, line) {
        this.unit = unit;
        /** @type {string[]} */
        this.words = line.match(TOKEN) ?? [];
        this.at = 0;
    }

    peek() {
        return this.words[this.at] ?? "";
    }

    next() {
        if (this.at >= this.words.length) throw unsupported("this construct");
        return this.words[this.at++];
    }

    /** @param {string} word */
    accept(word) {
        return this.peek() === word && ++this.at > 0;
    }

    /** The word after the last such word, if there is one. @param {string} word */
    after(word) {
        const at = this.words.lastIndexOf(word);
        return at < 0 ? undefined : this.words[at + 1];
    }

    /** Items with commas between them. @template T @param {string} end @param {() => T} item */
    list(end, item) {
        const items = [];
        for (; !this.accept(end); this.accept(",")) items.push(item());
        return items;
    }

    /** Passes flags and attributes, and returns the type of any `byval`. @param {RegExp} until */
    skip(until) {
        let copied;
        while (!until.test(this.peek())) {
            const word = this.next();
            if (word === "align") this.next();
            else if (word === "byval" && this.accept("("))
                [copied] = this.list(")", () => this.type());
            else if (word === "(")
                for (let depth = 1; depth > 0;) depth += { "(": 1, ")": -1 }[this.next()] ?? 0;
        }
        return copied;
    }

    /** @returns {Type} */
    type() {
        this.skip(TYPE_START);
        const word = this.next();
        if (word === "{")
            return struct(
                this.list("}", () => this.type()),
                false,
            );
        if (word === "<" && this.accept("{")) {
            const type = struct(
                this.list("}", () => this.type()),
                true,
            );
            this.next();
            return type;
        }
        if (word === "<") throw unsupported("vector types");
        if (word === "[") {
            const count = Number(this.next());
            const [element] = this.list("]", () => this.type());
            return {
                ...element,
                kind: "array",
                bits: 0,
                size: count * element.size,
                parts: [element],
                offsets: [],
            };
        }
        if (word[0] === "%") return this.unit.typeNamed(word);
        const bits = Number(word.slice(1));
        return (
            NAMED_TYPES[word] ??
            (bits > 64
                ? scalar("other", bits, "integers of more than 64 bits")
                : scalar("integer", bits))
        );
    }

    /** Without a type, it reads that first. @returns {Value} */
    value(type = this.type()) {
        const copied = this.skip(VALUE_START);
        return { ...this.plainValue(type), copied };
    }

    /** @param {Type} type @returns {Value} */
    plainValue(type) {
        const word = this.next();
        const zero = { type, bits: 0n };
        if (["zeroinitializer", "null", "undef", "poison", "false"].includes(word)) return zero;
        if (type.kind === "other") throw unsupported(type.name ?? "");
        if (word[0] === "%") return { ...zero, register: word };
        if (word[0] === "@") return { ...zero, symbol: textOf(word.slice(1)) };
        if (word === "true") return { type, bits: 1n };
        if (/^[-\d]/.test(word))
            return { type, bits: type.kind === "float" ? floatBits(word, type) : BigInt(word) };
        if (word.startsWith('c"'))
            return {
                ...zero,
                parts: bytesOf(word).map((byte) => ({ type: type.parts[0], bits: BigInt(byte) })),
            };
        if (word === "[" || word === "{")
            return { ...zero, parts: this.list(word === "[" ? "]" : "}", () => this.value()) };
        if (word === "<") return this.list(">", () => this.plainValue(type))[0];
        return { ...this.expression(word), type };
    }

    /** @param {string} operation @returns {Value} */
    expression(operation) {
        if (operation === "asm") throw unsupported("assembly language");
        if (operation === "blockaddress") throw unsupported("the addresses of labels");
        while (this.next() !== "(");
        if (operation === "getelementptr") {
            const { base, offset } = this.element();
            this.next();
            return { ...base, bits: base.bits + offset };
        }
        const first = this.value();
        if (this.accept("to")) {
            this.list(")", () => this.type());
            return first;
        }
        const [second] = this.list(")", () => this.value());
        if (operation === "add" && !(first.symbol && second.symbol))
            return {
                ...first,
                symbol: first.symbol ?? second.symbol,
                bits: first.bits + second.bits,
            };
        if (operation === "sub" && (!second.symbol || first.symbol === second.symbol))
            return {
                ...first,
                symbol: second.symbol ? undefined : first.symbol,
                bits: first.bits - second.bits,
            };
        throw unsupported("this arithmetic on the addresses of static variables");
    }

    /** The operands of `getelementptr`, which come to: base + offset + the sum of index * step. */
    element() {
        let type = this.type();
        const base = this.value();
        const terms = [];
        let offset = 0n;
        for (let depth = 0; this.accept(",") && this.peek()[0] !== "!"; depth++) {
            const index = this.value();
            if (depth > 0 && type.kind === "struct") {
                offset += BigInt(type.offsets[Number(index.bits)]);
                type = type.parts[Number(index.bits)];
                continue;
            }
            if (depth > 0) type = type.parts[0];
            if (index.register || index.symbol) terms.push({ index, step: BigInt(type.size) });
            else offset += index.bits * BigInt(type.size);
        }
        return { base, offset, terms };
    }
}

/** What the compiler made of one source file. */
export class Unit {
    /** @param {string} text */
    constructor(text) {
        this.source = textOf(text.match(/^source_filename = (.*)/m)?.[1] ?? "");
        /** @type {Map<string, string | Type>} */
        this.types = new Map();
        /** @type {Map<string, string>} */
        this.metadata = new Map();
        /** @type {Definition[]} */
        this.definitions = [];
        /** @type {Set<string>} */
        this.externalVariables = new Set();
        /** @type {string[] | undefined} */
        let body;
        // The cases of a switch have lines of their own.
        for (const line of text.replace(/\n {4}(?=i\d)|\n {2}(?=\])/g, " ").split("\n")) {
            const [, name, rest] = line.match(/^([%@!](?:"[^"]*"|\S+)) = (.*)/) ?? [];
            if (line === "}") body = undefined;
            else if (body) body.push(line.trim());
            else if (line.startsWith("define ")) this.define(line, (body = []));
            else if (line[0] === "%") this.types.set(name, rest);
            else if (line[0] === "!") this.metadata.set(name, rest);
            else if (line[0] === "@" && rest.startsWith("extern"))
                this.externalVariables.add(textOf(name.slice(1)));
            else if (line[0] === "@" && name !== "@__main_void")
                this.define(line); // that is an alias of main
            else if (line.startsWith("module asm")) throw unsupported("assembly language");
        }
    }

    /** @param {string} head @param {string[]} [body] */
    define(head, body) {
        const [, name, quoted] = head.match(/@(?:([-\w.$]+)|("[^"]*"))/) ?? [];
        const [, word] = head.match(/^(?:define|@(?:"[^"]*"|\S+) =) (\w+)/) ?? [];
        const isWeak = /^(common|weak|linkonce|available_externally)/.test(word);
        const linkage = /^(private|internal|appending)$/.test(word)
            ? "local"
            : isWeak
              ? "weak"
              : "strong";
        this.definitions.push({ name: name ?? textOf(quoted), linkage, head, body });
    }

    /** @param {string} name @returns {Type} */
    typeNamed(name) {
        const known = this.types.get(name) ?? "opaque";
        const type =
            typeof known !== "string"
                ? known
                : new Cursor(this, known.replace("opaque", "{}")).type();
        this.types.set(name, type);
        return type;
    }
}
