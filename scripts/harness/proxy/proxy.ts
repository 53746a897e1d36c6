import { buildSync } from 'esbuild';
import { MessageChannel, Worker } from 'node:worker_threads';
import { inProject } from '../paths.js';
import { freePort } from '../ports.js';
import { type Fault, type Ports, type Relay, translate } from './relay.js';
import type { Command } from './thread.js';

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
  /** The chunks that clients sent meanwhile. */
  requestsDuring(work: () => Promise<unknown>): Promise<string[]>;
  stop(): Promise<void>;
}

let thread: Worker | undefined;

/**
 * All proxies of a process share one thread. On the main one, a test that is busy making load would
 * hold up their traffic, and a replica would see an outage that nobody asked for.
 */
function startThread(): Worker {
  const { outputFiles } = buildSync({
    entryPoints: [inProject('scripts/harness/proxy/thread.ts')],
    bundle: true,
    platform: 'node',
    write: false,
  });
  const worker = new Worker(outputFiles[0]!.text, { eval: true, execArgv: [] });
  worker.unref();
  return worker;
}

/**
 * A TCP proxy to a loopback port, for faults between one client and its server. `peers` are the
 * ports of servers that the client may be referred to, as by Redis Cluster. Each gets a port of the
 * proxy too, and replies that name an address are changed to name that.
 */
export async function startProxy(targetPort: number, peers: number[] = []): Promise<TcpProxy> {
  const ports: Ports = new Map();
  for (const target of [targetPort, ...peers]) ports.set(target, await freePort());
  const port = ports.get(targetPort)!;
  const { port1: commands, port2: channel } = new MessageChannel();
  (thread ??= startThread()).postMessage({ ports, channel }, [channel]);

  let lastId = 0;
  const waiting = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  commands.on(
    'message',
    ({ id, result, error }: { id: number; result: unknown; error?: Error }) => {
      if (error) waiting.get(id)!.reject(error);
      else waiting.get(id)!.resolve(result);
      waiting.delete(id);
    },
  );
  function call<Method extends keyof Relay>(method: Method, ...args: Parameters<Relay[Method]>) {
    commands.postMessage({ id: ++lastId, method, args } satisfies Command);
    const result = new Promise((resolve, reject) => waiting.set(lastId, { resolve, reject }));
    return result as Promise<Awaited<ReturnType<Relay[Method]>>>;
  }

  await call('listen');
  let traps = 0;
  let stopped: Promise<void> | undefined;
  return {
    port,
    route: (url) => Object.assign(new URL(url), { port }).href,
    translate: (text) => translate(ports, text),
    cut: () => void call('cut'),
    blackhole: () => void call('blackhole'),
    heal: () => void call('heal'),
    delay: (ms) => void call('delay', ms),
    redirect: (port) => void call('redirect', port),
    intercept(fault) {
      const trap = ++traps;
      return { hit: call('arm', trap, fault), release: () => void call('release', trap) };
    },
    async requestsDuring(work) {
      await call('record', true);
      await work();
      return call('record', false);
    },
    stop: () => (stopped ??= call('stop').then(() => commands.close())),
  };
}
