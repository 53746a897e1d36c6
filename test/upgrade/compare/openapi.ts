import { differences } from './answers.js';
import { resolve, schemaBreaks, type Side } from './json-schema.js';

/** Calls `compare` for each released member that is still there, and reports the others. */
function eachKept(
  released: object | undefined,
  current: any,
  path: string,
  compare: (old: any, now: any, path: string) => string[] = () => [],
): string[] {
  return Object.entries(released ?? {}).flatMap(([name, old]) => {
    const at = `${path} ${name}`.trim();
    return current?.[name] ? compare(old, current[name], at) : [`${at} is gone`];
  });
}

const byName = (document: any, parameters: any[] = []) =>
  Object.fromEntries(
    parameters
      .map((parameter) => resolve(document, parameter))
      .map((parameter) => [`${parameter.in} ${parameter.name}`, parameter]),
  );

/** An error response's description lists its codes, each in backticks. */
const codesOf = ({ description }: any) =>
  Object.fromEntries((description.match(/`[a-z_]+`/g) ?? []).map((code: string) => [code, true]));

/** How the document `current` breaks a client that was made from `released`. */
export function openApiBreaks(released: any, current: any): string[] {
  const schemas = (side: Side) => (old: any, now: any, path: string) =>
    schemaBreaks(
      { document: released, schema: old.schema },
      { document: current, schema: now.schema },
      side,
      path,
    );

  function request(old: any, now: any, path: string): string[] {
    const before = { ...byName(released, old.parameters), body: old.requestBody };
    const after = { ...byName(current, now.parameters), body: now.requestBody };
    const { body, ...parameters } = before;
    return [
      ...Object.entries<any>(after)
        .filter(([name, part]) => part?.required && !(before as any)[name]?.required)
        .map(([name]) => `${path} requires ${name}`),
      ...eachKept(parameters, after, path, schemas('request')),
      ...eachKept(body?.content, after.body?.content, `${path} body`, schemas('request')),
    ];
  }

  const response = (old: any, now: any, path: string): string[] => [
    ...eachKept(codesOf(old), codesOf(now), path),
    ...eachKept(old.headers, now.headers, path),
    ...eachKept(old.content, now.content, path, schemas('response')),
  ];

  const operation = (old: any, now: any, path: string): string[] => [
    ...['operationId', 'x-access'].flatMap((key) =>
      differences(old[key], now[key], `${path} ${key}`),
    ),
    ...request(old, now, path),
    ...eachKept(old.responses, now.responses, path, response),
  ];

  return [
    // Generated clients name their types after these.
    ...eachKept(released.components?.schemas, current.components?.schemas, 'schema'),
    ...eachKept(released.paths, current.paths, '', (old, now, path) =>
      eachKept(old, now, path, operation),
    ),
  ];
}
