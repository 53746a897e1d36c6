/** The ids of the first rows whose sizes fit in `maxSize` together. The very first always fits. */
export function idsWithinSize(rows: { id: number; size: number }[], maxSize: number): number[] {
  const ids: number[] = [];
  let total = 0;
  for (const { id, size } of rows) {
    total += size;
    if (total > maxSize && ids.length > 0) break;
    ids.push(id);
  }
  return ids;
}
