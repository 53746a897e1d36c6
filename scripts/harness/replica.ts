import { tempFolder } from './cleanup.js';
import { inProject } from './paths.js';
import { freePort, LOOPBACK } from './ports.js';
import { type Process, startProcess } from './process.js';
import { type Server, startServer } from './server.js';

/** `npm test` names a bundle of dist, which starts sooner. */
const DEFAULT_ENTRY = process.env.REPLICA_ENTRY ?? 'dist/main.js';

/** Settings for the service. An undefined value leaves the setting out. */
export type Env = Record<string, string | undefined>;

export interface ReplicaOptions {
  /** The script to run, absolute or from the project's root. Defaults to the service. */
  entry?: string;
  args?: string[];
  /** Arguments for Node itself, such as --cpu-prof. */
  execArgv?: string[];
  /** A path that answers 200 once it is up. Defaults to /health/ready. */
  readyPath?: string;
  onOutput?: (text: string) => void;
}

export interface Replica extends Server {
  url: string;
  /** A restart may change settings; the changes last. */
  restart(changes?: Env): Promise<void>;
}

/** Runs in an empty folder and inherits no settings, so a developer's own .env has no effect. */
function launch(cwd: string, env: Env, options: ReplicaOptions): Process {
  const { entry = DEFAULT_ENTRY, args = [], execArgv = [], onOutput } = options;
  return startProcess(process.execPath, [...execArgv, inProject(entry), ...args], {
    cwd,
    env: { PATH: process.env.PATH, ...env },
    onOutput,
  });
}

export async function startReplica(env: Env = {}, options: ReplicaOptions = {}): Promise<Replica> {
  const port = Number(env.PORT ?? (await freePort()));
  const settings = { HOST: LOOPBACK, ...env, PORT: String(port) };
  const url = `http://${settings.HOST}:${port}`;
  const folder = tempFolder('replica');
  const server = await startServer({
    port,
    folder,
    launch: () => launch(folder.path, settings, options),
    async isReady() {
      const response = await fetch(url + (options.readyPath ?? '/health/ready'), {
        signal: AbortSignal.timeout(5000),
      });
      await response.arrayBuffer();
      return response.ok;
    },
  });
  const { restart } = server;
  return Object.assign(server, {
    url,
    restart(changes?: Env) {
      Object.assign(settings, changes);
      return restart();
    },
  });
}

/** Runs the `catalog-service` command to its end. */
export async function runCli(
  args: string[],
  env: Env = {},
  { entry }: Pick<ReplicaOptions, 'entry'> = {},
): Promise<{ code: number | null; output: string }> {
  const folder = tempFolder('cli');
  const child = launch(folder.path, env, { args, entry });
  const code = await child.exited;
  await folder.remove();
  return { code, output: child.output() };
}
