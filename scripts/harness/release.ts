import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { inProject } from './paths.js';
import { run } from './process.js';

/** The last published version: what upgrades start from, and the benchmarks' baseline. */
export const RELEASE = { version: '0.1.0', commit: '44bb312710f443451268359495e97886d05fa069' };

export interface Release {
  /** Its source, `node_modules` and `dist`. */
  root: string;
  /** The `entry` for `startReplica` and `runCli`. */
  entry: string;
}

const git = (...args: string[]): Promise<string> => run('git', args, { cwd: inProject() });

async function requireHistory(): Promise<void> {
  try {
    await git('cat-file', '-e', `${RELEASE.commit}^{commit}`);
  } catch (cause) {
    throw new Error(
      `Release ${RELEASE.version} is built from commit ${RELEASE.commit}, which this checkout ` +
        'lacks. In a shallow clone, run `git fetch --unshallow`; otherwise clone the repository.',
      { cause },
    );
  }
}

/** Builds in a scratch folder and renames it, so that `root` exists only once it is complete. */
async function buildInto(root: string): Promise<void> {
  const scratch = await mkdtemp(`${root}-partial-`);
  try {
    const archive = join(scratch, 'source.tar');
    await git('-c', 'core.autocrlf=false', 'archive', '--output', archive, RELEASE.commit);
    await run('tar', ['-xf', archive], { cwd: scratch });
    await rm(archive);
    // The release's own `prepare` script builds it.
    const install = ['ci', '--include=dev', '--ignore-scripts=false', '--no-audit', '--no-fund'];
    await run('npm', install, { cwd: scratch });
    await rename(scratch, root).catch((error: unknown) => {
      const builtByAnotherProcess = existsSync(root);
      if (!builtByAnotherProcess) throw error;
    });
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** Builds the release from git history, once, under `RELEASE_BUILD_DIR` or `.releases`. */
export async function buildRelease(): Promise<Release> {
  const folder = inProject(process.env.RELEASE_BUILD_DIR || '.releases');
  const root = join(folder, RELEASE.commit.slice(0, 7));
  if (!existsSync(root)) {
    await requireHistory();
    console.error(`Building release ${RELEASE.version} in ${root}`);
    await mkdir(folder, { recursive: true });
    await buildInto(root);
  }
  return { root, entry: join(root, 'dist/main.js') };
}
