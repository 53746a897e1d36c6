import type { TempFolder } from './cleanup.js';
import type { Process } from './process.js';

/** A process with a port and a folder, both of which outlive its restarts. */
export interface Server extends Process {
  readonly port: number;
  readonly folder: string;
  /** Kills it if it still runs, then starts it again and waits until it is ready. */
  restart(): Promise<void>;
  /** SIGTERM, keeping the folder for a restart. */
  terminate(): Promise<number | null>;
  /** Ends it for good and removes its folder. */
  stop(): Promise<number | null>;
}

interface ServerPlan {
  port: number;
  folder: TempFolder;
  launch(): Process;
  isReady(process: Process): unknown;
  /** Whether `stop` skips the orderly shutdown, for a server whose data is about to be removed. */
  disposable?: boolean;
}

/** Extend the result with `Object.assign`: spreading it would freeze `pid` and `exited`. */
export async function startServer(plan: ServerPlan): Promise<Server> {
  let current = plan.launch();
  const ready = (): Promise<void> => current.waitUntil(() => plan.isReady(current));
  const server: Server = {
    port: plan.port,
    folder: plan.folder.path,
    get pid() {
      return current.pid;
    },
    get exited() {
      return current.exited;
    },
    output: () => current.output(),
    waitUntil: (probe) => current.waitUntil(probe),
    waitForOutput: (pattern) => current.waitForOutput(pattern),
    signal: (name) => current.signal(name),
    freeze: () => current.freeze(),
    thaw: () => current.thaw(),
    kill: () => current.kill(),
    terminate: () => current.stop(),
    async restart() {
      await current.kill();
      current = plan.launch();
      await ready();
    },
    async stop() {
      const code = await (plan.disposable ? current.kill() : current.stop());
      await plan.folder.remove();
      return code;
    },
  };
  try {
    await ready();
  } catch (error) {
    await current.kill();
    await plan.folder.remove();
    throw error;
  }
  return server;
}
