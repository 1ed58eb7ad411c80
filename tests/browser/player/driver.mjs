// One browser for all of the player's tests, and ways to look at its page.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, afterEach, before } from "node:test";
import { pathToFileURL } from "node:url";
import { launchChromium } from "../launch.mjs";

const program = resolve(process.env.PGASIM ?? "build/pgasim");
export const folder = mkdtempSync(join(tmpdir(), "pgasim-player-"));

/** @type {import("playwright-core").Browser} */
let browser;
/** @type {import("playwright-core").Page} */
export let page;
/** @type {string[]} errors, dialogs and requests for anything but the page itself */
const mishaps = [];

before(async () => {
    browser = await launchChromium();
    page = await browser.newPage({ viewport: LAPTOP, offline: true });
    page.on("pageerror", (error) => mishaps.push(error.message));
    page.on("console", (message) => message.type() === "error" && mishaps.push(message.text()));
    page.on("dialog", (dialog) => mishaps.push(`a dialog: ${dialog.message()}`));
    page.on("request", (request) => request.isNavigationRequest() || mishaps.push(request.url()));
});

afterEach(() => assert.deepEqual(mishaps.splice(0), []));

after(async () => {
    await browser?.close();
    rmSync(folder, { recursive: true });
});

export const LAPTOP = { width: 1280, height: 720 };
export const PHONE = { width: 390, height: 720 };

/**
 * @param {string[]} words
 * @returns {string} what it prints
 */
export function pgasim(...words) {
    const { status, stdout, stderr } = spawnSync(program, words, { cwd: folder, encoding: "utf8" });
    assert.ok(status === 0 || (status === 1 && words[0] === "run"), stderr);
    return stdout;
}

/**
 * Opens the player of the last run.
 * @param {string[]} options for viz
 */
export async function openPlayer(...options) {
    pgasim("viz", "run.db", "-o", "run.html", ...options);
    await page.setViewportSize(LAPTOP);
    await page.goto("about:blank");
    await page.goto(pathToFileURL(join(folder, "run.html")).href);
}

/**
 * Runs a scenario and opens its player.
 * @param {string} scenario
 * @param {string[]} options for viz
 */
export async function open(scenario, ...options) {
    writeFileSync(join(folder, "run.scn"), scenario);
    pgasim("run", "run.scn", "--engine", "fibers");
    await openPlayer(...options);
}

/** @param {string} name */
export function lesson(name) {
    return readFileSync(`scenarios/lessons/${name}.scn`, "utf8");
}

/** @param {string} selector */
export async function textOf(selector) {
    return (await page.locator(selector).allTextContents()).join(" | ");
}

/**
 * Presses Right until the sentence has the words.
 * @param {string} words
 */
export async function stepTo(words) {
    const isThere = await page.evaluate((words) => {
        const says = () => document.getElementById("sentence")?.textContent?.includes(words);
        while (!says() && document.querySelector("#forward:enabled"))
            dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" }));
        return says();
    }, words);
    assert.ok(isThere, `no step says: ${words}`);
}

/**
 * Looks at every step, from the first to the last.
 * @template T
 * @param {(sight: Sight) => T} look runs in the page
 * @returns {Promise<T[]>}
 */
export function atEveryStep(look) {
    return page.evaluate(`{
        const press = (key) => dispatchEvent(new KeyboardEvent("keydown", { key }));
        const [look, sight] = [${look}, (${makeSight})()];
        press("Home");
        const seen = [look(sight)];
        while (document.querySelector("#forward:enabled")) press("ArrowRight"), seen.push(look(sight));
        seen;
    }`);
}

/**
 * Whether there is such an element, and all of each can be seen.
 * @param {string} selector
 * @returns {Promise<boolean>}
 */
export function isInView(selector) {
    return page.evaluate(`{
        const { all, isInView } = (${makeSight})(), found = all(${JSON.stringify(selector)});
        found.length > 0 && found.every(isInView);
    }`);
}

/** @typedef {ReturnType<typeof makeSight>} Sight */

/** Runs in the page. */
function makeSight() {
    /** @param {string} selector */
    const all = (selector) => [...document.querySelectorAll(selector)];
    /** @param {string} selector */
    const text = (selector) =>
        all(selector)
            .map((element) => element.textContent)
            .join(" | ");
    /**
     * Whether nothing cuts it off or covers its middle.
     * @param {Element} element
     */
    const isInView = (element) => {
        const box = element.getBoundingClientRect();
        const frames = [new DOMRect(0, 0, innerWidth, innerHeight)];
        for (let outer = element.parentElement; outer; outer = outer.parentElement)
            if (getComputedStyle(outer).overflow !== "visible")
                frames.push(outer.getBoundingClientRect());
        const hit = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
        return (
            (element instanceof SVGElement
                ? hit?.closest("svg") === element.closest("svg")
                : element.contains(hit)) &&
            frames.every(
                ({ top, bottom, left, right }) =>
                    box.top > top - 1 &&
                    box.bottom < bottom + 1 &&
                    box.left > left - 1 &&
                    box.right < right + 1,
            )
        );
    };
    return { all, text, isInView };
}

/** @param {string} name */
export async function photograph(name) {
    if (process.env.SCREENSHOTS)
        await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
}
