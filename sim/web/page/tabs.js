// A row of tabs, with the keys that such a row is expected to have.
import { button, fill } from "./dom.js";

/**
 * @param {HTMLElement} list
 * @param {{name: string, label: string, className?: string}[]} tabs
 * @param {string} current
 * @param {(name: string) => void} choose which must draw them again
 */
export function drawTabs(list, tabs, current, choose) {
    const hadFocus = list.contains(document.activeElement);
    const index = tabs.findIndex(({ name }) => name === current);
    const buttons = tabs.map(({ name, label, className }, i) =>
        Object.assign(
            button(label, () => choose(name), className),
            {
                role: "tab",
                ariaSelected: String(i === index),
                tabIndex: i === index ? 0 : -1,
            },
        ),
    );
    fill(list, ...buttons);
    list.scrollLeft =
        buttons[index]?.offsetLeft - (list.clientWidth - buttons[index]?.offsetWidth) / 2;
    if (hadFocus) buttons[index]?.focus();
    list.onkeydown = (event) => {
        const wanted = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[event.key];
        if (wanted === undefined) return;
        event.preventDefault();
        choose(tabs[(wanted + tabs.length) % tabs.length].name);
    };
}
