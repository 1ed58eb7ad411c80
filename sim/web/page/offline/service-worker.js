// Keeps one whole release of the site, so that it works offline.
//
// A file is stored under its digest. So a new release fetches only what changed, and cannot disturb
// the pages that still run the old one. The compiler is large, and is stored when it is first used.
/* global DIGESTS */

/**
 * @typedef {object} Scope TypeScript's types for a worker cannot be loaded beside those for a page.
 * @property {{scope: string}} registration
 * @property {{claim(): Promise<void>}} clients
 * @property {() => void} skipWaiting
 * @property {(type: string, listener: (event: Happening) => void) => void} addEventListener
 */
/** @typedef {{request: Request, waitUntil(work: Promise<unknown>): void, respondWith(answer: Promise<Response>): void}} Happening */
const worker = /** @type {Scope} */ (/** @type {unknown} */ (self));
const scope = worker.registration.scope;
/** @type {Record<string, string>} the SHA-256 of each file, from the build */
// @ts-expect-error: the build defines it
const digests = DIGESTS;

const openCache = () => caches.open(`pgasim ${scope}`);
/** @param {string} path */
const keyOf = (path) => `${scope}${path}?${encodeURIComponent(digests[path])}`;

/** @param {string} path */
const isCompiler = (path) => path.startsWith("c/clang/");

/**
 * @param {string} path
 * @param {Happening} event
 */
async function obtain(path, event) {
    const cache = await openCache();
    const stored = await cache.match(keyOf(path));
    if (stored) return stored;
    // The check keeps out a file of another release, as a host has while it is being updated. But it
    // also holds a file back until it is whole, and the compiler's download must show its progress.
    const integrity = isCompiler(path) ? "" : `sha256-${digests[path]}`;
    const fetched = await fetch(scope + path, { cache: "no-cache", integrity });
    // Some hosts redirect index.html to its folder, and a page cannot be opened from a redirected response.
    const response = new Response(fetched.body, fetched);
    if (response.ok) event.waitUntil(cache.put(keyOf(path), response.clone()));
    return response;
}

async function dropOtherReleases() {
    const cache = await openCache();
    const wanted = new Set(Object.keys(digests).map(keyOf));
    for (const request of await cache.keys())
        if (!wanted.has(request.url)) await cache.delete(request);
}

worker.addEventListener("install", (event) => {
    const paths = Object.keys(digests).filter((path) => !isCompiler(path));
    event.waitUntil(Promise.all(paths.map((path) => obtain(path, event))));
});

worker.addEventListener("activate", (event) =>
    event.waitUntil(dropOtherReleases().then(() => worker.clients.claim())),
);

worker.addEventListener("message", () => worker.skipWaiting());

worker.addEventListener("fetch", (event) => {
    const { url } = event.request;
    const path = url.slice(scope.length).replace(/[?#].*/, "") || "index.html";
    if (url.startsWith(scope) && Object.hasOwn(digests, path))
        event.respondWith(obtain(path, event).catch(() => fetch(event.request)));
});
