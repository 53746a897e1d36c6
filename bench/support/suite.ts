export interface Row {
  /** What was measured, such as "Menu, one process". */
  name: string;
  value: number;
  /** Such as "requests/s", "ms" or "MB". */
  unit: string;
  /** Measured in the same run, in the same unit. */
  baseline?: { name: string; value: number };
  /** Applies to value ÷ baseline if there is a baseline, and to the value otherwise. */
  target?: { atLeast: number } | { atMost: number };
  /** Printed for whoever tunes, and left off the benchmarks page unless it misses its target. */
  detail?: boolean;
}

export interface Context {
  /** A short run for tuning, which writes nothing. */
  quick: boolean;
  /** `full`, or at most 2 in a quick run. */
  seconds(full: number): number;
  /** False if `--only` names other parts of the suite. */
  wants(part: string): boolean;
  /** Stops a server when the suite ends, however it ends. */
  own<T extends { stop(): Promise<unknown> }>(starting: Promise<T>): Promise<T>;
}

export interface Result {
  /** How the figures were measured, in Markdown. */
  method: string;
  rows: Row[];
}

/** What bench/<name>/index.ts exports as `suite`. */
export interface Suite {
  title: string;
  run(context: Context): Promise<Result>;
}

export function ratio({ value, baseline }: Row): number | undefined {
  return baseline && value / baseline.value;
}

export function meetsTarget(row: Row): boolean | undefined {
  const { target } = row;
  const figure = ratio(row) ?? row.value;
  return target && ('atLeast' in target ? figure >= target.atLeast : figure <= target.atMost);
}
