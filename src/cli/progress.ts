const EVERY_MS = 1000;

/**
 * Prints to standard error a line for each stage, and one a second within it: as readable in a log
 * as in a terminal.
 */
export function progressPrinter(): (stage: string, done?: number, total?: number) => void {
  let last = { stage: '', at: 0 };
  return (stage, done, total) => {
    if (stage === last.stage && performance.now() < last.at + EVERY_MS) return;
    last = { stage, at: performance.now() };
    console.error(total ? `${stage}: ${done} of ${total}` : stage);
  };
}
