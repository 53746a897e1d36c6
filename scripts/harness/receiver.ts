import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { LOOPBACK } from './ports.js';

export interface Received {
  method: string;
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
  /** By `performance.now()`. */
  at: number;
  response: ServerResponse;
}

/** An HTTP server on loopback that records what it is sent, such as webhook deliveries. */
export interface Receiver {
  url: string;
  port: number;
  requests: Received[];
  /** The status to answer with, or a function that answers, or leaves the request waiting. */
  answer: number | ((request: Received) => unknown);
  /** Cuts its connections, and refuses new ones. */
  stop(): Promise<void>;
  restart(): Promise<void>;
}

export async function startReceiver(answer: Receiver['answer'] = 204): Promise<Receiver> {
  const server = createServer((request, response) => {
    const { method = '', url: path = '', headers } = request;
    const record = (body: string): void => {
      const received = { method, path, headers, body, at: performance.now(), response };
      receiver.requests.push(received);
      if (typeof receiver.answer === 'number') response.writeHead(receiver.answer).end();
      else receiver.answer(received);
    };
    text(request).then(record, () => response.destroy());
  });
  async function listen(port: number): Promise<void> {
    await once(server.listen(port, LOOPBACK), 'listening');
  }
  await listen(0);
  const { port } = server.address() as AddressInfo;
  const receiver: Receiver = {
    url: `http://${LOOPBACK}:${port}`,
    port,
    requests: [],
    answer,
    stop() {
      const closed = new Promise<void>((resolve) => server.close(() => resolve()));
      server.closeAllConnections();
      return closed;
    },
    restart: () => listen(port),
  };
  return receiver;
}
