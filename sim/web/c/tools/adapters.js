// Part of the build. From the preprocessed headers on stdin, it writes C for the table `prototypes`
// of foreign.h. WebAssembly checks the signature of each call, so each needs an adapter of its own.
import { readFileSync } from "node:fs";

/** @typedef {{type: string, from: string, to: string}} Passing the C type, and the conversions of a word */

/** @type {(type: string, from?: string, to?: string) => Passing} */
const passing = (type, from = `(${type})`, to = "(uint64_t)") => ({ type, from, to });

/** Undefined for what the emulator cannot pass. @type {(declaration: string, isRoutine: boolean) => Passing | undefined} */
function passingOf(declaration, isRoutine) {
    /** @param {RegExp} pattern */
    const has = (pattern) => pattern.test(declaration);
    if (has(/FILE \*/)) return passing("void *", "stream_from", "word_from_pointer");
    if (has(/\*|va_list|\.\.\./)) return passing("void *", "pointer_from", "word_from_pointer");
    if (has(/long double|_Complex/)) return undefined;
    if (has(/\bsize_t/)) return passing("size_t", "size_from", "word_from_size");
    // In shmem.h, wide.h has renamed the longs that are values. Those that remain are masks.
    if (has(/\bptrdiff_t/) || (isRoutine && has(/\blong\b/) && !has(/long long/)))
        return passing("ptrdiff_t", "difference_from");
    if (has(/\blong\b|int64_t|\bwide_|shmem_(team|ctx)_t|\b(time|clock)_t|__pgasim_word/))
        return passing("uint64_t");
    for (const type of ["float", "double"])
        if (has(RegExp(`\\b${type}\\b`))) return passing(type, `${type}_from`, `word_from_${type}`);
    const sign = has(/\bunsigned|\buint/) ? "u" : "";
    if (has(/\bchar\b|int8_t/)) return passing(`${sign}int8_t`);
    if (has(/\bshort\b|int16_t/)) return passing(`${sign}int16_t`);
    return has(/\bvoid\b/) ? passing("void") : passing("int");
}

/** @type {Map<string, string>} */
const adapters = new Map();
const rows = new Set();

/** @type {(result: Passing, parameters: Passing[]) => string} */
function adapterFor(result, parameters) {
    const type = `${result.type} (*)(${parameters.map(({ type }) => type).join(", ") || "void"})`;
    const call = `((${type})function)(${parameters.map(({ from }, i) => `${from}(words[${i}])`).join(", ")})`;
    const body = result.type === "void" ? `${call}; return 0;` : `return ${result.to}(${call});`;
    if (!adapters.has(body)) adapters.set(body, `adapt${adapters.size}`);
    return adapters.get(body) ?? "";
}

for (const [, path, text] of readFileSync(0, "utf8").matchAll(
    /^# \d+ "(.*)".*\n((?:[^#].*\n|\n)*)/gm,
)) {
    const isRoutine = path.includes("sim/program/include/");
    for (const statement of text.replace(/__attribute__\(\(.*?\)\)(?=[ ;])/g, "").split(";")) {
        const [, result, name, list] =
            statement.trim().match(/^(?!typedef)([\w\s*]+?)(\w+)\s*\(([^()]*)\)$/) ?? [];
        if (!name) continue;
        const passings = [result, ...(list === "void" ? [] : list.split(","))].map((part) =>
            passingOf(part, isRoutine),
        );
        const known = passings.filter((one) => one !== undefined);
        if (known.length < passings.length) continue;
        // Functions of plain numbers are called as they are. The others are looked for among the bindings.
        const isDirect =
            isRoutine ||
            (/(math|ctype)\.h$/.test(path) && !/\*|^long (?!long)/.test(result + list));
        rows.add(
            `    {"${name}", ${adapterFor(known[0], known.slice(1))}, ${isDirect ? `(any_function *)${name}` : "NULL"}},`,
        );
    }
}

console.log(
    `#include "sim/program/include/shmem.h"\n#include "sim/web/c/foreign.h"\n#include <ctype.h>\n#include <math.h>`,
);
adapters.forEach((name, body) =>
    console.log(
        `static uint64_t ${name}(any_function *function, const uint64_t *words) { (void)words; ${body} }`,
    ),
);
console.log(["const struct prototype prototypes[] = {", ...rows, "    {0},", "};"].join("\n"));
