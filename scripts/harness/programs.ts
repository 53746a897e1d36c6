import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { inProject } from './paths.js';
import { run } from './process.js';

export const IS_ROOT = process.getuid?.() === 0;

/** PostgreSQL and OpenSearch refuse to run as root, so under root they run as `nobody`. */
export const NOBODY = { uid: 65_534, gid: 65_534 };

/** The programs that tests and benchmarks need: their binaries, and their package by manager. */
const PROGRAMS = {
  mysql: {
    binaries: ['mariadbd', 'mysqld'],
    conda: ['mysql-server=8.4'],
    apt: ['mariadb-server'],
    brew: ['mariadb'],
  },
  mysqldump: {
    binaries: ['mysqldump'],
    conda: ['mysql-client=8.4'],
    apt: ['mariadb-client'],
    brew: ['mariadb'],
  },
  postgres: {
    binaries: ['initdb'],
    // Under root it runs as another user, who may not be able to read the project's folder.
    conda: IS_ROOT ? undefined : ['postgresql'],
    apt: ['postgresql'],
    brew: ['postgresql'],
  },
  curl: { binaries: ['curl'], conda: ['curl'], apt: ['curl'], brew: ['curl'] },
  redis: {
    binaries: ['redis-server'],
    conda: ['redis-server'],
    apt: ['redis-server'],
    brew: ['redis'],
  },
  nginx: { binaries: ['nginx'], conda: ['nginx'], apt: ['nginx-light'], brew: ['nginx'] },
  openssl: { binaries: ['openssl'], conda: ['openssl'], apt: ['openssl'], brew: ['openssl'] },
  chromium: {
    binaries: ['chromium', 'chromium-browser', 'google-chrome'],
    conda: undefined,
    apt: ['chromium'],
    brew: ['chromium'],
  },
  wrk: { binaries: ['wrk'], conda: undefined, apt: ['wrk'], brew: ['wrk'] },
  meilisearch: {
    binaries: ['meilisearch'],
    conda: ['meilisearch=1.5'],
    apt: undefined,
    brew: undefined,
  },
  opensearch: {
    binaries: ['opensearch'],
    conda: ['opensearch=3.5'],
    apt: undefined,
    brew: undefined,
  },
};

export type Program = keyof typeof PROGRAMS;

/** What `npm test` needs, but for a browser and PostgreSQL. */
export const TEST_PROGRAMS: Program[] = ['mysql', 'mysqldump', 'redis', 'nginx', 'openssl', 'curl'];

const CONDA_PREFIX = inProject('.servers');

/** Read each time, as a version's folder appears when it is installed. */
function debianPostgresFolders(): string[] {
  const root = '/usr/lib/postgresql';
  return existsSync(root) ? readdirSync(root).map((version) => join(root, version, 'bin')) : [];
}

/** Debian keeps servers in sbin, which a user's PATH lacks. */
export const SEARCH_PATH = [
  ...(process.env.PATH?.split(delimiter).filter(Boolean) ?? []),
  '/usr/local/sbin',
  '/usr/sbin',
  '/sbin',
  join(CONDA_PREFIX, 'bin'),
];

/** The first folder that has any of `names` wins. */
export function findBinary(...names: string[]): string | undefined {
  return [...SEARCH_PATH, ...debianPostgresFolders()]
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find((file) => existsSync(file));
}

const locate = (program: Program): string | undefined => findBinary(...PROGRAMS[program].binaries);

/** The ways this machine could install `programs`, best first, each a list of commands. */
function installers(programs: Program[]): string[][][] {
  const packages = (manager: 'conda' | 'apt' | 'brew'): string[] =>
    programs.flatMap((program) => PROGRAMS[program][manager] ?? []);
  const hasAll = (manager: 'conda' | 'apt' | 'brew'): boolean =>
    programs.every((program) => PROGRAMS[program][manager]);
  const ways: string[][][] = [];
  const conda = findBinary('micromamba', 'mamba', 'conda');
  if (conda && hasAll('conda')) {
    const verb = existsSync(join(CONDA_PREFIX, 'conda-meta')) ? 'install' : 'create';
    const channel = ['--override-channels', '-c', 'conda-forge'];
    ways.push([[conda, verb, '-y', '-p', CONDA_PREFIX, ...channel, ...packages('conda')]]);
  }
  if (findBinary('apt-get') && hasAll('apt')) {
    const apt = IS_ROOT ? ['apt-get'] : ['sudo', '-n', 'apt-get'];
    ways.push([
      [...apt, 'update'],
      [...apt, 'install', '-y', '--no-install-recommends', ...packages('apt')],
    ]);
  }
  if (findBinary('brew') && hasAll('brew')) ways.push([['brew', 'install', ...packages('brew')]]);
  return ways;
}

/** Installs those of `programs` that are missing, or fails with the command that would. */
export async function ensurePrograms(...programs: Program[]): Promise<void> {
  const missing = programs.filter((program) => !locate(program));
  if (missing.length === 0) return;
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  for (const commands of installers(missing)) {
    try {
      for (const [command, ...args] of commands) {
        console.error(`Missing ${missing.join(', ')}. Running: ${command} ${args.join(' ')}`);
        await run(command!, args, { env });
      }
      if (missing.every(locate)) return;
    } catch (error) {
      console.error((error as Error).message.slice(-1000));
    }
  }
  const [command, manager] =
    process.platform === 'darwin'
      ? (['brew install', 'brew'] as const)
      : (['sudo apt-get install', 'apt'] as const);
  const packages = missing.flatMap((program) => PROGRAMS[program][manager] ?? []).join(' ');
  const remedy = packages ? `Run: ${command} ${packages}` : 'Install micromamba, and try again.';
  throw new Error(`Could not install ${missing.join(', ')}. ${remedy}`);
}

/** The path of a program's binary, installed first if need be. */
export async function programPath(program: Program): Promise<string> {
  await ensurePrograms(program);
  return locate(program)!;
}
