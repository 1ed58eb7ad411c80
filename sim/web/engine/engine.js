// pgasim's command line for a page. Commands run in order in a Worker, so the page never freezes.

/**
 * @typedef {import("./command.js").Result} Result
 * @typedef {import("./command.js").Options & {signal?: AbortSignal}} RunOptions
 *
 * @typedef {object} Job
 * @property {string[]} argv
 * @property {RunOptions} options
 * @property {(result: Result) => void} resolve
 * @property {{stdout: string, stderr: string}} printed
 * @property {string} [lease] see worker.js
 * @property {ReturnType<typeof setTimeout>} [deadline] once it has been asked to stop
 */

/** How long a stopped command has to end by itself, and tell what it has found so far. */
const PATIENCE_MS = 1000;

export class Engine {
    #url;
    /** @type {Worker | null} */
    #worker = null;
    /** The first is running. @type {Job[]} */
    #jobs = [];

    /** @param {URL | string} url that of worker.js */
    constructor(url) {
        this.#url = url;
        this.#startWorker();
    }

    /** Never rejects. @param {string[]} argv @param {RunOptions} [options] @returns {Promise<Result>} */
    run(argv, options = {}) {
        return new Promise((resolve) => {
            const job = { argv, options, resolve, printed: { stdout: "", stderr: "" } };
            this.#jobs.push(job);
            options.signal?.addEventListener("abort", () => this.#stop(job));
            if (options.signal?.aborted) this.#stop(job);
            this.#startNext();
        });
    }

    /** Stops the running command, and all that wait. */
    stop() {
        for (const job of [...this.#jobs].reverse()) this.#stop(job);
    }

    close() {
        this.#dropWorker();
        for (const job of [...this.#jobs].reverse()) this.#cutShort(job, "stopped", "Stopped.");
    }

    #startWorker() {
        const worker = new Worker(this.#url, { type: "module" });
        worker.onmessage = ({ data }) => worker === this.#worker && this.#hear(data);
        worker.onerror = ({ message }) =>
            worker === this.#worker && this.#hear({ failure: message ?? "its script is missing" });
        return (this.#worker = worker);
    }

    #dropWorker() {
        this.#worker?.terminate();
        this.#worker = null;
    }

    #startNext() {
        const job = this.#jobs[0];
        if (!job || job.lease) return;
        job.lease = URL.createObjectURL(new Blob());
        const { files, stdin } = job.options;
        (this.#worker ?? this.#startWorker()).postMessage({
            argv: job.argv,
            files,
            stdin,
            lease: job.lease,
        });
    }

    /** @param {import("./worker.js").Report} report */
    #hear({ output = [], progress, result, failure }) {
        const job = this.#jobs[0];
        // A Worker remembers the imports that failed, so only a new one can try again.
        if (failure || result?.end === "unavailable") this.#dropWorker();
        if (!job) return;
        for (const [stream, text] of output) this.#print(job, stream, text);
        if (progress) job.options.onProgress?.(progress);
        if (result) this.#finish(job, result);
        if (failure)
            this.#cutShort(
                job,
                "unavailable",
                `pgasim: error: the simulator could not be loaded: ${failure}`,
            );
    }

    /** @param {Job} job @param {"stdout" | "stderr"} stream @param {string} text */
    #print(job, stream, text) {
        job.printed[stream] += text;
        job.options.onOutput?.(stream, text);
    }

    /** @param {Job} job */
    #stop(job) {
        if (!this.#jobs.includes(job) || job.deadline) return;
        if (!job.lease) return this.#cutShort(job, "stopped", "Stopped.");
        URL.revokeObjectURL(job.lease);
        job.deadline = setTimeout(() => {
            this.#dropWorker();
            this.#cutShort(job, "stopped", "Stopped.");
        }, PATIENCE_MS);
    }

    /** @param {Job} job @param {"stopped" | "unavailable"} end @param {string} message */
    #cutShort(job, end, message) {
        this.#print(job, "stderr", `${message}\n`);
        this.#finish(job, { status: end === "stopped" ? 130 : 3, end, ...job.printed, files: {} });
    }

    /** @param {Job} job @param {Result} result */
    #finish(job, result) {
        clearTimeout(job.deadline);
        if (job.lease) URL.revokeObjectURL(job.lease);
        this.#jobs = this.#jobs.filter((other) => other !== job);
        job.resolve(job.deadline ? { ...result, status: 130, end: "stopped" } : result);
        this.#startNext();
    }
}

/**
 * @typedef {object} Diagnostic
 * @property {string} file
 * @property {number} line
 * @property {number} [column]
 * @property {number} [length]
 * @property {"error" | "warning" | "note"} severity
 * @property {string} message with the lines of advice that follow it
 */

/** The messages that start with a file and a line. @param {string} stderr @returns {Diagnostic[]} */
export function diagnostics(stderr) {
    const messages =
        /^(\S.*?):(\d+):(?:(\d+):)? (?:(?:fatal )?(error|warning|note): )?(.*)((?:\n .*)*)/gm;
    return [...stderr.matchAll(messages)].map(
        ([, file, line, column, severity = "error", first, rest]) => {
            const marks = rest.match(/^ +\| [\s~]*?(\^~*)/m);
            const advice = rest.split("\n").filter((text) => text && !/^ +\d* \|/.test(text));
            return {
                file,
                line: Number(line),
                ...(column && { column: Number(column) }),
                ...(marks && { length: marks[1].length }),
                severity: /** @type {Diagnostic["severity"]} */ (severity),
                message: [first, ...advice.map((text) => text.trim())].join("\n"),
            };
        },
    );
}
