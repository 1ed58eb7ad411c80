// The right half of the page for one workspace: its files, its tools, and what the buttons do.
import { Bench } from "./bench.js";
import { baseName, button, byId, fill } from "./dom.js";
import { Editor } from "./editor.js";
import { download, openFile } from "./files.js";
import { showPane } from "./layout.js";
import { encodeLink } from "./link.js";
import { openSettings } from "./settings.js";
import { concerns, remember } from "./store.js";
import { drawTabs } from "./tabs.js";
import { toast } from "./toast.js";
import { Toolbox } from "./toolbox.js";
import { mishap, verdict } from "./tools/parts.js";

/** @import { Result } from "./bench.js" */
/** @import { Command } from "./types.js" */
/** @import { Workspace } from "./workspace.js" */

const optionsBox = /** @type {HTMLInputElement} */ (byId("options"));

export class Workbench {
    #workspace;
    #bench;
    #editor;
    #toolbox;
    #listening = new AbortController();

    /** @param {Workspace} workspace */
    constructor(workspace) {
        this.#workspace = workspace;
        this.#bench = new Bench(workspace);
        this.#editor = new Editor(byId("editor"), workspace);
        this.#toolbox = new Toolbox(
            {
                bench: this.#bench,
                goTo: (path, line) => this.edit(path, line),
                runCommand: (argv) => this.#runCommands([{ argv }]),
                showTool: (name) => this.#toolbox.show(name),
            },
            () => this.run(),
        );

        /** @type {(target: EventTarget, type: string, listener: (event: Event) => unknown) => void} */
        const on = (target, type, listener) =>
            target.addEventListener(type, listener, { signal: this.#listening.signal });
        on(workspace, "change", () => this.#draw());
        on(this.#toolbox, "change", () => this.#draw());
        on(this.#bench, "trace", () => this.#draw());
        on(this.#bench, "activity", () => this.#drawActivity());
        on(this.#bench, "remarks", () => {
            this.#editor.mark(this.#bench.remarks);
            this.#draw();
        });
        on(window, "storage", (event) => concerns(event, workspace.place) && workspace.recall());
        on(optionsBox, "input", () => (workspace.options = optionsBox.value));
        on(byId("run"), "click", () => this.run());
        on(byId("run-again"), "click", () => this.run());
        on(byId("check"), "click", () => this.#check());
        on(byId("stop"), "click", () => this.#bench.stop());
        on(byId("reset"), "click", () => this.#reset());
        on(byId("open-settings"), "click", () => openSettings(this.#bench));
        on(byId("share"), "click", () => this.#share());
        byId("check").hidden = !workspace.page.task;
        this.#draw();
        this.#drawActivity();
    }

    close() {
        this.#listening.abort();
        this.#bench.close();
        this.#editor.view.destroy();
    }

    async run() {
        const result = await this.#bench.work(this.#bench.commandLine("run"));
        if (!result) return;
        const stays = this.#toolbox.followsTrace && !mishap(result);
        this.#toolbox.show(stays ? this.#toolbox.current : "Output");
        await this.#toolbox.output.show([result]);
    }

    /** Runs without drawing the eye, or on a phone the screen, away from the lesson. */
    async runQuietly() {
        const result = await this.#bench.work(this.#bench.commandLine("run"));
        if (result) await this.#toolbox.output.show([result]);
    }

    /**
     * @param {string} path
     * @param {number} [line]
     */
    edit(path, line) {
        this.#showFile(path);
        this.#editor.focus(line);
    }

    /** @param {string} path */
    #showFile(path) {
        if (this.#toolbox.current === "Player") this.#toolbox.show("Output");
        showPane("code");
        this.#workspace.activate(path);
    }

    /**
     * Runs some of the page's commands, after those that write the traces that they read.
     * @param {number[]} indexes
     */
    runPrinted(indexes) {
        const { commands } = this.#workspace.page;
        const needed = new Set(indexes.flatMap((index) => [...commands[index].after, index]));
        return this.#runCommands([...needed].map((index) => commands[index]));
    }

    /** @param {Iterable<File>} files */
    async open(files) {
        for (const file of files) {
            if ((await openFile(file, this.#bench)) === "source") this.edit(this.#workspace.active);
            else this.#toolbox.show(this.#toolbox.followsTrace ? this.#toolbox.current : "Player");
        }
    }

    /** @param {(Partial<Command> & {argv: string[]})[]} commands with files, if the page prints them */
    async #runCommands(commands) {
        this.#toolbox.show("Output");
        /** @type {Result[]} */
        const results = [];
        for (const { argv, stdin, files: printed, columns } of commands) {
            if (printed)
                this.#workspace.supply(
                    printed,
                    argv.find((word) => word in printed),
                );
            const files = printed && this.#workspace.wholeFiles();
            const result = await this.#bench.work(argv, { stdin, files });
            if (!result) return;
            results.push({ ...result, columns });
            if (mishap(result)) break;
            if (argv[0] === "lessons")
                for (const [path, bytes] of Object.entries(result.files))
                    this.#workspace.supply({ [path]: new TextDecoder().decode(bytes) }, path);
        }
        if (Object.keys(results[results.length - 1].files).some((name) => name.endsWith(".html")))
            this.#toolbox.show("Player");
        await this.#toolbox.output.show(results);
    }

    /** Only the answer is the student's. What is graded is as the page has it, whatever was done to it. */
    async #check() {
        const { id, files: originals, task } = this.#workspace.page;
        if (!task) return;
        const files = {
            ...originals,
            [task.answer]: this.#workspace.text(task.answer),
            "original.scn": originals[task.key],
        };
        this.#toolbox.show("Output");
        let result = await this.#bench.work(["test", task.key], { files });
        if (result?.status === 0 && task.key === task.answer) {
            const graded = await this.#bench.work(
                ["test", "--against", "original.scn", task.answer],
                { files },
            );
            if (graded?.status !== 0) result = graded;
        }
        if (!result) return;
        if (result.status === 0) remember(["done", id], "yes");
        const judged =
            result.status === 0
                ? verdict("good", "Solved: every check passes")
                : verdict("bad", "Not yet");
        await this.#toolbox.output.show([result], mishap(result) ?? judged);
    }

    #reset() {
        const path = this.#workspace.active;
        const text = this.#workspace.text(path);
        const { options } = this.#workspace;
        const what = this.#workspace.isOwn(path) ? "was removed" : "is as it was";
        this.#workspace.reset(path);
        const undo = button("Undo", () => {
            this.#workspace.edit(path, text);
            this.#workspace.activate(path);
            this.#workspace.options = options;
            undo.parentElement?.remove();
        });
        toast(`${baseName(path)} ${what}.`, undo);
    }

    async #share() {
        const link = await encodeLink(this.#workspace.snapshot());
        const box = /** @type {HTMLInputElement} */ (byId("link"));
        box.value = new URL(`#/${this.#workspace.page.id}?link=${link}`, location.href).href;
        /** @type {HTMLDialogElement} */ (byId("sharing")).showModal();
        box.select();
    }

    #draw() {
        const workspace = this.#workspace;
        const { paths, active } = workspace;
        const { trace, version, judged } = this.#bench;
        const tabs = paths.map((name) => ({
            name,
            label: paths.some((other) => other !== name && baseName(other) === baseName(name))
                ? name.split("/").slice(-2).join("/")
                : baseName(name),
            className: workspace.isEdited(name) ? "edited" : "",
        }));
        drawTabs(byId("file-tabs"), tabs, active, (path) => this.#showFile(path));
        byId("reset").hidden = !workspace.isEdited(active);
        byId("reset").textContent = workspace.isOwn(active) ? "Remove" : "Reset";
        if (optionsBox.value !== workspace.options) optionsBox.value = workspace.options;

        const { current, followsTrace } = this.#toolbox;
        const shown = followsTrace ? trace?.madeFrom : current === "Output" && judged;
        byId("stale").hidden = !shown || shown === version;
        byId("editor").classList.toggle("stale", judged !== version);
        fill(
            byId("downloads"),
            ...tabs.map(({ name, label }) =>
                button(label, () => download(name, workspace.text(name)), "icon-file"),
            ),
            trace && button(trace.name, () => download(trace.name, trace.bytes), "icon-trace"),
        );
    }

    #drawActivity() {
        byId("activity").hidden = !this.#bench.isBusy;
        byId("progress").textContent = this.#bench.progress;
    }
}
