import { createRequire } from 'node:module';
import { inProject, startReplica, type Env } from '../../../scripts/harness/index.js';

/** One copy of the coordination example, with `get` for its routes. */
export async function startExample(env: Env) {
  const copy = await startReplica(
    { ...env, TSX_TSCONFIG_PATH: inProject('examples/tsconfig.json') },
    {
      entry: 'examples/coordination/main.ts',
      execArgv: ['--import', createRequire(import.meta.url).resolve('tsx')],
      readyPath: '/read',
    },
  );
  async function get(path: string, signal?: AbortSignal) {
    const response = await fetch(copy.url + path, { signal });
    return { status: response.status, ...((await response.json()) as any) };
  }
  return Object.assign(copy, { get });
}
