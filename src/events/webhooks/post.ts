import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { VERSION } from '../../platform/version.js';
import type { Failure } from './webhook.schemas.js';

/** Only the status matters. A short body is read so that the connection can be used again. */
const MAX_REPLY_BYTES = 64 * 1024;

export interface Post {
  url: URL;
  headers: Record<string, string>;
  body: string;
  /** For all of it, from the DNS lookup to the end of the reply. */
  timeoutMs: number;
  signal: AbortSignal;
}

export interface Outcome {
  /** Absent if the receiver accepted the event. It holds nothing of the URL or the reply's body. */
  failure?: Failure;
  retryAfter?: string;
}

interface Exchange {
  reply?: IncomingMessage;
  errorCode?: string;
  timedOut?: boolean;
  reusedSocket?: boolean;
}

/** `node:http` follows no redirect, and sends a URL's credentials as Basic authentication. */
export async function post(options: Post): Promise<Outcome> {
  let result = await exchange(options);
  // The receiver may have closed an idle connection just as we began to use it.
  if (!result.reply && result.reusedSocket && result.errorCode === 'ECONNRESET') {
    if (!result.timedOut) result = await exchange(options);
  }
  const { reply, timedOut, errorCode = 'closed without an answer' } = result;
  if (reply) return outcomeOf(reply);
  const failure: Failure = timedOut
    ? { reason: 'timeout', detail: `The receiver did not answer in ${options.timeoutMs} ms.` }
    : { reason: 'connection', detail: `The connection failed: ${errorCode}.` };
  return { failure };
}

function outcomeOf({ statusCode: status = 0, headers }: IncomingMessage): Outcome {
  if (status >= 200 && status < 300) return {};
  const hint = status >= 300 && status < 400 ? ' Redirects are not followed.' : '';
  return {
    failure: { reason: 'status', status, detail: `The receiver answered ${status}.${hint}` },
    retryAfter: headers['retry-after'],
  };
}

function exchange({ url, headers, body, timeoutMs, signal }: Post): Promise<Exchange> {
  const request = (url.protocol === 'https:' ? httpsRequest : httpRequest)(url, {
    method: 'POST',
    headers: {
      ...headers,
      'content-type': 'application/json',
      'user-agent': `catalog-service/${VERSION}`,
    },
    signal,
  });
  const result: Exchange = {};
  const timer = setTimeout(() => {
    result.timedOut = true;
    request.destroy();
  }, timeoutMs);

  request.on('response', (reply) => {
    result.reply = reply;
    let bytes = 0;
    reply.on('data', (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes > MAX_REPLY_BYTES) request.destroy();
    });
  });
  request.on('error', (error: NodeJS.ErrnoException) => (result.errorCode = error.code));
  request.end(body);

  // However a request ends, `close` is its last event.
  return new Promise((resolve) => {
    request.on('close', () => {
      clearTimeout(timer);
      resolve({ ...result, reusedSocket: request.reusedSocket });
    });
  });
}
