// Colours for a scenario or a C program.
import { make } from "./dom.js";

const STRING = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'/;
const NUMBER = /\b\d[\w.]*/;

/** @param {string} list */
const anyWordOf = (list) => new RegExp(`\\b(?:${list.replaceAll(" ", "|")})\\b`);

const SCENARIO_TOKENS = {
    comment: /#.*/,
    string: STRING,
    keyword: anyWordOf("pe all for in if else while thread spawn expect variant fault"),
    library: anyWordOf(
        "put\\w* get\\w* atomic fence quiet barrier sync wait lock unlock malloc free broadcast reduce",
    ),
    literal: NUMBER,
};

const C_TOKENS = {
    comment: /\/\/.*|\/\*[^]*?(?:\*\/|$)/,
    string: STRING,
    keyword: anyWordOf(
        "break case char const continue default do double else enum extern float for goto if int " +
            "long return short signed sizeof static struct switch typedef union unsigned void " +
            "volatile while include define pragma",
    ),
    library: /\bshmemx?_\w+/,
    literal: NUMBER,
};

/**
 * @param {string} text
 * @param {boolean} isC
 * @returns {(Node | string)[][]} the pieces of each line
 */
export function colourLines(text, isC) {
    const tokens = Object.entries(isC ? C_TOKENS : SCENARIO_TOKENS);
    const pattern = new RegExp(tokens.map(([, token]) => `(${token.source})`).join("|"));
    /** @type {(Node | string)[][]} */
    const lines = [[]];
    // split() gives plain text, then a group for each kind of token, then plain text again.
    text.split(pattern).forEach((piece, i) => {
        const kind = tokens[(i % (tokens.length + 1)) - 1]?.[0];
        piece?.split("\n").forEach((words, k) => {
            if (k > 0) lines.push([]);
            lines[lines.length - 1].push(kind ? make("span", kind, words) : words);
        });
    });
    return lines;
}
