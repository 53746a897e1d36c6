import { request, type IncomingHttpHeaders } from 'node:http';
import { text } from 'node:stream/consumers';

/** The parts of a request to a documented route. */
export interface Parts {
  path?: Record<string, unknown>;
  query?: Record<string, unknown>;
  headers?: Record<string, string>;
  /** A Buffer is sent as it is, anything else as JSON. */
  body?: unknown;
}

export interface Route {
  method: string;
  /** As in the document: `/products/{id}`. */
  template: string;
}

export interface Answer {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
  /** The request, for a failure's message. */
  asked: string;
}

/** A Buffer stands for bytes to put in the URL unescaped. */
function encode(value: unknown): string {
  if (Buffer.isBuffer(value)) return value.toString();
  const string = typeof value === 'object' ? JSON.stringify(value) : String(value);
  return encodeURIComponent(Buffer.from(string).toString());
}

/** On node:http, because friendlier clients repair or refuse a malformed request. */
export function send(url: string, route: Route, parts: Parts, token?: string): Promise<Answer> {
  const query = Object.entries(parts.query ?? {}).flatMap(([name, values]) =>
    [values ?? []].flat().map((value) => `${name}=${encode(value)}`),
  );
  const path =
    route.template.replace(/{(\w+)}/g, (_, name) => encode(parts.path?.[name])) +
    (query.length > 0 ? `?${query.join('&')}` : '');
  const body = Buffer.isBuffer(parts.body) ? parts.body : JSON.stringify(parts.body);
  const headers = {
    ...(token && { authorization: `Bearer ${token}` }),
    ...(body && { 'content-type': 'application/json', 'content-length': Buffer.byteLength(body) }),
    ...parts.headers,
  };
  const asked = [route.method, path, JSON.stringify(parts.headers), body]
    .map((part) => String(part ?? '').slice(0, 300))
    .join(' ');

  return new Promise((resolve, reject) => {
    const fail = (error: Error) => reject(new Error(`${asked}: ${error.message}`));
    request(url, { method: route.method, path, headers }, (response) => {
      const { statusCode, headers } = response;
      text(response).then((text) => resolve({ status: statusCode!, headers, text, asked }), fail);
    })
      .on('error', fail)
      .end(body && Buffer.from(body));
  });
}
