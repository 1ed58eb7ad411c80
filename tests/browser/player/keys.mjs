// Keys go to what has the focus, if they mean something to it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { lesson, open, page, textOf } from "./driver.mjs";

test("the keyboard", async (t) => {
    await open(lesson("first-key"));

    await t.test("Space works a focused button, and otherwise plays", async () => {
        await page.focus("#forward");
        await page.keyboard.press("Space");
        assert.equal(await textOf("#position, #play"), "Play | step 2 of 32");
        await page.keyboard.press("Escape");
        await page.keyboard.press("Space");
        assert.equal(await textOf("#play"), "Pause");
    });

    await t.test("Help pauses", async () => {
        await page.click("#help-button");
        assert.ok(await page.isVisible("#help"));
        assert.equal(await textOf("#play"), "Play");
        await page.keyboard.press("Escape");
    });

    await t.test("a focused panel scrolls, and Right still steps", async () => {
        await page.keyboard.press("Home");
        for (const [id, key] of [
            ["timeline", "PageDown"],
            ["source", "ArrowDown"],
        ]) {
            await page.focus(`#${id}-panel .zoom`);
            await page.keyboard.press("Tab");
            const top = await page.locator(`#${id}`).evaluate((panel) => panel.scrollTop);
            await page.keyboard.press(key);
            await page.waitForFunction(
                ({ id, top }) => (document.getElementById(id)?.scrollTop ?? 0) > top,
                { id, top },
            );
            assert.equal(await textOf("#position"), "step 1 of 32");
        }
        await page.keyboard.press("ArrowRight");
        assert.equal(await textOf("#position"), "step 2 of 32");
    });
});
