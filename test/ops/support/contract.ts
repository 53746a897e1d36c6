import { Ajv2020 } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import type { Answer, Route } from './http.js';

export interface Operation extends Route {
  /** `GET /products/{id}` */
  name: string;
  access: 'public' | 'any' | 'service' | 'metrics' | 'admin';
  /** Its entry in the document. */
  spec: any;
}

/** The document lets answers gain fields. Here, a field that it does not name is a fault. */
function closeObjects(_: string, value: any) {
  return value?.type === 'object' && value.properties && !('additionalProperties' in value)
    ? { ...value, additionalProperties: false }
    : value;
}

/** The OpenAPI document that a running shop serves, as a judge of its answers. */
export async function readContract(url: string) {
  const document = JSON.parse(await (await fetch(`${url}/openapi.json`)).text(), closeObjects);
  const ajv = new Ajv2020({ strict: false });
  formats.default(ajv);
  ajv.addSchema({ components: document.components }, 'document');
  const validators = new Map<string, ReturnType<typeof ajv.compile>>();

  function validator(schema: object) {
    const json = JSON.stringify(schema).replaceAll('"#/components', '"document#/components');
    if (!validators.has(json)) validators.set(json, ajv.compile(JSON.parse(json)));
    return validators.get(json)!;
  }

  function resolve(node: any) {
    const [, , kind, name] = node?.$ref?.split('/') ?? [];
    return kind ? document.components[kind][name] : node;
  }

  /** How the answer departs from the document, if it does. */
  function breach({ spec }: Operation, { status, headers, text }: Answer): string | undefined {
    const response = spec.responses[status];
    if (!response) return 'undocumented status';
    for (const [name, header] of Object.entries(response.headers)) {
      if (resolve(header).required && !headers[name.toLowerCase()]) return `no ${name}`;
    }
    if (!response.content) return text ? 'undocumented body' : undefined;
    const type = headers['content-type']?.split(';')[0] ?? '';
    if (!response.content[type]) return `undocumented type ${type}`;
    const body = type.endsWith('json') ? JSON.parse(text) : text;
    const fits = validator(response.content[type].schema);
    if (!fits(body)) return JSON.stringify(fits.errors);
    const { code } = body as { code?: string };
    if (status >= 400 && !response.description.includes(`\`${code}\``)) return 'undocumented code';
  }

  const operations: Operation[] = Object.entries<object>(document.paths).flatMap(
    ([template, methods]) =>
      Object.entries<any>(methods).map(([verb, spec]) => {
        const method = verb.toUpperCase();
        return { name: `${method} ${template}`, method, template, spec, access: spec['x-access'] };
      }),
  );

  return {
    document,
    operations,
    resolve,
    validator,
    operation: (name: string) => operations.find((each) => each.name === name)!,
    /** A line for each way in which the answer is wrong. The document never allows a 500. */
    faults(operation: Operation, answer: Answer): string[] {
      const fault = breach(operation, answer);
      const { asked, status, text } = answer;
      return fault ? [`${fault}: ${asked} -> ${status} ${text.slice(0, 300)}`] : [];
    },
  };
}

export type Contract = Awaited<ReturnType<typeof readContract>>;

/** The operations as `/docs` lists them: by section, and then as in the document. */
export const inShownOrder = ({ document, operations }: Contract) =>
  document.tags.flatMap(({ name }: any) =>
    operations.filter(({ spec }) => spec.tags[0] === name),
  ) as Contract['operations'];
