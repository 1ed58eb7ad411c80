// The pages that the build made of the course.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { filesIn, site } from "./engines.mjs";

/** @type {import("../../sim/web/page/types.js").Page[]} */
const pages = Object.entries(filesIn(join(site, "content")))
    .filter(([name]) => name.endsWith(".json"))
    .map(([, bytes]) => JSON.parse(Buffer.from(bytes).toString()));
const course = pages.filter(({ id }) => id.startsWith("course/"));

test("every page of the course is there, and every link and picture leads somewhere", () => {
    const written = readdirSync("docs/course").filter((name) => name.endsWith(".md"));
    assert.deepEqual(
        course.map(({ id }) => `${id}.md`).sort(),
        written.map((name) => `course/${name}`).sort(),
    );
    for (const { id, html } of pages)
        for (const [, target, anchor] of html.matchAll(/ href="#\/([^"?]+)(?:\?at=([^"]+))?"/g)) {
            const page = pages.find((other) => other.id === target);
            assert.ok(
                page && (!anchor || page.html.includes(`data-anchor="${anchor}"`)),
                `${id}: ${target} ${anchor}`,
            );
        }
    for (const { html } of pages)
        for (const [, source] of html.matchAll(/<img [^>]*src="([^"]+)"/g))
            assert.ok(existsSync(join(site, source)), source);
});

test("every command of a lesson has a button, and the files that it names", () => {
    for (const { id, html, commands } of course.filter(({ title }) => /^\w+\. /.test(title))) {
        const printed = readFileSync(`docs/${id}.md`, "utf8").match(/^\$ .*pgasim (?!lessons)/gm);
        assert.equal(html.match(/data-run=/g)?.length, printed?.length, id);
        for (const { argv, files, after } of commands) {
            for (const word of argv.filter((word) => /\.(scn|c)$/.test(word)))
                assert.ok(word in files, `${id}: ${word}`);
            if (argv[1].endsWith(".db")) assert.ok(after.length > 0, `${id}: ${argv[1]}`);
        }
    }
});

test("no page brings a solution along", () => {
    for (const page of pages)
        assert.doesNotMatch(
            JSON.stringify([page.files, page.commands]),
            /"scenarios\/solutions/,
            page.id,
        );
});

test("what the page bundles has its licence notice", () => {
    const notices = pages.find(({ id }) => id === "licences")?.html ?? "";
    for (const name of [
        "codemirror-view",
        "lezer-highlight",
        "primer-octicons",
        "fontsource-variable-inter",
        "shlex",
    ])
        assert.match(notices, new RegExp(`<summary>${name}</summary><pre>[^<]{400}`));
});
