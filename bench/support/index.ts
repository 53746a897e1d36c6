export { openDatabase } from './database.js';
export { orderOf, REQUEST_EVERY_MS, requestsDuring } from './fixed-rate.js';
export { median, percentile, residentMb, withPeakMemory } from './measure.js';
export { inTurns } from './rounds.js';
export { ratio, type Context, type Result, type Row, type Suite } from './suite.js';
export { wrk, type WrkOptions, type WrkResult } from './wrk.js';
