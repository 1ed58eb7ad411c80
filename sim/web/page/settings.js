// A form for the settings, made from `pgasim help settings`. It only edits the line of options.
import { join, split } from "shlex";
import { byId, fill, h, input, select } from "./dom.js";

/** @import { Bench } from "./bench.js" */

/** A name, its values or its default on one or more lines, and its meaning. */
const SETTING = /^ {2}([\w-]+)\S* +(.*(?:\n {22}\S.*)*)\n {24}(.*)/gm;

/**
 * @param {string} options
 * @returns {{settings: Map<string, string>, others: string[]}}
 */
function parse(options) {
    const words = split(
        options
            .replace(/(^|\s)--(pes|seed)[ =]/g, "$1--set $2=")
            .replace(/(^|\s)--set=/g, "$1--set "),
    );
    const settings = new Map();
    const others = [];
    for (let i = 0; i < words.length; i++) {
        const [, name, value] = (words[i] === "--set" && /^([^=]+)=(.*)/.exec(words[i + 1])) || [];
        if (name) settings.set(name, value);
        if (name) i++;
        else others.push(words[i]);
    }
    return { settings, others };
}

/** @param {Bench} bench */
export async function openSettings(bench) {
    const { workspace } = bench;
    const { settings, others } = parse(workspace.options);

    /** @param {RegExpExecArray} row */
    function row([, name, values, meaning]) {
        const choices = values.split(/\s*\|\s*/);
        const control =
            choices.length > 1
                ? select({
                      "": "(not set)",
                      ...Object.fromEntries(choices.map((choice) => [choice, choice])),
                  })
                : input({ placeholder: values });
        control.value = settings.get(name) ?? "";
        control.oninput = () => {
            settings.set(name, control.value.trim());
            const words = [...settings].flatMap(([key, value]) =>
                !value ? [] : key === "pes" ? ["--pes", value] : ["--set", `${key}=${value}`],
            );
            workspace.options = join([...words, ...others]);
        };
        return h("label", {}, h("span", {}, h("code", {}, name), h("small", {}, meaning)), control);
    }

    const { stdout, stderr } = await bench.ask(["help", "settings"]);
    const rows = [...stdout.matchAll(SETTING)].filter(([, name]) => name !== "title").map(row);
    const filter = input({
        type: "search",
        placeholder: "Find a setting",
        ariaLabel: "Find a setting",
        autofocus: true,
    });
    filter.oninput = () =>
        rows.forEach(
            (each) =>
                (each.hidden = !each.textContent
                    .toLowerCase()
                    .includes(filter.value.toLowerCase())),
        );
    fill(byId("settings-list"), filter, stderr, ...rows);
    /** @type {HTMLDialogElement} */ (byId("settings")).showModal();
}
