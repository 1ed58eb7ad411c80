// The playground's rows of the benchmark. SITE names the built site, and PGASIM the native build.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { BROWSERS, openEngine } from "../site/engine-page.mjs";
import { filesIn, runNative, site } from "../site/engines.mjs";

const REPEATS = Number(process.env.REPEATS ?? 3);
const read = (/** @type {string} */ path) => readFileSync(new URL(path, import.meta.url), "utf8");
const files = {
    "exchange.scn": read("exchange.scn"),
    "ring.scn": read("ring.scn").replace("1000", "10"),
};
const SEARCH = ["explore", "exchange.scn", "--faults", "2", "--max-schedules", "10000"];

/** In seconds. @param {() => unknown} work */
async function bestOf(work) {
    let best = Infinity;
    for (let repeat = 0; repeat < REPEATS; repeat++) {
        const start = performance.now();
        await work();
        best = Math.min(best, (performance.now() - start) / 1000);
    }
    return best;
}

/** @param {string} name @param {number | null} seconds */
function row(name, seconds, result = "") {
    console.log(
        `| ${name} | ${seconds === null ? "" : `${seconds.toFixed(3)} s`} |  | ${result} |`,
    );
}

/** From the click on Run until the picture is there. @param {import("puppeteer-core").Page} page */
function rerun(page) {
    return page.evaluate(async () => {
        const isBusy = () => !document.querySelector("#activity[hidden]");
        const frame = () => new Promise(requestAnimationFrame);
        while (isBusy() || !document.querySelector("#tools img")) await frame();
        const old = document.querySelector("#tools img");
        document.getElementById("run")?.click();
        while (isBusy() || [old, null].includes(document.querySelector("#tools img")))
            await frame();
    });
}

const withoutCompiler = Object.entries(filesIn(site)).filter(([name]) => !name.startsWith("c/"));
const bytes = withoutCompiler.reduce((sum, [, content]) => sum + gzipSync(content).length, 0);
row("playground: all but the C compiler, gzipped", null, `${(bytes / 1e6).toFixed(2)} MB`);

for (const browser of Object.keys(BROWSERS)) {
    const { page, url, engine, close } = await openEngine(browser);
    /** @param {string[]} argv */
    const run = async (argv) =>
        assert.equal(
            await engine.evaluate(
                async (it, argv, files) => (await it.run(argv, { files })).status,
                argv,
                files,
            ),
            0,
        );
    try {
        const native = await bestOf(() => runNative(SEARCH, { files }));
        const search = await bestOf(() => run(SEARCH));
        row(
            `${browser}: explore, 10,000 schedules of the key exchange`,
            search,
            `${(search / native).toFixed(1)} times native`,
        );
        row(
            `${browser}: ring of 256 PEs, 10 rounds, traced`,
            await bestOf(() => run(["run", "ring.scn", "--pes", "256"])),
        );
        await page.goto(url);
        await rerun(page);
        row(`${browser}: first lesson, run again and drawn`, await bestOf(() => rerun(page)));
    } finally {
        await close();
    }
}
