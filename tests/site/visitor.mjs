// A student at the playground, in headless Chromium. SITE names the built site, and CHROMIUM the browser.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { launchChromium } from "../browser/launch.mjs";
import { serve } from "../../sim/web/serve.js";
import { site } from "./engines.mjs";

/** @import { BrowserContextOptions, Page } from "playwright-core" */

/** The headless shell is Chromium without its windows and menus, and takes half the time. */
export const browser = await launchChromium("chromium-headless-shell");

/**
 * A student with a browser profile of their own. The site is served from a sub-path, as most hosts would.
 * @param {BrowserContextOptions} [options]
 */
export async function arrive(options, folder = site) {
    const server = await serve(folder, { prefix: "/class/pgasim/" });
    const viewport = { width: 1280, height: 720 };
    const context = await browser.newContext({
        viewport,
        serviceWorkers: "block",
        reducedMotion: "reduce",
        ...options,
    });
    context.setDefaultTimeout(120_000);
    context.on("close", server.close);
    return new Visitor(await context.newPage(), server);
}

class Visitor {
    /** @type {string[]} uncaught errors, dialogs, and requests for anything outside the site */
    mishaps = [];

    /**
     * @param {Page} page
     * @param {Awaited<ReturnType<typeof serve>>} server
     */
    constructor(page, server) {
        const { url } = server;
        this.server = server;
        this.page = page;
        this.url = url;
        page.on("pageerror", (error) => this.mishaps.push(error.message));
        page.on("dialog", (dialog) => this.mishaps.push(`a dialog: ${dialog.message()}`));
        page.context().on("request", (request) => {
            if (!request.url().startsWith(url) && !/^(blob|data):/.test(request.url()))
                this.mishaps.push(request.url());
        });
    }

    async leave() {
        await this.page.context().close();
        this.assertNoMishaps();
    }

    assertNoMishaps() {
        assert.deepEqual(this.mishaps.splice(0), []);
    }

    /** @param {string} address what follows "#/", or a whole link */
    async go(address) {
        const link = address.includes("#") ? address : `${this.url}#/${address}`;
        if (link === this.page.url()) return;
        await this.page.evaluate(() => document.querySelector("article")?.remove());
        await this.page.goto(link);
        await this.page.locator("article").waitFor({ state: "attached" });
    }

    async reload() {
        await this.page.reload();
        await this.page.locator("article").waitFor({ state: "attached" });
    }

    /** Waits until no command is running. */
    async settle() {
        await this.page.locator("#activity[hidden]").waitFor({ state: "attached" });
    }

    /** Presses a button outside the lesson, and waits for what it starts. @param {string | RegExp} name */
    async press(name) {
        const hasText =
            typeof name === "string" ? new RegExp(`^${name.replaceAll(".", "\\.")}$`) : name;
        await this.page.locator("button:not(#lesson *, [role=tab]):visible", { hasText }).click();
        await this.settle();
    }

    /** @param {string} name of a tool or a file */
    async choose(name) {
        await this.page.getByRole("tab", { name, exact: true }).click();
        await this.settle();
    }

    /** The tool in sight. */
    get tool() {
        return this.page.getByRole("tabpanel");
    }

    get editor() {
        return this.page.locator("#editor .cm-content");
    }

    /** @param {RegExp} pattern */
    async sees(pattern, place = this.tool) {
        await this.settle();
        assert.match(await place.innerText(), pattern);
    }

    /** Replaces the editor's text. @param {string} text */
    async write(text) {
        await this.editor.click();
        await this.page.keyboard.press("ControlOrMeta+a");
        await this.page.keyboard.insertText(text);
    }

    /** @param {string} text @param {string} [options] */
    async run(text, options = "") {
        await this.write(text);
        await this.page.locator("#options").fill(options);
        await this.press("Run");
    }

    /** The editor's text, if it is short enough to be all in sight. */
    async text() {
        return (await this.editor.locator(".cm-line").allTextContents()).join("\n");
    }

    /** Each message in the editor, after the line that it stands under. */
    captions() {
        return this.editor
            .locator(".caption")
            .evaluateAll((all) =>
                all.map(
                    (each) =>
                        `${each.previousElementSibling?.textContent?.trim()} <- ${each.textContent}`,
                ),
            );
    }

    /** The cells of the tool's table. */
    rows() {
        return this.tool
            .locator("tbody tr")
            .evaluateAll((rows) =>
                rows.map((row) => [...row.children].map((cell) => cell.textContent)),
            );
    }

    /** @param {string} name of the button that downloads it */
    async download(name) {
        const [download] = await Promise.all([
            this.page.waitForEvent("download"),
            this.press(name),
        ]);
        return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
    }

    /** The picture in sight, which the browser must be able to show, as SVG. */
    async picture() {
        await this.tool
            .locator("img")
            .evaluate((image) => /** @type {HTMLImageElement} */ (image).decode());
        const label = await this.tool
            .getByRole("button", { name: /^Download .*svg/ })
            .textContent();
        return (await this.download(label ?? "")).bytes.toString();
    }

    /** @param {string} name @param {string | Uint8Array} contents */
    async open(name, contents) {
        await this.page.locator("#picker").setInputFiles({
            name,
            mimeType: "application/octet-stream",
            buffer: Buffer.from(contents),
        });
        await this.page.waitForFunction(
            () => !(/** @type {HTMLInputElement} */ (document.getElementById("picker")).value),
        );
        await this.settle();
    }

    async share() {
        await this.press("Share");
        await this.page.locator("#sharing").waitFor();
        const link = await this.page.locator("#link").inputValue();
        await this.page.keyboard.press("Escape");
        return link;
    }
}
