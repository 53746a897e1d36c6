import { lineageOf, pick, productOf, randomFrom } from './catalog.js';

/** A shopper's request, which each engine puts in its own terms. */
export interface Request {
  q: string;
  isMistyped?: boolean;
  /** With these come the five facets. */
  filters?: { categoryId: number; color: string };
}

export const FACETS = ['category', 'vendor', 'option.Color', 'option.Size', 'attribute.Material'];
export const PAGE_SIZE = 24;

export interface Workload {
  name: string;
  words: number;
  isMistyped?: boolean;
  isFaceted?: boolean;
}

export const WORKLOADS: Workload[] = [
  { name: 'One word', words: 1 },
  { name: 'Three words', words: 3 },
  { name: 'One word, mistyped', words: 1, isMistyped: true },
  { name: 'Three words, one mistyped', words: 3, isMistyped: true },
  { name: 'One word, two filters, five facets', words: 1, isFaceted: true },
  { name: 'Three words, two filters, five facets', words: 3, isFaceted: true },
  { name: 'No word, two filters, five facets', words: 0, isFaceted: true },
];

/** A letter is changed, left out or swapped. Never the first, which Meilisearch counts as two typos. */
function mistype(word: string, random: () => number): string {
  const at = 1 + Math.floor(random() * (word.length - 2));
  const [before, letter, next, after] = [
    word.slice(0, at),
    word[at],
    word[at + 1],
    word.slice(at + 2),
  ];
  return before + pick(random, [`y${next}`, `${next}`, `${next}${letter}`]) + after;
}

/** Each is made from one of the first `size` products, so it finds something, and words keep their frequency. */
export function requestsOf(workload: Workload, size: number, count: number): Request[] {
  const { isMistyped, isFaceted } = workload;
  const random = randomFrom(WORKLOADS.indexOf(workload) + 1);
  const requests: Request[] = [];
  while (requests.length < count) {
    const { name, categoryIds, variants } = productOf(1 + Math.floor(random() * size));
    const words = name.toLowerCase().split(' ').slice(0, workload.words);
    if (words.length < workload.words || (isMistyped && words[0]!.length < 6)) continue;
    if (isMistyped) words[0] = mistype(words[0]!, random);
    const categoryId = lineageOf(categoryIds[0]!).at(-1)!;
    const filters = isFaceted ? { categoryId, color: variants[0]!.options.Color! } : undefined;
    requests.push({ q: words.join(' '), isMistyped, filters });
  }
  return requests;
}
