/** These bound the work of one search. The caller refuses a query that exceeds them. */
export const MAX_WORDS = 16;
export const MAX_FILTERS = 12;
export const MAX_FILTER_VALUES = 100;
/** Also the most that `all` gives. */
export const MAX_FACETS = 30;

/** How many of its most frequent values a facet gives. */
export const DEFAULT_FACET_LIMIT = 100;
export const MAX_FACET_LIMIT = 1000;
