// CodeMirror, as the playground sets it up.
import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import {
    defaultKeymap,
    history,
    historyKeymap,
    indentWithTab,
    isolateHistory,
} from "@codemirror/commands";
import {
    bracketMatching,
    indentOnInput,
    indentUnit,
    syntaxHighlighting,
} from "@codemirror/language";
import { lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { EditorState, StateEffect, StateField } from "@codemirror/state";
import * as view from "@codemirror/view";
import { h } from "./dom.js";
import { highlighter, isC, languageOf } from "./languages.js";

/** @import { Extension, Text } from "@codemirror/state" */
/** @import { Workspace } from "./workspace.js" */
/** @typedef {{file: string, line: number, column?: number, length?: number, severity: string, message: string}} Remark */

const { EditorView } = view;

/**
 * @param {string} path
 * @returns {Extension}
 */
export function editing(path) {
    // Ctrl-Enter is left to the page, which runs the program.
    const keys = defaultKeymap.filter(({ key }) => key !== "Mod-Enter");
    return [
        languageOf(path),
        syntaxHighlighting(highlighter),
        indentUnit.of(isC(path) ? "    " : "  "),
        history(),
        indentOnInput(),
        bracketMatching(),
        closeBrackets(),
        view.drawSelection(),
        view.highlightSpecialChars(),
        view.keymap.of([...closeBracketsKeymap, ...keys, ...historyKeymap]),
    ];
}

/**
 * @param {Text} doc
 * @param {Remark} remark
 * @returns {import("@codemirror/lint").Diagnostic}
 */
function locate(doc, { line, column, length = 1, severity, message }) {
    const { from, to, text } = doc.line(Math.max(1, Math.min(line, doc.lines)));
    /** A column counts characters, and the editor counts an emoji twice. @param {number} count */
    const after = (count) => from + [...text].slice(0, count).join("").length;
    return {
        from: column ? after(column - 1) : to - text.trimStart().length,
        to: column ? after(column - 1 + length) : to,
        severity: severity === "error" || severity === "warning" ? severity : "info",
        message,
    };
}

/**
 * Writes each message under its line, since a finger cannot hover.
 * @param {import("@codemirror/lint").Diagnostic[]} diagnostics
 * @param {Text} doc
 */
function captions(diagnostics, doc) {
    const firstOfLine = new Map(
        [...diagnostics].reverse().map((each) => [doc.lineAt(each.from).to, each]),
    );
    const widgets = [...firstOfLine].map(([end, { severity, message }]) => {
        const widget = new (class extends view.WidgetType {
            toDOM = () => h("div", { className: `caption ${severity}` }, message);
        })();
        return view.Decoration.widget({ widget, block: true, side: 1 }).range(end);
    });
    return view.Decoration.set(widgets, true);
}

const setCaptions = /** @type {import("@codemirror/state").StateEffectType<view.DecorationSet>} */ (
    StateEffect.define()
);
const captionField = StateField.define({
    create: () => view.Decoration.none,
    update: (shown, { effects, changes }) =>
        effects.find((effect) => effect.is(setCaptions))?.value ?? shown.map(changes),
    provide: (field) => EditorView.decorations.from(field),
});

/** A line that is too long for the editor goes on a little to the right of where it began. */
const hangingLines = EditorView.decorations.of(({ state, viewport }) => {
    const lines = [];
    for (let position = viewport.from; position <= viewport.to;) {
        const { from, to, text } = state.doc.lineAt(position);
        const style = `--hang: ${Math.min(text.search(/[^ ]|$/), 16) + 2}ch`;
        lines.push(view.Decoration.line({ attributes: { style } }).range(from));
        position = to + 1;
    }
    return view.Decoration.set(lines);
});

/** Shows a workspace's active file. Each file keeps its own history, cursor and remarks. */
export class Editor {
    /** @type {Map<string, EditorState>} */
    #states = new Map();
    #path = "";
    #workspace;

    /**
     * @param {HTMLElement} parent
     * @param {Workspace} workspace
     */
    constructor(parent, workspace) {
        this.#workspace = workspace;
        this.view = new EditorView({ parent });
        workspace.addEventListener("change", () => this.#follow());
        this.#follow();
    }

    /** @param {Remark[]} remarks in place of all earlier ones */
    mark(remarks) {
        for (const path of this.#workspace.paths) {
            const state = this.#stateOf(path);
            const diagnostics = remarks
                .filter(({ file }) => file === path)
                .map((remark) => locate(state.doc, remark));
            const marked = state.update(setDiagnostics(state, diagnostics), {
                effects: setCaptions.of(captions(diagnostics, state.doc)),
            });
            if (path !== this.#path) this.#states.set(path, marked.state);
            else this.view.dispatch(marked);
            if (path === this.#path && diagnostics.length > 0 && !this.view.hasFocus)
                this.view.dispatch({
                    effects: EditorView.scrollIntoView(diagnostics[0].from, { yMargin: 90 }),
                });
        }
    }

    /** @param {number} [line] */
    focus(line) {
        if (line) {
            const { doc } = this.view.state;
            const { from } = doc.line(Math.min(line, doc.lines));
            const effects = EditorView.scrollIntoView(from, { y: "center" });
            this.view.dispatch({ selection: { anchor: from }, effects });
        }
        this.view.focus();
    }

    #follow() {
        const path = this.#workspace.active;
        if (path !== this.#path) {
            const state = this.#stateOf(path);
            this.#states.set(this.#path, this.view.state);
            this.#path = path;
            this.view.setState(state);
        }
        // As a change, so that Undo takes back a reset.
        const { state } = this.view;
        const text = state.toText(this.#workspace.text(path));
        if (!state.doc.eq(text))
            this.view.dispatch(setDiagnostics(state, []), {
                changes: { from: 0, to: state.doc.length, insert: text },
                effects: setCaptions.of(view.Decoration.none),
                annotations: isolateHistory.of("full"),
                userEvent: "workspace",
            });
    }

    /** @param {string} path */
    #stateOf(path) {
        if (path === this.#path) return this.view.state;
        return (
            this.#states.get(path) ??
            EditorState.create({
                doc: this.#workspace.text(path),
                extensions: [
                    editing(path),
                    EditorView.lineWrapping,
                    hangingLines,
                    lintGutter(),
                    captionField,
                    view.lineNumbers(),
                    view.highlightActiveLine(),
                    view.highlightActiveLineGutter(),
                    highlightSelectionMatches({ minSelectionLength: 2 }),
                    view.keymap.of([...searchKeymap, ...lintKeymap, indentWithTab]),
                    EditorView.contentAttributes.of({
                        "aria-label": `${path}. Escape and then Tab leaves the editor.`,
                    }),
                    EditorView.updateListener.of(({ docChanged, transactions, state }) => {
                        if (docChanged && !transactions[0].isUserEvent("workspace"))
                            this.#workspace.edit(path, state.doc.toString());
                    }),
                ],
            })
        );
    }
}
