/** Small enough that MySQL never takes the pause between two statements for a frozen client. */
const VARIANTS_PER_BATCH = 2000;

/** Gathers items until they have enough variants for one round of statements. */
export function* batchesOf<Item>(
  items: Iterable<Item>,
  variantsIn: (item: Item) => number,
): Generator<Item[]> {
  let batch: Item[] = [];
  let variants = 0;
  for (const item of items) {
    batch.push(item);
    variants += Math.max(variantsIn(item), 1);
    if (variants < VARIANTS_PER_BATCH) continue;
    yield batch;
    batch = [];
    variants = 0;
  }
  if (batch.length > 0) yield batch;
}
