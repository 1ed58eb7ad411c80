// The site's pages: the course, its exercises, and the manual pages and sources that those link to.
import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { marked } from "marked";
import { plainPage } from "../types.js";
import { Examples } from "./examples.js";
import { escape, highlight, render } from "./markdown.js";

/** @import { Chapter } from "../types.js" */
/** @import { Pgasim } from "./examples.js" */

const COURSE = "docs/course/README.md";
const SANDBOX = "sim/web/page/sandbox.md";
const REFERENCE = ["playground", "language", "programs", "commands", "glossary", "course/teachers"];
const EXERCISE_HELP =
    "> **Check** tells you when you are done. If you are stuck, **Run** the program and read its narration.";
const ASSIGNMENT_HELP =
    "> **Check** tries every case. **Run** and **Explore** try the first, or another if you type `--variant 2` under the editor.";
/** The links at the foot of a lesson. The page has buttons for them. */
const FOOTER = /^(\[Previous[^\n]*)?\[Contents\]\(README\.md\).*$/m;

/** @param {string} path */
const read = (path) => fs.readFileSync(path, "utf8");
/** @param {string} path */
const idOf = (path) => (path === SANDBOX ? "sandbox" : path.replace(/^docs\/(.*)\.md$/, "$1"));
/** @param {string} path */
const isExercise = (path) => /^scenarios\/exercises\/.*\.scn$/.test(path);

/** @param {string} path */
function titleOf(path) {
    if (isExercise(path))
        return read(path)
            .split("\n")[0]
            .replace(/^# Exercise (\d+):/, "$1.");
    return path.endsWith(".md")
        ? (/^# (.*)/m.exec(read(path))?.[1] ?? path).replaceAll("`", "")
        : path;
}

/**
 * The tables of the course's front page: each row's first link, under the table's heading.
 * @returns {{title: string, paths: string[]}[]}
 */
function readContents() {
    const chapters = [];
    let title = "";
    for (const token of marked.lexer(read(COURSE))) {
        if (token.type === "heading") title = token.text;
        if (token.type !== "table") continue;
        const links = [...token.raw.matchAll(/^.*?\]\(([^)#]+)/gm)];
        const paths = links.map(([, href]) => join(dirname(COURSE), href)).filter(fs.existsSync);
        if (paths.length > 0) chapters.push({ title, paths });
    }
    return chapters;
}

/** @param {string} path */
function markdownOf(path) {
    const text = read(path);
    if (!isExercise(path))
        return taskOf(path)
            ? text.replace(/^(?=## )/m, `${ASSIGNMENT_HELP}\n\n`).replace(FOOTER, "")
            : text.replace(FOOTER, "");
    const task = /^#.*\n((?:#.*\n)*)/.exec(text)?.[1].replace(/^# ?/gm, "");
    return [
        `# Exercise ${titleOf(path)}`,
        task,
        `\`\`\`text file=${path}\n${text}\`\`\``,
        EXERCISE_HELP,
    ].join("\n\n");
}

/**
 * A source to read, with an anchor on each function that it defines.
 * @param {string} path
 */
function sourceHtml(path) {
    const lines = read(path).split("\n");
    const marked = highlight(read(path), path)
        .split("\n")
        .map((html, i) => {
            const name = /^(?:[a-z].*?[ *])?(\w+)\([^;]*$/.exec(lines[i])?.[1];
            return name ? `<span data-anchor="${name}">${html}</span>` : html;
        });
    return `<h1>${escape(path)}</h1><pre class="source">${marked.join("\n")}</pre>`;
}

/**
 * Writes content/ID.json for each page, and copies the pictures.
 * @param {string} site
 * @param {Pgasim} pgasim
 * @returns {Promise<Chapter[]>} the table of contents
 */
export async function writeContent(site, pgasim) {
    const contents = readContents();
    const reference = [COURSE, ...REFERENCE.map((id) => `docs/${id}.md`)];
    const paths = new Set([...contents.flatMap((chapter) => chapter.paths), ...reference, SANDBOX]);

    /** @param {string} page */
    const placesFrom = (page) => ({
        /** @type {(href: string, text: string) => string | undefined} */
        link(href, text) {
            if (/^https?:/.test(href)) return href;
            const [file, anchor = /^`(\w+)\(\)`$/.exec(text)?.[1]] = href.split("#");
            const path = file ? join(dirname(page), file) : page;
            const isSource = /\.(c|h|scn)$/.test(path) && !path.startsWith("scenarios/solutions/");
            if (!/^docs\/.*\.md$/.test(path) && !(isSource && page.startsWith("docs/course/")))
                return undefined;
            if (!fs.existsSync(path)) return undefined;
            paths.add(path);
            return `#/${idOf(path)}${anchor ? `?at=${anchor}` : ""}`;
        },
        /** @param {string} href */
        image(href) {
            const path = join(dirname(page), href);
            fs.cpSync(path, join(site, "content", path));
            return `content/${path}`;
        },
    });

    for (const path of paths) {
        let page = plainPage(idOf(path), titleOf(path), "");
        if (path.endsWith(".md") || isExercise(path)) {
            const examples = new Examples(pgasim);
            const task = taskOf(path);
            for (const file of Object.values(task ?? {})) examples.show(file, read(file), false);
            const markdown = markdownOf(path);
            const html = await render(markdown, examples, placesFrom(path));
            page = { ...page, ...examples, html, task };
        } else {
            page.html = sourceHtml(path);
        }
        const output = join(site, "content", `${page.id}.json`);
        fs.mkdirSync(dirname(output), { recursive: true });
        fs.writeFileSync(output, JSON.stringify(page));
    }

    return [...contents, { title: "Reference", paths: reference }].map(({ title, paths }) => ({
        title,
        pages: paths.map((path) => ({ id: idOf(path), title: titleOf(path) })),
    }));
}

/** @param {string} page */
function taskOf(page) {
    if (isExercise(page)) return { answer: page, key: page };
    const name = basename(page, ".md");
    const folder = `scenarios/assignments/${name}`;
    return fs.existsSync(folder)
        ? { answer: `${folder}/${name}.c`, key: `${folder}/check.scn` }
        : undefined;
}
