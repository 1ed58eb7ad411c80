// What survives a reload. Each file has a key of its own, so that two tabs do not undo each other's work.
import { toast } from "./toast.js";

/** Two copies of the site on one host keep their work apart. */
const PREFIX = `pgasim ${new URL(".", location.href).pathname} `;

/**
 * @param {string[]} place
 * @returns {[string[], string][]} the rest of each key that begins with the place, and its value
 */
export function recallAll(...place) {
    try {
        return Object.entries(localStorage).flatMap(([name, value]) => {
            /** @type {string[]} */
            const key = name.startsWith(PREFIX) ? JSON.parse(name.slice(PREFIX.length)) : [];
            return place.every((part, i) => key[i] === part)
                ? [[key.slice(place.length), value]]
                : [];
        });
    } catch {
        return []; // the browser forbids storage; `remember` will say so
    }
}

/** @param {string[]} key */
export function recall(...key) {
    return recallAll(...key).at(0)?.[1];
}

/**
 * @param {string[]} key
 * @param {string | undefined} value undefined to forget it
 */
export function remember(key, value) {
    try {
        if (value === undefined) localStorage.removeItem(PREFIX + JSON.stringify(key));
        else localStorage.setItem(PREFIX + JSON.stringify(key), value);
    } catch {
        toast("This browser will not store your work. Download it before you leave the page.");
    }
}

/**
 * @param {Event} event that another tab has stored something
 * @param {string} part of a key
 */
export function concerns(event, part) {
    return event instanceof StorageEvent && event.key?.includes(JSON.stringify(part));
}
