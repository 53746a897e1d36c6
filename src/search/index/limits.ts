/** These bound the work of one search. The caller refuses a query that exceeds them. */
export const MAX_WORDS = 16;
export const MAX_FILTERS = 12;
export const MAX_FILTER_VALUES = 100;
/** Also the most that `all` gives. */
export const MAX_FACETS = 30;

/** A facet gives this many of its values, the most frequent. */
export const MAX_FACET_VALUES = 100;
