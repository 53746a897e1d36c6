export { median, percentile, residentMb, withPeakMemory } from './measure.js';
export type { Context, Result, Row, Suite } from './suite.js';
export { wrk, type WrkOptions, type WrkResult } from './wrk.js';
