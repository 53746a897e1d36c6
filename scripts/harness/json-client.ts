import { Agent, type IncomingHttpHeaders, request } from 'node:http';

export interface JsonRequest {
  /** Defaults to POST with a body, and to GET without. */
  method?: string;
  path: string;
  body?: unknown;
  token?: string;
  /** The Idempotency-Key. */
  key?: string;
}

export interface JsonAnswer {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
}

// Servers keep an idle connection for at least five seconds, so it is closed from this side.
const agent = new Agent({ keepAlive: true, timeout: 4000 });

/** For load: it takes much less processor time than `fetch`. It rejects if the connection fails. */
export function sendJson(url: string, json: JsonRequest): Promise<JsonAnswer> {
  const { path, body, token, key, method = body ? 'POST' : 'GET' } = json;
  const headers: Record<string, string> = {};
  if (token) headers.authorization = `Bearer ${token}`;
  if (key) headers['idempotency-key'] = key;
  if (body) headers['content-type'] = 'application/json';
  return new Promise((resolve, reject) => {
    const sending = request(url + path, { method, headers, agent }, (response) => {
      let text = '';
      response.setEncoding('utf8').on('data', (chunk: string) => (text += chunk));
      response.on('end', () => {
        resolve({ status: response.statusCode!, headers: response.headers, text });
      });
      response.on('error', reject);
    });
    sending.on('error', reject).end(JSON.stringify(body));
  });
}

/** The body of an answer that must be a success. */
export async function askJson<Body = { id: number }>(
  url: string,
  json: JsonRequest,
): Promise<Body> {
  const { status, text } = await sendJson(url, json);
  if (status >= 300) throw new Error(`${json.path}: ${status} ${text.slice(0, 500)}`);
  return JSON.parse(text) as Body;
}
