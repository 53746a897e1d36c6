import { once } from 'node:events';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { LOOPBACK } from '../ports.js';

/** A `request` goes from the client to the server, a `reply` comes back. */
type Direction = 'request' | 'reply';

/** The proxy's own port, by the port of each server. The first server is the main one. */
export type Ports = Map<number, number>;

export interface Fault {
  /** What the chunk contains. Any chunk, if left out. */
  match?: string | RegExp;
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

interface Gate {
  opened: Promise<void>;
  open(): void;
}

interface ArmedFault extends Fault {
  struck: Gate;
  released: Gate;
}

function gate(): Gate {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { opened, open };
}

function matches({ match = '', direction = 'request' }: Fault, way: Direction, chunk: Buffer) {
  if (direction !== way) return false;
  return typeof match === 'string' ? chunk.includes(match) : match.test(chunk.toString());
}

/** All our ports have five digits, so the text keeps its length. */
export function translate(ports: Ports, text: string): string {
  return text.replace(/\b\d{5}\b/g, (digits) => `${ports.get(Number(digits)) ?? digits}`);
}

/** The sockets of one proxy. `TcpProxy` says what each method is for. */
export class Relay {
  private listeners: Server[] = [];
  private readonly sockets = new Set<Socket>();
  private readonly faults = new Map<number, ArmedFault>();
  private readonly armed = new Set<ArmedFault>();
  private refusing = false;
  private delayMs = 0;
  private partition?: Gate;
  private mainTarget?: number;
  private requests?: string[];

  constructor(
    private readonly ports: Ports,
    /** Called before each new connection or chunk is handled. */
    private readonly obeyCommands: () => void,
  ) {}

  async listen(): Promise<void> {
    this.listeners = [...this.ports].map(([target, own], index) =>
      createServer({ noDelay: true }, (client) => {
        this.obeyCommands();
        this.link(client, index === 0 ? (this.mainTarget ?? target) : target);
      }).listen(own, LOOPBACK),
    );
    await Promise.all(this.listeners.map((listener) => once(listener, 'listening')));
  }

  cut(): void {
    this.refusing = true;
    for (const socket of this.sockets) socket.destroy();
  }

  blackhole(): void {
    this.partition ??= gate();
  }

  heal(): void {
    this.refusing = false;
    this.partition?.open();
    this.partition = undefined;
  }

  delay(ms: number): void {
    this.delayMs = ms;
  }

  redirect(port: number): void {
    this.mainTarget = port;
  }

  /** Resolves once the fault has struck. */
  arm(id: number, fault: Fault): Promise<void> {
    const entry = { ...fault, struck: gate(), released: gate() };
    this.faults.set(id, entry);
    this.armed.add(entry);
    return entry.struck.opened;
  }

  release(id: number): void {
    const fault = this.faults.get(id)!;
    this.armed.delete(fault);
    fault.released.open();
  }

  /** Turns recording on or off, and returns the requests since it was turned on. */
  record(on: boolean): string[] {
    const { requests = [] } = this;
    this.requests = on ? [] : undefined;
    return requests;
  }

  async stop(): Promise<void> {
    this.cut();
    await Promise.all(this.listeners.map((each) => new Promise((resolve) => each.close(resolve))));
  }

  private link(client: Socket, target: number): void {
    if (this.refusing) return void client.resetAndDestroy();
    const server = connect({ port: target, host: LOOPBACK, noDelay: true });
    let awaitingReply: ArmedFault | undefined;

    const faultFor = (direction: Direction, chunk: Buffer): ArmedFault | undefined => {
      let fault = direction === 'reply' ? awaitingReply : undefined;
      if (fault) {
        awaitingReply = undefined;
        return fault;
      }
      fault = [...this.armed].find((each) => matches(each, direction, chunk));
      if (fault) this.armed.delete(fault);
      if (!fault?.onReply) return fault;
      awaitingReply = fault;
    };

    this.forward(client, server, 'request', faultFor);
    this.forward(server, client, 'reply', faultFor);
  }

  private forward(
    from: Socket,
    to: Socket,
    direction: Direction,
    faultFor: (direction: Direction, chunk: Buffer) => ArmedFault | undefined,
  ): void {
    // One queue for data and for the close, so that neither overtakes a held chunk.
    let queue = Promise.resolve();
    const enqueue = (step: () => unknown): void => {
      queue = queue.then(() => this.partition?.opened).then(async () => void (await step()));
    };
    this.sockets.add(from);
    from.on('error', () => {});
    from.on('close', () => {
      this.obeyCommands();
      this.sockets.delete(from);
      enqueue(() => to.destroySoon());
    });
    from.on('data', (chunk: Buffer) => {
      this.obeyCommands();
      if (direction === 'request') this.requests?.push(chunk.toString());
      const arrival = direction === 'request' && this.delayMs > 0 && sleep(this.delayMs);
      enqueue(async () => {
        await arrival;
        const fault = faultFor(direction, chunk);
        fault?.struck.open();
        if (fault?.action === 'drop') return;
        if (fault?.action === 'cut') return [from.destroy(), to.destroy()];
        if (fault) {
          // So that the sender's buffers fill, as they do behind a frozen process.
          from.pause();
          await fault.released.opened;
          from.resume();
        }
        const refers = this.ports.size > 1 && direction === 'reply' && chunk.includes(LOOPBACK);
        if (refers) to.write(translate(this.ports, chunk.toString('latin1')), 'latin1');
        else to.write(chunk);
      });
    });
  }
}
