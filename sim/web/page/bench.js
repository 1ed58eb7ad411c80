// Runs commands on a workspace, and holds what they leave behind. Every tool works through it.
import { split } from "shlex";
import { diagnostics, Engine } from "../engine/engine.js";

/** @import { Remark } from "./editor.js" */
/** @import { Files } from "./types.js" */
/** @import { Workspace } from "./workspace.js" */
/** @typedef {Awaited<ReturnType<Engine["run"]>> & {argv: string[], text: string, columns?: string[]}} Result `text` is both streams, in order */
/** @typedef {{name: string, bytes: Uint8Array, madeFrom?: string}} Trace */

const MAX_REMARKS = 200;

const startEngine = () => new Engine(new URL("engine/worker.js", location.href));
const mainEngine = startEngine();
/** @type {Engine | undefined} for looking at a trace while the main one is at work */
let spareEngine;

/** Sends "activity" as commands start, get on and end; "remarks" after a job; and "trace" for a new one. */
export class Bench extends EventTarget {
    /** @type {Trace | undefined} the one that the tools show */
    trace;
    /** @type {Remark[]} */
    remarks = [];
    /** The version that the last job was about. */
    judged = "";
    progress = "";
    /** @type {Map<string, Uint8Array>} what commands have written, for later ones to read */
    #written = new Map();
    /** @type {Set<AbortController>} */
    #running = new Set();
    /** @type {AbortController | undefined} */
    #job;

    /** @param {Workspace} workspace */
    constructor(workspace) {
        super();
        this.workspace = workspace;
    }

    get isBusy() {
        return this.#running.size > 0;
    }

    /** Stands for the program as it is now, to tell later whether a result is still about it. */
    get version() {
        const { workspace } = this;
        return JSON.stringify([workspace.target, workspace.options, workspace.files()]);
    }

    /** Stops, and leaves the job without a result. */
    close() {
        this.#job = undefined;
        this.stop();
    }

    stop() {
        for (const command of this.#running) command.abort();
    }

    /**
     * The command line for the program in the editor, with the student's options.
     * @param {string} command
     * @param {string[]} options
     */
    commandLine(command, ...options) {
        const { target } = this.workspace;
        return [
            command,
            target.startsWith("-") ? `./${target}` : target,
            ...options,
            ...split(this.workspace.options),
        ];
    }

    /**
     * Runs a command that the student asked for. It stops those before it.
     * @param {string[]} argv
     * @param {{stdin?: string, files?: Files}} [input]
     * @returns {Promise<Result | undefined>} nothing if a later job has taken its place
     */
    async work(argv, { stdin, files = this.workspace.files() } = {}) {
        this.stop();
        const { version } = this;
        const job = (this.#job = new AbortController());
        const named = [...this.#written].filter(([name]) => argv.includes(name));
        const result = await this.#run(
            mainEngine,
            job,
            argv,
            { ...Object.fromEntries(named), ...files },
            stdin,
        );
        if (this.#job !== job) return undefined;
        this.#job = undefined;

        if (/^(run|test|explore|step|sweep)$/.test(argv[0])) {
            // `test` tells its failures on stdout, indented under their cases.
            const report = argv[0] === "test" ? result.text.replace(/^ {5}/gm, "") : result.stderr;
            this.remarks =
                this.version === version ? diagnostics(report).slice(0, MAX_REMARKS) : [];
            this.judged = version;
            this.dispatchEvent(new Event("remarks"));
        }
        for (const [name, bytes] of Object.entries(result.files)) {
            this.#written.set(name, bytes);
            if (name.endsWith(".db")) this.showTrace({ name, bytes, madeFrom: version });
        }
        return result;
    }

    /**
     * Runs a command on the trace, and disturbs no job.
     * @param {string} command
     * @param {string[]} options
     */
    inspect(command, ...options) {
        const { name, bytes } = /** @type {Trace} */ (this.trace);
        return this.ask([command, name, ...options], { [name]: bytes });
    }

    /**
     * @param {string[]} argv
     * @param {Record<string, string | Uint8Array>} files
     */
    ask(argv, files = {}) {
        const engine = this.#job ? (spareEngine ??= startEngine()) : mainEngine;
        return this.#run(engine, new AbortController(), argv, files);
    }

    /** @param {Trace} trace */
    showTrace(trace) {
        this.trace = trace;
        this.#written.set(trace.name, trace.bytes);
        this.dispatchEvent(new Event("trace"));
    }

    /**
     * @param {Engine} engine
     * @param {AbortController} command
     * @param {string[]} argv
     * @param {Record<string, string | Uint8Array>} files
     * @param {string} [stdin]
     * @returns {Promise<Result>}
     */
    async #run(engine, command, argv, files, stdin = "") {
        let text = "";
        this.#running.add(command);
        this.#report(`pgasim ${argv[0]}`);
        const result = await engine.run(argv, {
            files,
            stdin,
            signal: command.signal,
            onOutput: (_, part) => (text += part),
            onProgress: (line) => this.#report(line),
        });
        this.#running.delete(command);
        this.#report(this.progress);
        return { ...result, argv, text };
    }

    /** @param {string} progress */
    #report(progress) {
        this.progress = progress;
        this.dispatchEvent(new Event("activity"));
    }
}
