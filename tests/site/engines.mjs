// The two builds, behind one way of calling them. PGASIM names the native one, and SITE the site.
import { spawnSync } from "node:child_process";
import {
    mkdirSync,
    mkdtempSync,
    readdirSync,
    readFileSync,
    rmSync,
    statSync,
    writeFileSync,
} from "node:fs";
import { readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

/** @typedef {import("../../sim/web/engine/command.js").Options} Options */
/** @typedef {import("../../sim/web/engine/command.js").Result} Result */

export const site = resolve(process.env.SITE ?? "build/site");
const pgasim = resolve(process.env.PGASIM ?? "build/pgasim");

/** The WebAssembly build, in this thread. */
export async function loadEngine() {
    /** @type {typeof import("../../sim/web/engine/command.js")} */
    const { load } = await import(pathToFileURL(join(site, "engine/command.js")).href);
    return load((url) => readFile(url));
}

/** By their paths below the folder. @param {string} folder */
export function filesIn(folder) {
    const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();
    return Object.fromEntries(
        names
            .filter((name) => statSync(join(folder, name)).isFile())
            .map((name) => [name, new Uint8Array(readFileSync(join(folder, name)))]),
    );
}

/** @param {string[]} argv @param {Options} [options] @returns {Result} */
export function runNative(argv, { files = {}, stdin = "" } = {}) {
    const cwd = mkdtempSync(join(tmpdir(), "pgasim-native-"));
    try {
        for (const [name, content] of Object.entries(files)) {
            mkdirSync(dirname(join(cwd, name)), { recursive: true });
            writeFileSync(join(cwd, name), content);
        }
        const ran = spawnSync(pgasim, argv, {
            cwd,
            input: stdin,
            encoding: "utf8",
            maxBuffer: Infinity,
        });
        if (ran.status === null) throw ran.error ?? new Error(`pgasim died of ${ran.signal}`);
        const made = Object.entries(filesIn(cwd)).filter(([name]) => !(name in files));
        const { status, stdout, stderr } = ran;
        return { status, end: "exited", stdout, stderr, files: Object.fromEntries(made) };
    } finally {
        rmSync(cwd, { recursive: true });
    }
}
