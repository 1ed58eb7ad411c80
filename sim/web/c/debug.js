// What the compiler's metadata says of lines, variables and types.
import { textOf } from "./ir.js";

/**
 * @typedef {import("./ir.js").Unit} Unit
 * @typedef {{file: string, line: number}} Site
 *
 * @typedef {object} DataType as in traces/types.h; types are known by their numbers
 * @property {string} kind
 * @property {string} name
 * @property {number} size
 * @property {number} element
 * @property {{name: string, offset: number, type: number}[]} members
 */

/** Where the compiler finds the headers that are not the program's own. */
export const SYSTEM_FOLDER = "/include";
export const NO_TYPE = -1;

/** @param {string} path */
export const tidyPath = (path) => path.replace(/^(\.\/+)+/, "");

/** The fields of a node such as `!DILocation(line: 3, scope: !7)`. @type {(unit: Unit, node?: string) => Record<string, string>} */
export function fieldsOf(unit, node) {
    const text = unit.metadata.get(node ?? "") ?? "";
    return Object.fromEntries(
        [...text.matchAll(/(\w+): ("[^"]*"|[^,)]+)/g)].map(([, name, value]) => [
            name,
            textOf(value),
        ]),
    );
}

/** @type {(unit: Unit, node?: string) => Record<string, string>[]} */
const itemsOf = (unit, node) =>
    (unit.metadata.get(node ?? "")?.match(/!\d+/g) ?? []).map((item) => fieldsOf(unit, item));

/** Of a location, function or variable. A system header has none. @type {(unit: Unit, node?: string) => Site | undefined} */
export function siteOf(unit, node) {
    const fields = fieldsOf(unit, node);
    if (fields.inlinedAt) return siteOf(unit, fields.inlinedAt);
    const { filename } = fieldsOf(unit, fields.file ?? fieldsOf(unit, fields.scope).file);
    const line = Number(fields.scopeLine ?? fields.line);
    const isOwn = filename && !filename.startsWith(`${SYSTEM_FOLDER}/`);
    return isOwn && line > 0 ? { file: tidyPath(filename), line } : undefined;
}

/** The scopes around a location. @type {(unit: Unit, node?: string) => string[]} */
export function scopesOf(unit, node) {
    const { scope } = fieldsOf(unit, node);
    return scope ? [scope, ...scopesOf(unit, scope)] : [];
}

/** @type {Record<string, string>} */
const KINDS = {
    DW_TAG_pointer_type: "pointer",
    DW_TAG_structure_type: "struct",
    DW_TAG_enumeration_type: "signed",
    DW_ATE_signed: "signed",
    DW_ATE_signed_char: "signed",
    DW_ATE_unsigned: "unsigned",
    DW_ATE_unsigned_char: "unsigned",
    DW_ATE_boolean: "unsigned",
    DW_ATE_float: "float",
};

/** The types of a whole program, without typedefs and qualifiers. */
export class DataTypes {
    /** @type {DataType[]} */
    list = [];
    /** @type {Map<Unit, Map<string, number>>} */
    known = new Map();

    /** @type {(kind: string, name: string, size: number, element?: number) => number} */
    add = (kind, name, size, element = NO_TYPE) =>
        this.list.push({ kind, name, size, element, members: [] }) - 1;

    /** A count of 0 stands for one that is not known. @type {(element: number, count: number) => number} */
    arrayOf = (element, count) =>
        element === NO_TYPE
            ? NO_TYPE
            : this.add("array", "", count * this.list[element].size, element);

    /** @param {Unit} unit @param {string} [node] @returns {number} */
    numberOf(unit, node = "null") {
        const known = this.known.get(unit) ?? new Map([["null", NO_TYPE]]);
        this.known.set(unit, known);
        if (known.has(node)) return known.get(node) ?? NO_TYPE;
        const { tag, name, size, encoding, baseType, elements } = fieldsOf(unit, node);
        if (/typedef|const|volatile|restrict|atomic/.test(tag))
            return this.numberOf(unit, baseType);
        if (tag === "DW_TAG_array_type")
            return itemsOf(unit, elements).reduceRight(
                (element, { count }) => this.arrayOf(element, Math.max(Number(count) || 0, 0)),
                this.numberOf(unit, baseType),
            );

        // A struct may point to itself, so a type is known before its parts are read.
        const number = this.add(
            KINDS[encoding ?? tag] ?? "opaque",
            name ?? "",
            Number(size ?? 0) / 8,
        );
        const type = this.list[number];
        known.set(node, number);
        if (type.kind === "pointer") type.element = this.arrayOf(this.numberOf(unit, baseType), 0);
        if (type.kind === "struct")
            type.members = itemsOf(unit, elements)
                .filter(
                    (member) =>
                        member.tag === "DW_TAG_member" && !member.flags?.includes("BitField"),
                )
                .map((member) => ({
                    name: member.name ?? "",
                    offset: Number(member.offset ?? 0) / 8,
                    type: this.numberOf(unit, member.baseType),
                }))
                .filter((member) => member.type !== NO_TYPE);
        return number;
    }
}
