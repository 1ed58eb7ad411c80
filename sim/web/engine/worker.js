// The Worker that engine.js starts. It runs one command at a time.
import { load } from "./command.js";

/**
 * @typedef {object} Request
 * @property {string[]} argv
 * @property {Record<string, string | Uint8Array>} [files]
 * @property {string} [stdin]
 * @property {string} lease a blob: URL, which the page revokes to stop the command
 *
 * @typedef {object} Report
 * @property {[import("./output.js").Stream, string][]} [output]
 * @property {string} [progress]
 * @property {import("./command.js").Result} [result]
 * @property {string} [failure] why the module could not be loaded
 */

const BATCH_MS = 50;

const loaded = load(async (url, onBytes) => {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`${response.status} for ${url}`);
    let count = 0;
    const counter = new TransformStream({
        transform(chunk, controller) {
            onBytes?.((count += chunk.length));
            controller.enqueue(chunk);
        },
    });
    return new Response(response.body?.pipeThrough(counter)).arrayBuffer();
});
loaded.catch(() => {}); // the first request reports it

/** @type {NonNullable<Report["output"]>} */
let unsent = [];
let sentAt = 0;

/** @param {Report} report @param {Transferable[]} [transfer] */
function send(report, transfer = []) {
    self.postMessage({ ...report, output: unsent }, { transfer });
    unsent = [];
    sentAt = performance.now();
}

/** @param {import("./output.js").Stream} stream @param {string} text */
function onOutput(stream, text) {
    const last = unsent.at(-1);
    if (last?.[0] === stream) last[1] += text;
    else unsent.push([stream, text]);
    if (performance.now() - sentAt >= BATCH_MS) send({});
}

/**
 * A busy Worker gets no messages, and shared memory needs special headers from the host. But it can
 * see whether a URL still exists.
 * @param {string} lease
 */
function isRevoked(lease) {
    try {
        const request = new XMLHttpRequest();
        request.open("GET", lease, false);
        request.send();
        return false;
    } catch {
        return true;
    }
}

self.onmessage = async (
    /** @type {MessageEvent<Request>} */ { data: { argv, files, stdin, lease } },
) => {
    try {
        const { run } = await loaded;
        const result = await run(argv, {
            files,
            stdin,
            onOutput,
            onProgress: (progress) => send({ progress }),
            shouldStop: () => isRevoked(lease),
        });
        send(
            { result },
            Object.values(result.files).map((bytes) => bytes.buffer),
        );
    } catch (error) {
        send({ failure: String(error) });
    }
};
