import { type ChildProcess, fork } from 'node:child_process';
import { join } from 'node:path';
import type { PoolRunnerInitializer } from 'vitest/node';
import { ifAbandoned } from '../../scripts/harness/cleanup.js';

/**
 * Vitest's `forks` pool, except that each worker is `detached`, as each server of the harness is.
 *
 * That starts a session, and Linux shares the processor among sessions before it shares it among
 * their processes (autogroup, in `man 7 sched`). In one session, four workers together get as much
 * as one server. The shops and proxies inside them then stall long enough to look like an outage.
 */
export const detachedForks: PoolRunnerInitializer = {
  name: 'detached-forks',
  createPoolWorker({ distPath, env, execArgv }) {
    let worker: ChildProcess;
    let exited: Promise<unknown>;
    return {
      name: detachedForks.name,
      cacheFs: true,
      async start() {
        const options = { env, execArgv, detached: true, serialization: 'advanced' } as const;
        worker = fork(join(distPath, 'workers/forks.js'), options);
        // Ctrl-C does not reach another session.
        const dismiss = ifAbandoned('kill -s KILL "$1"', String(worker.pid));
        exited = new Promise((resolve) => worker.once('exit', resolve)).then(dismiss);
      },
      async stop() {
        worker.kill('SIGKILL');
        await exited;
      },
      on: (event, listener) => worker.on(event, listener),
      off: (event, listener) => worker.off(event, listener),
      send: (message) => worker.send(message),
      deserialize: (data) => data,
    };
  },
};
