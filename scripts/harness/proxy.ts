import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort, LOOPBACK } from './ports.js';

/** A `request` goes from the client to the server, a `reply` comes back. */
export type Direction = 'request' | 'reply';

type Pattern = string | RegExp | ((chunk: Buffer) => boolean);

export interface Fault {
  /** What the chunk contains. Any chunk, if left out. */
  match?: Pattern;
  /** Which chunks `match` is tried on. Defaults to requests. */
  direction?: Direction;
  /** Strike the reply that follows the matching request, so that the server has acted on it. */
  onReply?: boolean;
  /**
   * `hold` keeps the chunk and all behind it until `release`, `drop` loses the chunk,
   * and `cut` loses it and closes the connection.
   */
  action: 'hold' | 'drop' | 'cut';
}

export interface Trap {
  /** Resolves once the fault has struck. */
  hit: Promise<void>;
  /** Lets a held chunk go, or disarms a fault that has not struck. */
  release(): void;
}

export interface TcpProxy {
  port: number;
  /** `url` with the proxy's port. */
  route(url: string): string;
  /** `text` with the proxy's ports in place of the servers'. */
  translate(text: string): string;
  /** Closes every connection, and each new one until `heal`. */
  cut(): void;
  /** Keeps connections open but passes nothing until `heal`, as a partition does. */
  blackhole(): void;
  heal(): void;
  /** Adds this long to every round trip, as a network does. 0 ends it. */
  delay(ms: number): void;
  /** Sends new connections to another port, and leaves the open ones, as a change of DNS does. */
  redirect(port: number): void;
  /** Arms a fault that strikes once, on the first match on any connection. */
  intercept(fault: Fault): Trap;
  stop(): Promise<void>;
}

interface ArmedFault extends Fault {
  struck(): void;
  released: Promise<void>;
}

function gate(): { opened: Promise<void>; open(): void } {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { opened, open };
}

function matches(pattern: Pattern = '', chunk: Buffer): boolean {
  if (typeof pattern === 'function') return pattern(chunk);
  return typeof pattern === 'string' ? chunk.includes(pattern) : pattern.test(chunk.toString());
}

/**
 * A TCP proxy to a loopback port, for faults between one client and its server. `peers` are the
 * ports of servers that the client may be referred to, as by Redis Cluster. Each gets a port of the
 * proxy too, and replies that name an address are changed to name that.
 */
export async function startProxy(targetPort: number, peers: number[] = []): Promise<TcpProxy> {
  const ports = new Map<number, number>();
  for (const target of [targetPort, ...peers]) ports.set(target, await freePort());
  // All our ports have five digits, so a reply keeps its length.
  const translate = (text: string): string =>
    text.replace(/\b\d{5}\b/g, (digits) => `${ports.get(Number(digits)) ?? digits}`);
  const sockets = new Set<Socket>();
  const armed = new Set<ArmedFault>();
  let refusing = false;
  let delayMs = 0;
  let partition: ReturnType<typeof gate> | undefined;

  function link(client: Socket, target: number): void {
    if (refusing) return void client.resetAndDestroy();
    const server = connect({ port: target, host: LOOPBACK, noDelay: true });
    let awaitingReply: ArmedFault | undefined;

    function faultFor(direction: Direction, chunk: Buffer): ArmedFault | undefined {
      let fault = direction === 'reply' ? awaitingReply : undefined;
      if (fault) {
        awaitingReply = undefined;
        return fault;
      }
      fault = [...armed].find(
        (each) => (each.direction ?? 'request') === direction && matches(each.match, chunk),
      );
      if (fault) armed.delete(fault);
      if (!fault?.onReply) return fault;
      awaitingReply = fault;
    }

    function forward(from: Socket, to: Socket, direction: Direction): void {
      // One queue for data and for the close, so that neither overtakes a held chunk.
      let queue = Promise.resolve();
      const enqueue = (step: () => unknown): void => {
        queue = queue.then(() => partition?.opened).then(async () => void (await step()));
      };
      sockets.add(from);
      from.on('error', () => {});
      from.on('close', () => {
        sockets.delete(from);
        enqueue(() => to.destroySoon());
      });
      from.on('data', (chunk: Buffer) => {
        const arrival = direction === 'request' && delayMs > 0 && sleep(delayMs);
        enqueue(async () => {
          await arrival;
          const fault = faultFor(direction, chunk);
          fault?.struck();
          if (fault?.action === 'drop') return;
          if (fault?.action === 'cut') return [from.destroy(), to.destroy()];
          if (fault) {
            // So that the sender's buffers fill, as they do behind a frozen process.
            from.pause();
            await fault.released;
            from.resume();
          }
          const refers = peers.length > 0 && direction === 'reply' && chunk.includes(LOOPBACK);
          to.write(refers ? Buffer.from(translate(chunk.toString('latin1')), 'latin1') : chunk);
        });
      });
    }

    forward(client, server, 'request');
    forward(server, client, 'reply');
  }

  const port = ports.get(targetPort)!;
  const listeners = [...ports].map(([target, own]) => {
    const accept = (client: Socket): void => link(client, own === port ? targetPort : target);
    return createServer({ noDelay: true }, accept).listen(own, LOOPBACK);
  });
  await Promise.all(listeners.map((listener) => once(listener, 'listening')));

  function cut(): void {
    refusing = true;
    for (const socket of sockets) socket.destroy();
  }

  return {
    port,
    route: (url) => Object.assign(new URL(url), { port }).href,
    translate,
    cut,
    blackhole: () => void (partition ??= gate()),
    heal() {
      refusing = false;
      partition?.open();
      partition = undefined;
    },
    delay: (ms) => void (delayMs = ms),
    redirect: (port) => void (targetPort = port),
    intercept(fault) {
      const [hit, release] = [gate(), gate()];
      const entry = { ...fault, struck: hit.open, released: release.opened };
      armed.add(entry);
      return {
        hit: hit.opened,
        release() {
          armed.delete(entry);
          release.open();
        },
      };
    },
    async stop() {
      cut();
      await Promise.all(listeners.map((each) => new Promise((resolve) => each.close(resolve))));
    },
  };
}
