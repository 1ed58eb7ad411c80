// A short visit in Firefox, over WebDriver BiDi. FIREFOX names the browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { serve } from "../../sim/web/serve.js";
import { findBrowser } from "../browser/launch.mjs";
import { site } from "./engines.mjs";

test("in Firefox the first lesson is run, and a program can be edited, run and queried", async (t) => {
    const server = await serve(site, { prefix: "/class/" });
    t.after(server.close);
    const executablePath = findBrowser("FIREFOX", ["firefox-esr", "firefox"]);
    const browser = await puppeteer.launch({
        browser: "firefox",
        executablePath,
        timeout: 120_000,
    });
    t.after(() => browser.close());
    const [page] = await browser.pages();
    page.setDefaultTimeout(120_000);
    await page.setViewport({ width: 1280, height: 720 });
    /** @type {unknown[]} */
    const errors = [];
    page.on("pageerror", (error) => errors.push(error));

    /** @param {string} selector @param {string} text */
    const sees = (selector, text) =>
        page.waitForFunction(
            (where, what) => document.querySelector(where)?.textContent?.includes(what),
            { polling: 100 },
            selector,
            text,
        );
    /** @param {string} text */
    async function write(text) {
        await page.click("#editor .cm-content");
        await page.keyboard.down("Control");
        await page.keyboard.press("a");
        await page.keyboard.up("Control");
        await page.evaluate((typed) => document.execCommand("insertText", false, typed), text);
    }

    await page.goto(server.url);
    await sees("#tools", "PE 0 read 101");
    await page.waitForFunction(() => document.querySelector("#tools img")?.clientHeight, {
        polling: 100,
    });

    await write("heap x; pe 0 { put x@1 = 1 }; pe 1 { print x }");
    await page.click("#run");
    await sees("#editor .caption", "race");

    await page.click("#tool-tabs button:last-child");
    await sees("[aria-label=SQL] table", "finalize");

    assert.deepEqual(errors, []);
});
