export * from './limits.js';
export { SearchIndex } from './search-index.js';
export { countWords } from './text/words.js';
export type * from './types.js';
