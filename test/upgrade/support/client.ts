export const TOKENS = {
  admin: 'upgrade-admin-token',
  service: 'upgrade-service-token',
  none: '',
};

export interface Request {
  method?: string;
  path: string;
  /** Sent as JSON, or as CSV if it is a string. */
  body?: object | string;
  key?: string;
  token?: keyof typeof TOKENS;
}

export interface Answer {
  status: number;
  headers: Record<string, string>;
  body: any;
}

export interface Exchange {
  request: Request;
  answer: Answer;
}

export async function ask({ url }: { url: string }, request: Request): Promise<Answer> {
  const { path, body, key, token = 'admin', method = body ? 'POST' : 'GET' } = request;
  const isFile = typeof body === 'string';
  const response = await fetch(url + path, {
    method,
    body: isFile ? body : JSON.stringify(body),
    headers: {
      ...(TOKENS[token] && { authorization: `Bearer ${TOKENS[token]}` }),
      ...(body && { 'content-type': isFile ? 'text/csv' : 'application/json' }),
      ...(key && { 'idempotency-key': key }),
    },
    signal: AbortSignal.timeout(30_000),
  });
  const headers = Object.fromEntries(response.headers);
  const text = await response.text();
  const isJson = headers['content-type']?.includes('json');
  return { status: response.status, headers, body: isJson ? JSON.parse(text) : text };
}

/** Keeps each request with its answer, so that another version can be asked the same. */
export class Recorder {
  readonly exchanges: Exchange[] = [];

  constructor(private readonly replica: { url: string }) {}

  /** The answer's body. Fails on any other status, so that a script cannot go astray unseen. */
  async expect(status: number, request: Request): Promise<any> {
    const answer = await ask(this.replica, request);
    if (answer.status !== status) {
      throw new Error(`${request.path}: ${answer.status} ${JSON.stringify(answer.body)}`);
    }
    this.exchanges.push({ request, answer });
    return answer.body;
  }
}
