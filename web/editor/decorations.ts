// What is drawn on and beside the text: colours, marked lines, and columns of notes.

import { type Extension, Facet, type Range } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, gutter, GutterMarker } from "@codemirror/view";

/** Text, and its class. */
type Piece = [text: string, className: string];
/** The coloured pieces of a line, in order. */
export type Colours = (line: string) => Piece[];
/** What stands beside the line with this number, a piece for each column. */
export type Notes = (line: number) => Piece[];

export interface LineMark {
  line: number;
  /** Counted from 1; the word there is underlined. 0 for none. */
  column: number;
  class: string;
  message: string;
}

/** The rest of a longer line is drawn without colours. */
const LONGEST_LINE = 400;

export function colouring(colours: Colours): Extension {
  return EditorView.decorations.of((view) => {
    const { doc } = view.state;
    const ranges: Range<Decoration>[] = [];
    const last = doc.lineAt(view.viewport.to).number;
    for (let number = doc.lineAt(view.viewport.from).number; number <= last; number++) {
      const line = doc.line(number);
      const text = line.text.slice(0, LONGEST_LINE);
      let end = 0;
      for (const [piece, className] of colours(text)) {
        const start = text.indexOf(piece, end);
        if (start < 0) break;
        end = start + piece.length;
        if (className && piece) {
          ranges.push(Decoration.mark({ class: className }).range(line.from + start, line.from + end));
        }
      }
    }
    return Decoration.set(ranges);
  });
}

export function marking(marks: LineMark[]): Extension {
  return EditorView.decorations.compute(["doc"], ({ doc }): DecorationSet => {
    const ranges: Range<Decoration>[] = [];
    for (const mark of marks.filter(({ line }) => line >= 1 && line <= doc.lines)) {
      const line = doc.line(mark.line);
      const attributes = mark.message ? { title: mark.message } : undefined;
      ranges.push(Decoration.line({ class: mark.class, attributes }).range(line.from));
      const word = mark.column > 0 && /^(\w+|.)/u.exec(line.text.slice(mark.column - 1));
      if (word) {
        const start = line.from + mark.column - 1;
        ranges.push(Decoration.mark({ class: "wrong" }).range(start, start + word[0].length));
      }
    }
    return Decoration.set(ranges, true);
  });
}

class Note extends GutterMarker {
  constructor(readonly pieces: Piece[]) {
    super();
  }

  override eq(other: Note): boolean {
    return JSON.stringify(this.pieces) === JSON.stringify(other.pieces);
  }

  override toDOM(): Node {
    const row = document.createElement("div");
    for (const [textContent, className] of this.pieces) {
      row.append(Object.assign(document.createElement("span"), { textContent, className }));
    }
    return row;
  }
}

/** The gutter is made once, so that it keeps its elements while the notes change. */
const source = Facet.define<Notes, Notes | undefined>({ combine: ([notes]) => notes });
const notesGutter = gutter({
  class: "notes",
  side: "after",
  lineMarker: ({ state }, line) => new Note(state.facet(source)?.(state.doc.lineAt(line.from).number) ?? []),
  lineMarkerChange: ({ startState, state }) => startState.facet(source) !== state.facet(source),
});

export function notesBeside(notes: Notes): Extension {
  return [source.of(notes), notesGutter];
}
