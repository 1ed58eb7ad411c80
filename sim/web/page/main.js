// The playground. Its address is #/PAGE, with ?at=ANCHOR, or with ?link=FILES for a shared program.
import { firstPage, showPlace } from "./contents.js";
import { byId, fill, h } from "./dom.js";
import { isC } from "./languages.js";
import { setUpLayout, showPane } from "./layout.js";
import { decodeLink } from "./link.js";
import { keepOffline } from "./offline/register.js";
import { toast } from "./toast.js";
import { Workbench } from "./workbench.js";
import { Workspace } from "./workspace.js";

/** @import { Page } from "./types.js" */

const lesson = byId("lesson");
const picker = /** @type {HTMLInputElement} */ (byId("picker"));
/** @type {Workbench | undefined} none on a page without a program */
let workbench;
let place = "";

/**
 * Only the site's own pages are taken as markup.
 * @param {string} id
 * @returns {Promise<Page | undefined>}
 */
async function fetchPage(id) {
    if (!/^\w[\w-]*([./]\w[\w-]*)*$/.test(id)) return undefined;
    return fetch(`content/${id}.json`)
        .then((response) => response.json())
        .catch(() => undefined);
}

/** @param {string | null} anchor */
function scrollLesson(anchor) {
    const target = anchor && lesson.querySelector(`[data-anchor="${CSS.escape(anchor)}"]`);
    if (target) target.scrollIntoView();
    else lesson.scrollTop = history.state?.scrollTop ?? 0;
}

async function navigate() {
    const { hash } = location;
    const [, id = firstPage, query] = /^#\/([^?]+)\??(.*)/.exec(hash) ?? [];
    const parameters = new URLSearchParams(query);
    const packed = parameters.get("link");
    const wanted = packed === null ? id : `${id}?link=${packed}`;
    if (wanted === place) return scrollLesson(parameters.get("at"));

    const [found, link] = await Promise.all([
        fetchPage(id),
        packed === null ? undefined : decodeLink(packed),
    ]);
    const page = found ?? (await fetchPage(link ? "sandbox" : firstPage));
    if (hash !== location.hash) return;
    if (!found) toast(`The page "${id}" is not here, or could not be fetched.`);
    if (packed !== null && !link)
        toast("This link is damaged or cut short, so its program cannot be shown.");
    if (!page) return;

    const isFirstVisit = place === "";
    place = link ? wanted : page.id;
    const article = h("article", { innerHTML: page.html, tabIndex: -1 });
    const notice =
        link &&
        h(
            "p",
            { className: "notice" },
            "The program came from a link, and is kept apart from ",
            h("a", { href: `#/${page.id}` }, "your own work on this page"),
            ".",
        );
    fill(lesson, notice, article, showPlace(page, place));

    workbench?.close();
    const workspace = new Workspace(page, place, link);
    const hasProgram = workspace.paths.length > 0 || page.commands.length > 0;
    if (hasProgram && workspace.paths.length === 0) workspace.supply({ "scratch.scn": "" });
    document.body.classList.toggle("reading", !hasProgram);
    showPane(link && hasProgram ? "code" : "lesson");
    workbench = hasProgram ? new Workbench(workspace) : undefined;
    scrollLesson(parameters.get("at"));
    if (!isFirstVisit && document.activeElement === document.body)
        lesson.querySelector("article")?.focus({ preventScroll: true });
    // Later lessons ask for a prediction first, and C needs a large download.
    const needsCompiler =
        isC(workspace.target) || /^\s*program\b/im.test(workspace.text(workspace.target));
    if ((page.id === firstPage || link) && !needsCompiler) await workbench?.runQuietly();
}

/** @param {FileList | null | undefined} list */
async function openFiles(list) {
    const files = [...(list ?? [])];
    if (!workbench) {
        history.pushState(null, "", "#/sandbox");
        await navigate();
    }
    await workbench?.open(files);
}

lesson.addEventListener("click", ({ target }) => {
    const { edit, run } = /** @type {HTMLElement} */ (target).dataset;
    if (edit) workbench?.edit(edit);
    if (run) workbench?.runPrinted(run.split(",").map(Number));
    history.replaceState({ scrollTop: lesson.scrollTop }, "");
});

document.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.defaultPrevented) return;
    if (event.ctrlKey || event.metaKey || event.target === byId("options")) {
        event.preventDefault();
        workbench?.run();
    }
});

// Before the editor sees it, which would paste the file's text.
for (const type of /** @type {const} */ (["dragover", "drop"]))
    document.addEventListener(
        type,
        (event) => {
            if (!event.dataTransfer?.types.includes("Files")) return;
            event.preventDefault();
            event.stopPropagation();
            if (type === "drop") openFiles(event.dataTransfer.files);
        },
        { capture: true },
    );

byId("open").onclick = () => picker.click();
picker.onchange = () => openFiles(picker.files).finally(() => (picker.value = ""));
byId("downloads").onclick = () => byId("downloads").hidePopover();
byId("copy").onclick = async () => {
    await navigator.clipboard.writeText(/** @type {HTMLInputElement} */ (byId("link")).value);
    toast("The link is copied.");
};
for (const dialog of document.querySelectorAll("dialog"))
    dialog.onmousedown = ({ target }) => target === dialog && dialog.close();

// An action gives up by throwing, as on an unclosed quote or a file that cannot be opened.
addEventListener("unhandledrejection", (event) => {
    toast(event.reason?.message ?? String(event.reason));
    event.preventDefault();
});

addEventListener("hashchange", navigate);
setUpLayout();
navigate().finally(keepOffline);
