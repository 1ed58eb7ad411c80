// Finding one's way: the table of contents, and the links to the pages before and after.
/* global CONTENTS */
import { byId, fill, h } from "./dom.js";
import { recall, recallAll } from "./store.js";

/** @type {import("./types.js").Chapter[]} */
// @ts-expect-error: the build defines it
const chapters = CONTENTS;
/** The last chapter is the reference, which has no order. */
const course = chapters.slice(0, -1).flatMap(({ pages }) => pages);
const dialog = /** @type {HTMLDialogElement} */ (byId("contents"));

export const firstPage = course[0].id;

/** @param {string} current */
function drawContents(current) {
    const edited = new Map(recallAll("file").map(([[place, path]]) => [place, path]));

    /** @param {{id: string, title: string}} page */
    function entry({ id, title }) {
        const [, number, words] = /^(?:(\w+)\. )?(.*)/.exec(title) ?? [];
        const state = recall("done", id) ? "solved" : edited.has(id) && "edited";
        const link = h(
            "a",
            { href: `#/${id}`, ariaCurrent: id === current ? "page" : null },
            number && h("b", {}, number),
            h("span", {}, words),
            state && h("small", { className: state }, state),
        );
        return h("li", {}, link);
    }

    const links = [...edited]
        .filter(([place]) => place.includes("?"))
        .map(([id, path]) => ({ id, title: path }));
    const rest = [
        { title: "Your own", pages: [{ id: "sandbox", title: "Sandbox" }, ...links] },
        { title: "About", pages: [{ id: "licences", title: "Licences" }] },
    ];
    const sections = [...chapters, ...rest].map(({ title, pages }) =>
        h("section", {}, h("h3", {}, title), h("ul", {}, ...pages.map(entry))),
    );
    fill(byId("chapters"), ...sections);
}

/**
 * @param {{id: string, title: string}} page
 * @param {string} place
 * @returns {HTMLElement} for the foot of the page
 */
export function showPlace({ id, title }, place) {
    const chapter = chapters.find(({ pages }) => pages.some((page) => page.id === id));
    document.title = `${title} · pgasim`;
    fill(byId("open-contents"), chapter && h("small", {}, chapter.title), h("span", {}, title));
    byId("open-contents").onclick = () => {
        drawContents(place);
        dialog.showModal();
        /** @type {HTMLElement | null} */ (dialog.querySelector("[aria-current]"))?.focus();
    };
    byId("chapters").onclick = ({ target }) =>
        /** @type {Element} */ (target).closest("a") && dialog.close();

    const index = course.findIndex((page) => page.id === id);
    const links = Object.entries({ Previous: index - 1, Next: index + 1 }).map(([label, i]) => {
        const page = index < 0 ? undefined : course[i];
        const arrow = byId(label.toLowerCase());
        if (page) arrow.setAttribute("href", `#/${page.id}`);
        else arrow.removeAttribute("href");
        return (
            page &&
            h(
                "a",
                { href: `#/${page.id}`, className: label.toLowerCase() },
                h("small", {}, label),
                page.title,
            )
        );
    });
    return h("nav", { className: "onward", ariaLabel: "The pages before and after" }, ...links);
}
