// Finds and starts the system's browser.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

/**
 * @param {string} variable of the environment, which may name it
 * @param {string[]} names
 */
export function findBrowser(variable, names) {
    const places = (process.env.PATH ?? "").split(delimiter);
    const candidates = names.flatMap((name) => places.map((place) => join(place, name)));
    const found = process.env[variable] ?? candidates.find(existsSync);
    assert.ok(found, `there is no ${names[0]} on the PATH; install it, or set ${variable}`);
    return found;
}

/** @param {string[]} preferred other builds, to be taken if they are there */
export function launchChromium(...preferred) {
    return chromium.launch({
        executablePath: findBrowser("CHROMIUM", [
            ...preferred,
            "chromium",
            "chromium-browser",
            "google-chrome",
        ]),
        args: [
            "--disable-gpu",
            "--disable-quic",
            "--disable-background-networking",
            "--font-render-hinting=none",
        ],
    });
}
