const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** What `now` has lost or changed of `released`. Fields may be added; list items may not. */
export function differences(released: unknown, now: unknown, path = ''): string[] {
  if (isRecord(released) && isRecord(now)) {
    return Object.entries(released).flatMap(([key, value]) =>
      differences(value, now[key], path ? `${path}.${key}` : key),
    );
  }
  if (Array.isArray(released) && Array.isArray(now)) {
    return released.length === now.length
      ? released.flatMap((item, index) => differences(item, now[index], `${path}[${index}]`))
      : [`${path} had ${released.length} items, and has ${now.length}`];
  }
  if (released === now || released === undefined) return [];
  if (now === undefined) return [`${path} is gone`];
  return [`${path} was ${JSON.stringify(released)}, and is ${JSON.stringify(now)}`];
}

/** A copy in which the fields with matching names keep only their type. */
export function masked<T>(value: T, names: RegExp): T {
  return JSON.parse(JSON.stringify(value, (key, each) => (names.test(key) ? typeof each : each)));
}
