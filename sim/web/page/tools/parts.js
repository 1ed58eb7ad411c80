// What the tools are made of.
import { csvFormatRows, csvParseRows } from "d3-dsv";
import { join, split } from "shlex";
import { baseName, button, h } from "../dom.js";
import { blobOf, download } from "../files.js";

/** @import { Bench, Result } from "../bench.js" */

/**
 * @typedef {object} Desk what a tool can reach
 * @property {Bench} bench
 * @property {(path: string, line: number) => void} goTo
 * @property {(argv: string[]) => Promise<void>} runCommand runs it, and shows its output
 * @property {(name: string) => void} showTool
 */

/**
 * @typedef {object} Tool
 * @property {HTMLElement[]} parts
 * @property {() => unknown} [drawTrace] called when it is in sight and the trace is new to it
 * @property {() => unknown} [enter] called when it comes into sight
 */

/** A browser lays out a longer text or table slowly. The whole can be downloaded. */
const MAX_LINES = 2000;
const MAX_CHARACTERS = 200_000;
const MAX_CELLS = 10_000;
/** @param {string} cell */
const shorten = (cell) => cell.replace(/^(.{500}).+/s, "$1…");

const PLACE = /^(\s*)(\S.*?):(\d+)(?::\d+)?(?=: )/;
const MARGIN = /^(=>)? *([\d.]+ {2})?/;
const SUGGESTION = /^(\s+(?:read it|draw it|replay): +)pgasim (.*)/;

/**
 * @param {string} line
 * @param {Desk} desk
 */
function markUp(line, { bench, goTo, runCommand }) {
    const [place, indent, path, number] = PLACE.exec(line) ?? [];
    if (place && bench.workspace.paths.includes(path)) {
        const link = button(
            `${baseName(path)}:${number}`,
            () => goTo(path, Number(number)),
            "link",
        );
        return h("div", { className: "remark" }, indent, link, line.slice(place.length));
    }
    const [, label, command] = SUGGESTION.exec(line) ?? [];
    if (!label) return h("div", {}, line || "\n");
    return h(
        "div",
        { className: "hint" },
        label,
        button(`pgasim ${command}`, () => runCommand(split(command)), "link"),
    );
}

/**
 * A command's output, in which places and suggested commands can be clicked.
 * @param {string} text
 * @param {Desk} desk
 */
export function terminal(text, desk) {
    /** @param {string} part */
    const draw = (part) =>
        part.split("\n").map((line) => {
            const element = markUp(line, desk);
            // A line that is too long for the pane goes on under its text, past its indent and any number.
            element.style.setProperty(
                "--hang",
                `${Math.min(MARGIN.exec(line)?.[0].length ?? 0, 16)}ch`,
            );
            return element;
        });
    const lines = text.trimEnd().split("\n");
    if (lines.length <= MAX_LINES && text.length <= MAX_CHARACTERS)
        return h("pre", { className: "terminal" }, ...draw(text.trimEnd()));
    const beginning = lines
        .slice(0, MAX_LINES / 2)
        .join("\n")
        .slice(0, MAX_CHARACTERS / 2);
    const end = lines
        .slice(-MAX_LINES / 2)
        .join("\n")
        .slice(-MAX_CHARACTERS / 2);
    const whole = button(
        "The middle is left out. Download it all",
        () => download("output.txt", text),
        "icon-download",
    );
    return h("pre", { className: "terminal" }, ...draw(beginning), whole, ...draw(end));
}

/**
 * What `explain` printed, with its sentences as paragraphs beside their times.
 * @param {string} text
 * @param {Desk} desk
 */
export function narration(text, desk) {
    const lines = text
        .replace(/\n {15}(?=\S)/g, " ")
        .trimEnd()
        .split("\n");
    if (lines.length > MAX_LINES) return terminal(text, desk);
    const rows = lines.map((line) => {
        const [, time = "", sentence] = /^(?: *([\d.]+ us) {2}| {13})(\S.*)/.exec(line) ?? [];
        return sentence ? h("p", {}, h("time", {}, time), sentence) : h("pre", {}, line || " ");
    });
    return h("div", { className: "narration" }, ...rows);
}

/**
 * @param {Result} result
 * @param {Desk} desk
 */
export function transcript({ argv, text, stdout, stderr, status, columns }, desk) {
    const className = /^(query|diff|viz|help|lessons)$/.test(argv[0]) ? "columns" : "";
    const prompt = h("p", { className: "prompt" }, `pgasim ${join(argv)}`);
    if (argv[0] === "sweep" && status < 2 && stdout)
        return h(
            "div",
            {},
            prompt,
            table(stdout, "sweep.csv", columns),
            stderr && terminal(stderr, desk),
        );
    const output = (argv[0] === "explain" ? narration : terminal)(text, desk);
    return h("div", { className }, prompt, text && output);
}

/**
 * @param {"good" | "bad" | "unsure"} tone
 * @param {string} text
 * @param {import("../dom.js").Child[]} offers
 */
export function verdict(tone, text, ...offers) {
    return h(
        "div",
        { className: `verdict ${tone}`, role: "status" },
        h("strong", {}, text),
        ...offers,
    );
}

/**
 * The verdict on a command that did not get as far as judging the program.
 * @param {Result} result
 */
export function mishap({ end, status }) {
    if (end === "stopped") return verdict("unsure", "Stopped");
    if (end === "out-of-memory") return verdict("bad", "Out of memory. Your text is kept.");
    if (status === 2) return verdict("bad", "There is a mistake in the input");
    return status > 2 ? verdict("bad", "This could not be run") : undefined;
}

/**
 * As an image, an SVG file can neither run nor fetch anything.
 * @param {string} name
 * @param {Uint8Array} bytes
 */
export function picture(name, bytes) {
    const src = URL.createObjectURL(blobOf(bytes, "image/svg+xml"));
    const image = h("img", {
        className: "picture",
        src,
        alt: `The picture ${name}. The narration tells a run in words.`,
    });
    image.onload = () => URL.revokeObjectURL(src);
    const zoom = button(
        "Full size",
        () => (zoom.ariaPressed = String(figure.classList.toggle("full"))),
        "icon-zoom bare",
    );
    const save = button(`Download ${name}`, () => download(name, bytes), "icon-download bare");
    const figure = h(
        "figure",
        { className: "figure" },
        h("figcaption", {}, zoom, save),
        h("div", { tabIndex: 0 }, image),
    );
    for (const each of [zoom, save]) each.title = each.textContent;
    return figure;
}

/**
 * A program can come by a link, and a spreadsheet would run a cell of its output that starts with "=".
 * @param {string[][]} rows
 */
function forSpreadsheet(rows) {
    /** @param {string} cell */
    const guard = (cell) =>
        Number.isNaN(Number(cell)) ? cell.replace(/(^|[;\t])(?=[ "]*[=+\-@])/g, "$1'") : cell;
    return `${csvFormatRows(rows.map((row) => row.map(guard)))}\n`;
}

/**
 * @param {string} csv
 * @param {string} name for downloading it
 * @param {string[]} [wanted] the columns to show, if not all
 */
export function table(csv, name, wanted) {
    const all = csvParseRows(csv);
    const [columns = [], ...rows] = all.map((row) =>
        row.filter((_, i) => wanted?.includes(all[0][i]) ?? true),
    );
    const shown = rows.slice(0, Math.min(MAX_LINES, MAX_CELLS / columns.length));
    const isNumeric = columns.map((_, i) => shown.every((row) => /^(-?[\d.]+)?$/.test(row[i])));
    /** @type {(tag: "th" | "td", values: string[]) => HTMLElement} */
    const line = (tag, values) =>
        h(
            "tr",
            {},
            ...values.map((value, i) =>
                h(tag, { className: isNumeric[i] ? "numeric" : "" }, shorten(value)),
            ),
        );
    const body = h("tbody", {}, ...shown.map((row) => line("td", row)));
    const count = `${rows.length} ${rows.length === 1 ? "row" : "rows"}`;
    return h(
        "div",
        { className: "data" },
        h(
            "div",
            { className: "scroller", tabIndex: 0 },
            h("table", {}, h("thead", {}, line("th", columns)), body),
        ),
        h(
            "p",
            {},
            shown.length < rows.length ? `The first ${shown.length} of ${count}` : count,
            button("Download CSV", () => download(name, forSpreadsheet(all)), "quiet icon-download"),
        ),
    );
}

/**
 * Where a tool's results go. It starts by saying what the tool is for.
 * @param {string} [heading]
 * @param {string} [text]
 * @param {import("../dom.js").Child[]} offers
 */
export function sheet(heading, text, ...offers) {
    const intro =
        heading &&
        h("div", { className: "intro" }, h("h2", {}, heading), h("p", {}, text), ...offers);
    return h("div", { className: "sheet", tabIndex: 0 }, intro);
}
