// The data in the page. viz/player/packer.h says how its tables and pictures are packed.
import { byId } from "./dom.js";

export const pageData = JSON.parse(byId("run").textContent ?? "");

/** @type {string[][]} the text around the numbers of each pattern */
const patternPieces = pageData.packing.patterns.map((/** @type {string} */ pattern) =>
    pattern.split("\t"),
);

/**
 * @param {number[]} packed
 * @returns {any[][]} an array for each line
 */
export function unpack(packed) {
    /** @type {number[][]} */
    const lastNumbers = [];
    const lines = packed.map((number) => {
        const recipe = pageData.packing.recipes[number];
        const pieces = patternPieces[recipe[0]];
        const numbers = (lastNumbers[recipe[0]] ??= Array(pieces.length).fill(0));
        let line = pieces[0];
        for (let i = 1; i < pieces.length; i++) line += (numbers[i] += recipe[i]) + pieces[i];
        return line;
    });
    return JSON.parse(`[${lines.join()}]`);
}
