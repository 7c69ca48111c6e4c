// CodeMirror, as `web/src/widgets/editor.rs` uses it. What a text means is decided there.

import { defaultKeymap, history, historyField, historyKeymap } from "@codemirror/commands";
import { searchKeymap } from "@codemirror/search";
import { Compartment, EditorState, type Extension, Text } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, type ViewUpdate } from "@codemirror/view";
import { type Colours, colouring, type LineMark, marking, type Notes, notesBeside } from "./decorations";

/** A longer text is handed over only when typing pauses. */
const SHORT_TEXT = 100_000;
const PAUSE_MILLISECONDS = 300;
const HISTORIES_KEPT = 8;
/** So much of a long text is read or written before the page gets a turn. */
const SLICE = 1 << 20;

/** The last states of editors that have closed, oldest first. */
const closed = new Map<string, EditorState>();

export class Editor {
  readonly #view: EditorView;
  readonly #key: string;
  /** A text of more bytes is handed over as a blob. */
  readonly #longestShort: number;
  readonly #changed: (text: Uint8Array | Blob) => void;
  readonly #marks = new Compartment();
  readonly #notes = new Compartment();
  readonly #listening = new AbortController();
  #pause: number | undefined;

  /** An editor goes on with the undo history of the last one that had the same `key` and text. */
  constructor(
    parent: HTMLElement,
    label: string,
    key: string,
    longestShort: number,
    text: Text,
    colours: Colours,
    changed: (text: Uint8Array | Blob) => void,
    caretMoved: (line: number) => void,
    hovered: (line: number) => void,
  ) {
    this.#key = key;
    this.#longestShort = longestShort;
    this.#changed = changed;
    const extensions = [
      history(),
      earlierHistory(key, text),
      lineNumbers(),
      colouring(colours),
      this.#marks.of([]),
      this.#notes.of([]),
      keymap.of([{ key: "Enter", run: indentAfterLabel }, ...defaultKeymap, ...historyKeymap, ...searchKeymap]),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.updateListener.of((update) => this.#updated(update, caretMoved)),
      EditorView.domEventHandlers({
        blur: () => this.#flush(),
        // The page opens a file that is dropped anywhere.
        drop: (event) => Boolean(event.dataTransfer?.files.length),
        mousemove: (event, view) => hovered(view.state.doc.lineAt(view.posAtCoords(event, false)).number),
        mouseleave: () => hovered(0),
      }),
    ];
    this.#view = new EditorView({ parent, doc: text, extensions });
    for (const name of ["beforeunload", "pagehide"]) {
      addEventListener(name, () => this.#flush(), { capture: true, signal: this.#listening.signal });
    }
  }

  /** Puts the caret at the start of a line. */
  goTo(line: number): void {
    const anchor = this.#start(line);
    this.#view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    this.#view.focus();
  }

  /** Scrolls to a line, unless the user is typing. */
  reveal(line: number): void {
    if (!this.#view.hasFocus) {
      this.#view.dispatch({ effects: EditorView.scrollIntoView(this.#start(line), { yMargin: 40 }) });
    }
  }

  /** `marks` is the JSON of a list of `LineMark`. */
  mark(marks: string): void {
    this.#reconfigure(this.#marks, marking(JSON.parse(marks) as LineMark[]));
  }

  annotate(notes: Notes): void {
    this.#reconfigure(this.#notes, notesBeside(notes));
  }

  close(): void {
    clearTimeout(this.#pause);
    this.#pause = undefined;
    this.#listening.abort();
    closed.delete(this.#key);
    closed.set(this.#key, this.#view.state);
    for (const key of [...closed.keys()].slice(0, -HISTORIES_KEPT)) closed.delete(key);
    this.#view.destroy();
  }

  /** A dispatch drops any typing that CodeMirror has yet to read from the DOM, which it does in a microtask. */
  #reconfigure(part: Compartment, extension: Extension): void {
    queueMicrotask(() => this.#view.dispatch({ effects: part.reconfigure(extension) }));
  }

  #start(line: number): number {
    const { doc } = this.#view.state;
    return doc.line(Math.max(1, Math.min(line, doc.lines))).from;
  }

  #updated(update: ViewUpdate, caretMoved: (line: number) => void): void {
    const { doc, selection } = update.state;
    if (update.docChanged) {
      clearTimeout(this.#pause);
      this.#pause = setTimeout(() => this.#flushInSlices(), PAUSE_MILLISECONDS);
      if (doc.length < SHORT_TEXT) this.#flush();
    }
    if (update.selectionSet) caretMoved(doc.lineAt(selection.main.head).number);
  }

  /** `parts` is the start of the text, if some slices of it are ready. */
  #flush(parts: Blob[] = [], from = 0): void {
    if (this.#pause === undefined) return;
    clearTimeout(this.#pause);
    this.#pause = undefined;
    const rest = new TextEncoder().encode(this.#view.state.sliceDoc(from));
    this.#changed(from === 0 && rest.length <= this.#longestShort ? rest : new Blob([...parts, rest]));
  }

  /** Typing clears the timer, and the slices with it. */
  #flushInSlices(parts: Blob[] = [], from = 0): void {
    const { doc } = this.#view.state;
    if (doc.length <= this.#longestShort || from + SLICE >= doc.length) {
      this.#flush(parts, from);
      return;
    }
    const { to } = doc.lineAt(from + SLICE);
    const part = new Blob([doc.sliceString(from, to)]);
    this.#pause = setTimeout(() => this.#flushInSlices([...parts, part], to));
  }
}

/** The text in a blob of UTF-8, read in slices. */
export async function read(blob: Blob): Promise<Text> {
  const decoder = new TextDecoder();
  let [text, held] = [Text.empty, ""];
  for (let start = 0; start < blob.size; start += SLICE) {
    const stream = start + SLICE < blob.size;
    const slice = held + decoder.decode(await blob.slice(start, start + SLICE).arrayBuffer(), { stream });
    // The next slice may start with the rest of a line break.
    held = stream && slice.endsWith("\r") ? "\r" : "";
    text = text.append(Text.of(slice.slice(0, slice.length - held.length).split(/\r\n?|\n/)));
  }
  return text;
}

/** For tests: an editor has only its visible lines in the DOM. */
export function viewOf(element: HTMLElement): EditorView | null {
  return EditorView.findFromDOM(element);
}

function earlierHistory(key: string, text: Text): Extension {
  const earlier = closed.get(key);
  return earlier?.doc.eq(text) ? historyField.init(() => earlier.field(historyField)) : [];
}

function indentAfterLabel(view: EditorView): boolean {
  const { doc, selection } = view.state;
  const before = doc.sliceString(doc.lineAt(selection.main.from).from, selection.main.from);
  if (!/^\S.*:\s*$/.test(before)) return false;
  view.dispatch(view.state.replaceSelection("\n    "), { scrollIntoView: true, userEvent: "input" });
  return true;
}
