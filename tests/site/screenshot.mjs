// screenshot.mjs OUT.png: the playground's front page, for the README.
import { arrive, browser } from "./visitor.mjs";

try {
    const student = await arrive({
        viewport: { width: 1400, height: 790 },
        deviceScaleFactor: 1.5,
    });
    await student.page.goto(student.url);
    await student.tool
        .locator("img")
        .evaluate((image) => /** @type {HTMLImageElement} */ (image).decode());
    await student.page.screenshot({ path: process.argv[2] });
} finally {
    await browser.close();
}
