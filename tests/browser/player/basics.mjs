// Stepping through a lesson, as a teacher would.
import assert from "node:assert/strict";
import { test } from "node:test";
import { lesson, open, page, photograph, stepTo, textOf } from "./driver.mjs";

test("every panel follows the step", async () => {
    await open(lesson("first-key"));
    await stepTo("PE 1 stores 101");
    assert.equal(await textOf('[data-pe="1"] .cell.changed'), "0101");

    await stepTo("It sends an RKEY_REQ");
    assert.match(await textOf(".line.current"), /get cold = data\[0\]@1.*PE 0/);
    assert.match(await textOf('[data-pe="0"] .entry'), /PE 1 heap.*all zero/);
    assert.match(await textOf("#machines"), /requester: waiting/);
    assert.match(await textOf("#states .now"), /waiting/);
    assert.match(await textOf(".live .lit"), /RKEY_REQ/i);
    assert.match(await textOf("#note"), /must ask first/);

    await stepTo("unpacks the key");
    assert.match(await textOf('[data-pe="0"] .entry.changed'), /0xff000000, key of 25 B/);
    assert.equal(await textOf("#time"), "4.000 us");
    await page.click("#back");
    assert.match(await textOf('[data-pe="0"] .entry'), /all zero/);
    await page.keyboard.press("End");
    assert.equal(await textOf(".entry"), "");
});

test("a click on a key message shows its bytes", async () => {
    await open(lesson("on-demand"));
    await page
        .locator("#timeline .ghost text", { hasText: /RKEY_RESP/i })
        .first()
        .click();
    assert.equal(await textOf("#bytes-title"), "RKEY_RESP from PE 1 to PE 0, 68 bytes");
    assert.equal((await textOf("#bytes .strip")).trim().split(" ").length, 68);
    assert.match(await textOf("#bytes tr.field"), /va_base.*00 00 00 00 ff 00 00 000xff000000/);
    await photograph("bytes");
    await page.keyboard.press("Escape");
    assert.ok(await page.isHidden("#bytes"));
});

test("a link, the scrubber and the play button choose the step", async () => {
    await open(lesson("first-key"));
    const address = page.url().split("#")[0];
    await page.goto("about:blank");
    await page.goto(`${address}#step=7`);
    assert.match(await textOf("#position"), /^step 7 of/);
    await page.locator("#scrubber").fill("12");
    await page.waitForURL(`${address}#step=12`);
    await page.click('.line[data-line="17"]');
    assert.match(await textOf("#sentence"), /calls get/);

    await page.selectOption("#speed", "25");
    await page.click("#play");
    await page.waitForSelector("#forward:disabled");
    assert.match(await textOf("#sentence"), /The run is over/);
    await page.goto(`${address}#step=0`);
    await page.waitForSelector("#back:disabled");
});

test("the page fits a projector and a laptop", async () => {
    await open(lesson("two-threads"));
    await stepTo("unpacks the key");
    for (const [width, height] of [
        [1920, 1080],
        [1024, 768],
        [1366, 768],
    ]) {
        await page.setViewportSize({ width, height });
        for (const selector of ["#timeline", "#source", "#pes", "#states", "#sentence", "#speed"]) {
            const box = await page.locator(selector).boundingBox();
            assert.ok(
                box &&
                    box.height > 10 &&
                    box.x + box.width <= width &&
                    box.y + box.height <= height,
                selector,
            );
        }
        await photograph(`player-${width}x${height}`);
    }
});

test("hostile text stays text", async () => {
    const text = String.raw`</script><img src=x onerror=alert(1)> <!-- \"q\" \\ &amp; @@style@@ 鍵 \x01`;
    const shown = String.raw`</script><img src=x onerror=alert(1)> <!-- "q" \ &amp; @@style@@ 鍵 \x01`;
    await open(`title "${text}"\npe 0 {\n note "${text}"\n print "${text}"\n}\n`);
    assert.equal(await textOf("#title"), shown);
    assert.equal(await page.title(), shown);
    await page.keyboard.press("n");
    assert.equal(await textOf("#sentence"), shown);
    await stepTo(`prints: ${shown}`);
    assert.ok((await textOf("#source")).includes(text));
    assert.ok((await textOf("#timeline")).includes("</script><img"));
    assert.equal(await page.locator("img, parsererror").count(), 0);
});

test("a long run keeps only a small part of itself in the page", async () => {
    const round = "put x@((me + 1) % npes) = i; quiet; get v = x@((me + 1) % npes)";
    const ring = `pes 64\nheap x\nall { for i in 1..40 { ${round} } }`;
    await open(`${ring}\nexpect sql "SELECT count(*) FROM messages" > 10000`);
    const last = Number(await page.getAttribute("#scrubber", "max"));
    for (const step of [last >> 1, last - 1, 5]) {
        await page.locator("#scrubber").fill(String(step));
        assert.ok((await page.locator("*").count()) < 6000);
    }
    await page.keyboard.press("End");
    assert.deepEqual(await page.locator(".cell").allTextContents(), Array(8).fill("40"));
});

test("a later part of a run knows what came before it", async () => {
    await open(lesson("first-key"), "--from", "7us");
    assert.match(await textOf('[data-pe="0"] .entry'), /key of 25 B/);
    assert.match(await textOf('[data-pe="1"] .cell'), /^101 /);
    await open(lesson("first-key"), "--from", "1s");
    assert.match(await textOf("#sentence"), /Nothing happens/);
});
