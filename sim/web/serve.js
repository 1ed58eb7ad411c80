// serve.js FOLDER PORT: shows a static folder on loopback, as the plainest of web hosts would.
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, normalize } from "node:path";
import { pipeline } from "node:stream/promises";
import { fileURLToPath } from "node:url";

/** @type {Record<string, string>} */
const TYPES = {
    ".css": "text/css",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript",
    ".json": "application/json",
    ".mjs": "text/javascript",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".txt": "text/plain; charset=utf-8",
    ".wasm": "application/wasm",
    ".webmanifest": "application/manifest+json",
};

/**
 * @param {string} folder
 * @param {{port?: number, prefix?: string}} [options] the prefix starts and ends with a slash
 * @returns {Promise<{url: string, close: () => Promise<void>}>}
 */
export function serve(folder, { port = 0, prefix = "/" } = {}) {
    const server = createServer(async (request, response) => {
        try {
            const name = normalize(
                decodeURIComponent(new URL(request.url ?? "", "http://localhost").pathname),
            );
            const path = join(
                folder,
                name.slice(prefix.length),
                name.endsWith("/") ? "index.html" : "",
            );
            const status = await stat(path);
            if (!name.startsWith(prefix) || !status.isFile())
                throw new Error("not a file of the site");
            const type = TYPES[extname(path)] ?? "application/octet-stream";
            response.writeHead(200, { "Content-Type": type, "Content-Length": status.size });
            await pipeline(createReadStream(path), response);
        } catch {
            if (!response.headersSent) response.writeHead(404).end("Not found\n");
        }
    });
    /** @returns {Promise<void>} */
    const close = () =>
        new Promise((closed) => {
            server.close(() => closed());
            server.closeAllConnections();
        });
    return new Promise((resolve, reject) => {
        server.on("error", reject).listen(port, "127.0.0.1", () => {
            const address = /** @type {import("node:net").AddressInfo} */ (server.address());
            resolve({ url: `http://127.0.0.1:${address.port}${prefix}`, close });
        });
    });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
    const [folder, port] = process.argv.slice(2);
    try {
        const { url } = await serve(folder, { port: Number(port) });
        console.log(`The playground is at ${url} until you press Ctrl-C.`);
    } catch (error) {
        console.error(
            `Cannot serve on port ${port} (${/** @type {Error} */ (error).message}). Try: make serve PORT=8001`,
        );
        process.exitCode = 1;
    }
}
