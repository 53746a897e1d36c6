/** The released names that `current` lacks. */
export const lost = (released: string[], current: string[]) =>
  [...new Set(released)].filter((name) => !current.includes(name));

/** The commands that a `--help` page lists. */
export const commandsIn = (help: string) =>
  help.split('\nCommands:\n')[1]?.match(/(?<=^ {2})[a-z-]+/gm) ?? [];

/** The flags of a `--help` page, each with its value if it takes one, and arguments' choices. */
export const flagsIn = (help: string) => [
  ...(help.match(/(?<=^ {2}(?:-\w, )?)--?[\w-]+( <)?/gm) ?? []),
  ...(help.match(/(?<=choices:[^)]*)"[\w-]+"/g) ?? []),
];

/** Each metric of a Prometheus page with its type, and each label that one of ours has. */
export function metricsIn(page: string): string[] {
  const labels = [...page.matchAll(/^(catalog_\w+)\{(.*)\}/gm)].flatMap(([, name, pairs]) =>
    pairs!.match(/\w+="[^"]*"/g)!.map((pair) => `${name} ${pair.replace(/(?<=^version)=.*/, '')}`),
  );
  return [...(page.match(/(?<=^# TYPE ).+/gm) ?? []), ...labels];
}
