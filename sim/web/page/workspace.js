// The files of one page, with what the student has changed. Only the changes are stored.
import { baseName } from "./dom.js";
import { isC } from "./languages.js";
import { recall, recallAll, remember } from "./store.js";

/** @import { Files, Page } from "./types.js" */
/** @typedef {{files: Files, options: Record<string, string>, active: string}} Snapshot */

/** Sends "change" when a text or its options change, or another file becomes the active one. */
export class Workspace extends EventTarget {
    /** @type {Map<string, string>} */
    #originals = new Map();
    /** @type {Map<string, string>} */
    #edits = new Map();
    /** @type {Map<string, string>} */
    #originalOptions;
    /** @type {Map<string, string>} */
    #options = new Map();
    active = "";

    /**
     * @param {Page} page
     * @param {string} place where its changes are stored: its address, so a link has a place of its own
     * @param {Snapshot} [link]
     */
    constructor(page, place, link) {
        super();
        this.page = page;
        this.place = place;
        this.#setOriginals(page.files);
        for (const [path, text] of Object.entries(link?.files ?? {}))
            this.#originals.set(path, text);
        this.#originalOptions = new Map(Object.entries({ ...page.options, ...link?.options }));
        this.active = recall("active", place) ?? link?.active ?? "";
        this.recall();
    }

    /** Takes up what is stored, by this tab or another. */
    recall() {
        this.#edits = new Map(recallAll("file", this.place).map(([[path], text]) => [path, text]));
        this.#options = new Map(
            recallAll("options", this.place).map(([[path], text]) => [path, text]),
        );
        this.#changed();
    }

    get paths() {
        return [...new Set([...this.#originals.keys(), ...this.#edits.keys()])];
    }

    /** @param {string} name a file's path, or just what its tab says */
    find(name) {
        return this.paths.includes(name)
            ? name
            : this.paths.find((path) => path.endsWith(`/${name}`));
    }

    /** @param {string} path */
    text(path) {
        return this.#edits.get(path) ?? this.#originals.get(path) ?? "";
    }

    /** @param {string} path */
    isOwn(path) {
        return !this.#originals.has(path);
    }

    /** @param {string} path */
    isEdited(path) {
        return this.#edits.has(path) || this.#options.has(path);
    }

    /** @returns {Files} */
    files() {
        return Object.fromEntries(this.paths.map((path) => [path, this.text(path)]));
    }

    /** The files with the ends that the page leaves out, as the page's own commands expect them. */
    wholeFiles() {
        const files = this.files();
        for (const [path, tail] of Object.entries(this.page.tails)) files[path] += tail;
        return files;
    }

    /** What Run runs: the active file, or else the program that it is a part of. */
    get target() {
        const programs = this.paths.filter((path) => !/\.(h|machine|txt)$/i.test(path));
        /** @param {string} path */
        const userOf = (path) =>
            programs.find(
                (other) => other !== path && this.text(other).includes(`"${baseName(path)}"`),
            );
        const isPart = (/** @type {string} */ path) => isC(path) || !programs.includes(path);
        const user = (isPart(this.active) && userOf(this.active)) || this.active;
        return (isC(user) && userOf(user)) || user;
    }

    get options() {
        return this.#options.get(this.target) ?? this.#originalOptions.get(this.target) ?? "";
    }

    set options(text) {
        this.#keep(
            "options",
            this.#options,
            this.target,
            text === (this.#originalOptions.get(this.target) ?? "") ? undefined : text,
        );
    }

    /**
     * @param {string} path
     * @param {string} text
     */
    edit(path, text) {
        this.#keep(
            "file",
            this.#edits,
            path,
            text === this.#originals.get(path) ? undefined : text,
        );
    }

    /**
     * Puts back the original, or removes a file that has none.
     * @param {string} path
     */
    reset(path) {
        this.#keep("options", this.#options, path, undefined);
        this.#keep("file", this.#edits, path, undefined);
    }

    /**
     * Adds a file, or puts it in the place of the one with that name.
     * @param {string} name
     * @param {string} text
     * @returns {string | undefined} where the student's earlier text of that file now is
     */
    add(name, text) {
        const path = this.find(name) ?? name;
        let backup;
        if (this.#edits.has(path) && this.text(path) !== text) {
            backup = path;
            for (let n = 1; this.paths.includes(backup); n++)
                backup = path.replace(/(\.[^./]*)?$/, `-old${n}$1`);
            this.edit(backup, this.text(path));
        }
        this.edit(path, text);
        this.activate(path);
        return backup;
    }

    /**
     * Adds the files that one of the page's commands uses. The student's changes to them stay.
     * @param {Files} files
     * @param {string} [active]
     */
    supply(files, active = this.active) {
        this.#setOriginals(files);
        this.active = active;
        this.#changed();
    }

    /** @param {string} path */
    activate(path) {
        this.active = path;
        remember(["active", this.place], path);
        this.#changed();
    }

    /** @returns {Snapshot} what a link must carry: the program that Run runs, and all that was changed */
    snapshot() {
        const paths = this.paths.filter(
            (path) =>
                path === this.active ||
                path === this.target ||
                this.#edits.has(path) ||
                !(path in this.page.files),
        );
        return {
            files: Object.fromEntries(paths.map((path) => [path, this.text(path)])),
            options: Object.fromEntries([...this.#originalOptions, ...this.#options]),
            active: this.active,
        };
    }

    /** @param {Files} files */
    #setOriginals(files) {
        for (const [path, text] of Object.entries(files)) {
            const tail = this.page.tails[path] ?? "";
            this.#originals.set(path, text.slice(0, text.length - tail.length));
        }
    }

    /**
     * @param {string} kind
     * @param {Map<string, string>} changes
     * @param {string} path
     * @param {string | undefined} value
     */
    #keep(kind, changes, path, value) {
        if (value === undefined) changes.delete(path);
        else changes.set(path, value);
        remember([kind, this.place, path], value);
        this.#changed();
    }

    #changed() {
        if (!this.paths.includes(this.active)) this.active = this.paths[0] ?? "";
        this.dispatchEvent(new Event("change"));
    }
}
