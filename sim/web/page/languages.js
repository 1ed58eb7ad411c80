// How scenarios, C and SQL are coloured and indented, in the editor and in the lessons.
import { StreamLanguage } from "@codemirror/language";
import { c } from "@codemirror/legacy-modes/mode/clike";
import { sqlite } from "@codemirror/legacy-modes/mode/sql";
import { tagHighlighter, tags } from "@lezer/highlight";

/** Words with a meaning inside a statement. Its first word needs no list: it is a keyword or is assigned to. */
const INNER_WORD = /^(and|or|not|in|via|by|from|to|nth|at|args|align|hint)\b/i;
const ASSIGNED = /^\w+\s*(\[|([-+*/%&|^]|<<|>>)?=)/;

const scenario = StreamLanguage.define({
    name: "scenario",
    startState: () => ({ depth: 0, atStart: true, inString: false, continued: false }),
    token(stream, state) {
        if (stream.sol()) {
            state.atStart = !state.continued;
            state.inString &&= state.continued;
            state.continued = stream.string.trimEnd().endsWith("\\");
        }
        if (state.inString || stream.eat('"')) {
            stream.match(/^([^"\\]|\\.?)*/);
            state.inString = !stream.eat('"');
            return "string";
        }
        if (stream.eatSpace()) return null;
        if (stream.match(/^#.*/)) return "comment";
        const { atStart } = state;
        state.atStart = false;
        if (stream.match(/^[{};]/)) {
            state.depth += { "{": 1, "}": -1 }[stream.current()] ?? 0;
            state.atStart = true;
            return null;
        }
        if (
            atStart &&
            !(state.depth > 0 && stream.match(ASSIGNED, false)) &&
            stream.match(/^[a-z][\w-]*/i)
        )
            return "keyword";
        if (stream.match(INNER_WORD)) return "keyword";
        if (stream.match(/^(me|npes)\b/i)) return "atom";
        if (stream.match(/^\d\w*(\.\d\w*)?(µs|\/s)?/)) return "number";
        if (stream.match(/^\w+(-[a-z]\w+)*/)) return null;
        return stream.next() === "@" ? "builtin" : null;
    },
    indent: (state, line, { unit }) =>
        unit * Math.max(0, state.depth - Number(line.startsWith("}"))),
    languageData: { commentTokens: { line: "#" }, indentOnInput: /^\s*\}$/ },
});

const openshmem = StreamLanguage.define({
    ...c,
    token(stream, state) {
        const style = c.token(stream, state);
        return /^(variable|def)$/.test(style ?? "") && /^shmem_/i.test(stream.current())
            ? "builtin"
            : style;
    },
});

const sql = StreamLanguage.define(sqlite);

/** @param {string} path */
export const isC = (path) => /\.[ch]$/i.test(path);

/** @param {string} path */
export function languageOf(path) {
    return isC(path) ? openshmem : path.endsWith(".sql") ? sql : scenario;
}

export const highlighter = tagHighlighter([
    { tag: tags.keyword, class: "keyword" },
    { tag: [tags.typeName, tags.meta], class: "type" },
    { tag: tags.standard(tags.variableName), class: "remote" },
    { tag: [tags.number, tags.atom], class: "number" },
    { tag: tags.string, class: "string" },
    { tag: tags.comment, class: "comment" },
]);
