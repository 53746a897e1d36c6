// The marks that keep a cell's text from being changed, by a spreadsheet or by an import.
//
//   '=1+1     An apostrophe keeps a spreadsheet from running a formula.
//   ="007"    Some programs write this to keep a number as text.
//   '" a\tb"  An exact cell: an apostrophe, then a string or a list in JSON. It is never tidied.

/** A list is known without its apostrophe too, since some spreadsheets drop that when they save. */
const EXACT = /^'["[]|^\[(?:\[?"|null)/;

export const exactCell = (value: string | unknown[]): string => `'${JSON.stringify(value)}`;

/** What an exact cell holds. Any other cell gives `undefined`. */
export function exactValue(cell: string): unknown {
  return EXACT.test(cell) ? parseJson(cell.replace(/^'/, '')) : undefined;
}

export function withoutFormulaMarks(cell: string): string {
  return cell.replace(/^="([^"]*)"$|^'(?=[=+@-])/, '$1');
}

/** Gives `undefined` for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
