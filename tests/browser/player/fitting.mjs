// Every sentence is whole and every label legible, on a phone too, and inside another page.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { LAPTOP, PHONE, atEveryStep, folder, isInView, lesson, open } from "./driver.mjs";
import { page, photograph, stepTo } from "./driver.mjs";

const LEAST_PIXELS = 11;

/** Runs in the page. */
function smallestType() {
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    let least = Infinity;
    while (texts.nextNode()) {
        const element = texts.currentNode.parentElement;
        if (!texts.currentNode.textContent?.trim() || !element?.getClientRects().length) continue;
        const scale = element instanceof SVGGraphicsElement ? element.getScreenCTM()?.a : 1;
        least = Math.min(least, parseFloat(getComputedStyle(element).fontSize) * (scale ?? 0));
    }
    return least;
}

const SCENARIOS = {
    "a lesson": lesson("first-key"),
    "many PEs that deadlock": `pes 8\nprotocol hardened\nexchange on-demand\nheap x
        pe 0 { get v = x@7; wait x == 1 }`,
};

for (const [name, scenario] of Object.entries(SCENARIOS))
    test(`${name}: each step shows its sentence, line and event, in legible type`, async () => {
        await open(scenario);
        for (const size of [LAPTOP, PHONE]) {
            await page.setViewportSize(size);
            const hidden = await atEveryStep(({ all, text, isInView }) => {
                const label = all(".live text.lit:not(.future)").filter((at) =>
                    /^(op|store)/.test(at.getAttribute("data-row") ?? ""),
                );
                const wanted = [
                    ...all("#sentence, .line.current, nav > *, .pe.acting .badge"),
                    ...label.slice(-1),
                ];
                return wanted
                    .filter((element) => !isInView(element))
                    .map((element) => `${element.textContent} at ${text("#position")}`);
            });
            assert.deepEqual(hidden.flat(), []);
            await page.keyboard.press("Home");
            await stepTo("unpacks the key");
            assert.ok((await page.evaluate(smallestType)) >= LEAST_PIXELS);
            assert.equal(
                await page.evaluate(() => document.documentElement.scrollWidth),
                size.width,
            );
            await photograph(`${name.replaceAll(" ", "-")}-${size.width}`);
        }
    });

test("on a phone, every panel can be reached and enlarged", async () => {
    await open(lesson("first-key"));
    await page.setViewportSize(PHONE);
    await stepTo("unpacks the key");
    const sights = [
        ["timeline", ".live text.lit"],
        ["source", ".line.current"],
        ["pes", ".entry.changed"],
        ["states", "#states .now", "States"],
        ["overview", "#overview-map", "Overview"],
    ];
    for (const [panel, sight, tab] of sights) {
        if (tab) await page.getByRole("button", { name: tab }).click();
        for (const label of ["Enlarge", "Shrink"]) {
            await page.locator(`#${panel}-panel`).getByText(label).click();
            assert.ok(
                (await isInView(sight)) && (await isInView("#sentence")),
                `${label} ${panel}`,
            );
            assert.ok((await page.evaluate(smallestType)) >= LEAST_PIXELS);
        }
    }
    await page.click("#find-button");
    assert.ok(await isInView("#search, #follow, #go-to-button"));
});

test("it works in a narrow sandbox, which has no forms, storage or history", async () => {
    await open(lesson("first-key"));
    const player = readFileSync(join(folder, "run.html"), "utf8");
    await page.goto("about:blank");
    await page.setContent('<iframe sandbox="allow-scripts" width="500" height="600"></iframe>');
    await page
        .locator("iframe")
        .evaluate((frame, html) => frame.setAttribute("srcdoc", html), player);
    const frame = page.frameLocator("iframe");
    await frame.getByText("step 1 of").click();
    await frame.locator("#forward").click();
    await page.keyboard.press("g");
    await page.keyboard.type("4us\n");
    assert.equal(await frame.locator("#time").textContent(), "4.000 us");
    await frame.getByText("Show bytes").click();
    await frame.getByRole("button", { name: "Close" }).click();
    assert.ok(await frame.locator("#bytes").isHidden());
    await photograph("sandbox");
});
