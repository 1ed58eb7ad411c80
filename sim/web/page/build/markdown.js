// A Markdown page as HTML, with a button on each example and command that the playground can run.
import { highlightCode } from "@lezer/highlight";
import { Marked, Renderer } from "marked";
import { basename } from "node:path";
import { join } from "shlex";
import { highlighter, languageOf } from "../languages.js";

/** @import { Tokens } from "marked" */
/** @import { Examples } from "./examples.js" */

/** @param {string} text */
export function escape(text) {
    return text.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

/**
 * @param {string} text
 * @param {string} path whose ending gives the language
 */
export function highlight(text, path) {
    let html = "";
    highlightCode(
        text,
        languageOf(path).parser.parse(text),
        highlighter,
        (code, classes) =>
            (html += classes ? `<span class="${classes}">${escape(code)}</span>` : escape(code)),
        () => (html += "\n"),
    );
    return html;
}

/**
 * @param {Tokens.Code} block
 * @param {Examples} examples
 */
async function renderBlock({ text, lang = "" }, examples) {
    if (lang.startsWith("console")) return renderConsole(text, examples);
    const [, how, path] = /\b(file|save)=(\S+)/.exec(lang) ?? [];
    if (path) examples.show(path, `${text}\n`, how === "save");
    if (!(path in examples.files))
        return `<pre tabindex="0">${/^c\b/.test(lang) ? highlight(text, ".c") : escape(text)}</pre>`;
    const isFirst = path === Object.keys(examples.files)[0];
    return `<figure class="listing${isFirst ? " first" : ""}">
        <figcaption><span>${escape(basename(path))}</span>
        <button data-edit="${escape(path)}">Edit and run</button></figcaption>
        <pre tabindex="0">${highlight(text, path)}</pre></figure>`;
}

/**
 * @param {string} text
 * @param {Examples} examples
 */
async function renderConsole(text, examples) {
    let html = "";
    for (const [, line, output] of text.matchAll(/^\$ ((?:.*\\\n)*.*)\n?((?:(?!\$ ).*\n?)*)/gm)) {
        const indexes = await examples.type(line);
        if (line.includes("| cut "))
            for (const index of indexes)
                examples.commands[index].columns = output.split("\n")[0].split(",");
        const label = indexes.map((index) => join(examples.commands[index].argv)).join(", ");
        const button = `<button data-run="${indexes}" aria-label="Run: ${escape(label)}">Run</button>`;
        const words = escape(line.replace(/\\\n */g, "")).replace(/\S+/g, "<span>$&</span>");
        html += `<div class="command"><code>${words}</code>${indexes.length ? button : ""}</div>`;
        if (output.trim()) html += `<pre tabindex="0">${escape(output.trimEnd())}</pre>`;
    }
    return `<div class="console">${html}</div>`;
}

/**
 * @param {string} markdown
 * @param {Examples} examples
 * @param {{link: (href: string, text: string) => string | undefined, image: (href: string) => string}} places
 */
export async function render(markdown, examples, places) {
    /** @type {Map<object, string>} */
    const blocks = new Map();
    const marked = new Marked({
        renderer: {
            code: (token) => blocks.get(token) ?? "",
            heading({ tokens, depth, text }) {
                const slug = text
                    .toLowerCase()
                    .replace(/[^\w -]/g, "")
                    .replaceAll(" ", "-");
                return `<h${depth} data-anchor="${slug}">${this.parser.parseInline(tokens)}</h${depth}>`;
            },
            link({ href, text, tokens }) {
                const target = places.link(href, text);
                const label = this.parser.parseInline(tokens);
                return target ? `<a href="${escape(target)}">${label}</a>` : label;
            },
            image({ href, text }) {
                const source = escape(places.image(href));
                const image = `<img class="picture" loading="lazy" src="${source}" alt="${escape(text)}">`;
                return `<a href="${source}" target="_blank" title="Open at full size">${image}</a>`;
            },
            table(token) {
                return `<div class="scroller" tabindex="0">${Renderer.prototype.table.call(this, token)}</div>`;
            },
        },
    });
    const tokens = marked.lexer(markdown);
    /** @type {Tokens.Code[]} */
    const codes = [];
    marked.walkTokens(
        tokens,
        (token) => void (token.type === "code" && codes.push(/** @type {Tokens.Code} */ (token))),
    );
    for (const code of codes) blocks.set(code, await renderBlock(code, examples));
    return marked.parser(tokens);
}
