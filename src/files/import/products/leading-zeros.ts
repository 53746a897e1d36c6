import { quote, type Findings } from '../findings.js';

/** A spreadsheet saves the code `00042` as `42`. Warns if the file's code is such a one. */
export function lostLeadingZeros(
  inFile: string | null | undefined,
  stored: string | null | undefined,
  line: number,
  findings: Findings,
): boolean {
  if (!inFile || !stored?.startsWith('0') || inFile === stored) return false;
  if (stored.replace(/^0+(?=\d+$)/, '') !== inFile) return false;
  const loss = `${quote(inFile)} is ${quote(stored)} without its leading zeros, as a spreadsheet saves it.`;
  findings.warn(line, `${loss} The zeros stay.`);
  return true;
}

/** A barcode or an id after the file: the file's own, if it gives one that is whole. */
export function mergeCode(
  inFile: string | null | undefined,
  stored: string | null,
  line: number,
  findings: Findings,
): string | null {
  return inFile === undefined || lostLeadingZeros(inFile, stored, line, findings) ? stored : inFile;
}
