// An empty page with the engine in it, served from a sub-path.
import { mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import puppeteer from "puppeteer-core";
import { serve } from "../../sim/web/serve.js";
import { findBrowser } from "../browser/launch.mjs";
import { site } from "./engines.mjs";

/** @typedef {import("../../sim/web/engine/engine.js").Engine} Engine */

const PAGE = `<!doctype html><link rel="icon" href="data:,"><script type="module">
    import { Engine } from "./engine/engine.js";
    window.engine = new Engine("engine/worker.js");
</script>`;

/** @type {Record<string, () => import("puppeteer-core").LaunchOptions>} */
export const BROWSERS = {
    Chromium: () => ({
        executablePath: findBrowser("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]),
        args: [
            "--disable-gpu",
            "--disable-quic",
            ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
        ],
    }),
    Firefox: () => ({
        browser: "firefox",
        executablePath: findBrowser("FIREFOX", ["firefox-esr", "firefox"]),
    }),
};

/** @param {string} name one of BROWSERS */
export async function openEngine(name) {
    const browser = await puppeteer.launch({ ...BROWSERS[name](), timeout: 120_000 });
    const folder = mkdtempSync(join(tmpdir(), "pgasim-engine-"));
    for (const entry of readdirSync(site)) symlinkSync(join(site, entry), join(folder, entry));
    writeFileSync(join(folder, "empty.html"), PAGE);
    const server = await serve(folder, { prefix: "/sub/path/" });
    const [page] = await browser.pages();
    await page.goto(`${server.url}empty.html`);
    const engine = await page.evaluateHandle(() => /** @type {Engine} */ (Object(window).engine));
    async function close() {
        await browser.close();
        await server.close();
        rmSync(folder, { recursive: true });
    }
    return { page, url: server.url, engine, close };
}
