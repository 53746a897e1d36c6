/** A request's schema may come to accept more. A response's may gain fields and values. */
export type Side = 'request' | 'response';

/** A schema, with the document that its `$ref`s point into. */
export interface Located {
  schema: any;
  document: any;
}

const LOWER_LIMITS = ['minimum', 'exclusiveMinimum', 'minLength', 'minItems', 'minProperties'];
const UPPER_LIMITS = ['maximum', 'exclusiveMaximum', 'maxLength', 'maxItems', 'maxProperties'];

export function resolve(document: any, part: any): any {
  if (!part?.$ref) return part;
  const steps: string[] = part.$ref.split('/').slice(1);
  return steps.reduce((parent, step) => parent?.[step], document);
}

/** The schemas, each of a single type, of which a value must fit one. */
function alternatives(document: any, schema: any): any[] {
  if (typeof schema !== 'object') return schema === false ? [] : [{}];
  const { $ref, anyOf, oneOf, ...rest } = schema;
  const choices = $ref ? [resolve(document, schema) ?? false] : (anyOf ?? oneOf);
  if (choices) {
    return choices
      .flatMap((choice: unknown) => alternatives(document, choice))
      .map((choice: object) => ({ ...choice, ...rest }));
  }
  return [rest.type].flat().map((type) => ({ ...rest, type }));
}

const valuesOf = (schema: any): unknown[] | undefined =>
  'const' in schema ? [schema.const] : schema.enum;

function lostValues(old: any, now: any, side: Side): string[] {
  const [before, after] = [valuesOf(old), valuesOf(now)];
  if (!after) return [];
  if (!before) return side === 'request' ? ['takes only listed values'] : [];
  return before.filter((value) => !after.includes(value)).map((value) => `lost the value ${value}`);
}

function tightenedRules(old: any, now: any): string[] {
  const changed = [
    ...LOWER_LIMITS.filter((rule) => now[rule] > (old[rule] ?? -Infinity)),
    ...UPPER_LIMITS.filter((rule) => now[rule] < (old[rule] ?? Infinity)),
    ...['pattern', 'format'].filter((rule) => rule in now && now[rule] !== old[rule]),
  ];
  if ('default' in old && JSON.stringify(old.default) !== JSON.stringify(now.default)) {
    changed.push('default');
  }
  return changed.map((rule) => `has another ${rule}`);
}

function changedRequirements(old: any, now: any, side: Side): string[] {
  const onlyIn = (one: any, other: any): string[] =>
    (one.required ?? []).filter((name: string) => !other.required?.includes(name));
  return side === 'request'
    ? onlyIn(now, old).map((name) => `requires ${name}`)
    : onlyIn(old, now).map((name) => `may lack ${name}`);
}

/** How `current` breaks a program that was written for `released`. */
export function schemaBreaks(released: Located, current: Located, side: Side, at: string) {
  function compare(old: any, now: any, path: string, enclosingRefs: string[]): string[] {
    // A schema may contain itself, as a tree's node does.
    if (enclosingRefs.includes(old?.$ref)) return [];
    const refs = old?.$ref ? [...enclosingRefs, old.$ref] : enclosingRefs;
    const before = alternatives(released.document, old);
    const after = alternatives(current.document, now);
    const breaks = before.flatMap((each) => {
      const attempts = after
        .filter(({ type }) => type === each.type || (side === 'request' && !type))
        .map((candidate) => compareOneType(each, candidate, path, refs))
        .sort((a, b) => a.length - b.length);
      return attempts[0] ?? [`${path} is no longer of type ${each.type ?? 'any'}`];
    });
    const isNullable = (list: any[]) => list.some(({ type }) => type === 'null');
    const becameNullable = side === 'response' && isNullable(after) && !isNullable(before);
    return becameNullable ? [...breaks, `${path} may be null`] : breaks;
  }

  function compareOneType(old: any, now: any, path: string, refs: string[]): string[] {
    const own = [
      ...lostValues(old, now, side),
      ...changedRequirements(old, now, side),
      ...(side === 'request' ? tightenedRules(old, now) : []),
    ];
    const fields = Object.entries(old.properties ?? {}).flatMap(([name, field]) =>
      now.properties?.[name]
        ? compare(field, now.properties[name], `${path}.${name}`, refs)
        : [`${path}.${name} is gone`],
    );
    const members = ['items', 'additionalProperties'].flatMap((keyword) =>
      old[keyword] ? compare(old[keyword], now[keyword], `${path}[]`, refs) : [],
    );
    return [...own.map((fault) => `${path} ${fault}`), ...fields, ...members];
  }

  return compare(released.schema, current.schema, at, []);
}
