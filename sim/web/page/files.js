// Files on their way out of the page, and into it.
import { baseName, h } from "./dom.js";
import { MAX_TEXT_BYTES } from "./link.js";
import { toast } from "./toast.js";

/** @import { Bench } from "./bench.js" */

const TRACE_MAGIC = "SQLite format 3\0";
const MAX_TRACE_BYTES = 1 << 29;

/**
 * @param {string | Uint8Array} contents
 * @param {string} type
 */
export function blobOf(contents, type = "application/octet-stream") {
    return new Blob([/** @type {BlobPart} */ (contents)], { type });
}

/**
 * @param {string} path
 * @param {string | Uint8Array} contents
 */
export function download(path, contents) {
    const href = URL.createObjectURL(blobOf(contents));
    h("a", { href, download: baseName(path) }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Makes a trace the one that is shown, or adds a source to the workspace. Throws if it is neither.
 * @param {File} file
 * @param {Bench} bench
 * @returns {Promise<"trace" | "source">}
 */
export async function openFile(file, bench) {
    // Browsers number a second download as "ring (1).c", and the name must do as an argument.
    const name = file.name.replace(/ ?\(\d+\)(?=\.)/, "").replace(/^-+/, "");
    if ((await file.slice(0, TRACE_MAGIC.length).text()) === TRACE_MAGIC) {
        if (file.size > MAX_TRACE_BYTES)
            throw new Error(`${file.name} is over 512 MiB. Open it with the pgasim command.`);
        const bytes = new Uint8Array(await file.arrayBuffer());
        const { status, text } = await bench.ask(["query", name, "summary"], { [name]: bytes });
        if (status !== 0) throw new Error(text);
        bench.showTrace({ name, bytes });
        return "trace";
    }
    if (file.size > MAX_TEXT_BYTES)
        throw new Error(`${file.name} is not a trace, and is over 1 MiB, the most for a source.`);
    const text = await file.text();
    if (/[\0\ufffd]/.test(text))
        throw new Error(`${file.name} is neither a trace nor text in UTF-8.`);
    const backup = bench.workspace.add(name, text.replace(/\r\n?/g, "\n"));
    if (backup) toast(`Your earlier ${name} is kept as ${baseName(backup)}.`);
    return "source";
}
