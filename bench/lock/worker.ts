import { fork } from 'node:child_process';
import { once } from 'node:events';
import { inProject } from '../../scripts/harness/index.js';
import type { Contestant } from './contestants.js';
import type { jobs } from './jobs.js';

type Jobs = typeof jobs;

export interface Worker {
  do<J extends keyof Jobs>(job: J, input: Parameters<Jobs[J]>[1]): ReturnType<Jobs[J]>;
  stop(): Promise<unknown>;
}

/** A process that uses one contestant, and ends when this one does. */
export async function startWorker(contestant: Contestant, redisUrl: string): Promise<Worker> {
  const child = fork(inProject('bench/lock/worker-main.ts'), [contestant, redisUrl], {
    execArgv: ['--expose-gc', '--import', import.meta.resolve('tsx')],
    // Under the root's tsconfig, tsx would take redlock's type declarations for its code.
    env: { ...process.env, TSX_TSCONFIG_PATH: inProject('examples/tsconfig.json') },
  });
  const exited = once(child, 'exit');
  async function reply(): Promise<unknown> {
    const message = await Promise.race([once(child, 'message'), exited.then(() => undefined)]);
    if (!message) throw new Error(`The worker for ${contestant} ended`);
    return message[0];
  }
  await reply();
  return {
    do: (job, input) => (child.send([job, input]), reply() as never),
    stop: () => (child.kill(), exited),
  };
}
