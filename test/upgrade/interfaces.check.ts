import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { buildRelease, inProject, run, runCli, tempFolder } from '../../scripts/harness/index.js';
import { parseSettings } from '../../src/platform/config/settings.js';
import { differences } from './compare/answers.js';
import { commandsIn, flagsIn, lost } from './compare/names.js';

// What programs and deployments rely on, as far as it shows without a running shop.
const release = await buildRelease();
const inRelease = (path: string) => join(release.root, path);
const read = (path: string) => readFile(path, 'utf8');

it('every setting takes the values that it took, and has its default', async () => {
  const source = await read(inRelease('src/platform/config/settings.ts'));
  const released = await import(inRelease('dist/platform/config/settings.js'));
  const names = source.match(/(?<=^ {2})[A-Z_]+(?=:)/gm)!;
  const servers = {
    DATABASE_URL: 'mysql://user:p%40ss@db.example/shop',
    DATABASE_TLS: 'verify',
    REDIS_URL: 'rediss://cache.example:6380/1',
    ADMIN_TOKEN: 'a'.repeat(16),
  };
  const values = new Set([
    // Every limit and every choice that the release's source names.
    ...source.match(/\b\d[\d_]*/g)!.map((number) => number.replaceAll('_', '')),
    ...source.match(/(?<=')\w+(?=')/g)!,
    ...Object.values(servers),
    ...['true', 'false', 'yes', 'eur', '*', 'https://a.example, http://b.example:8080'],
    ...[`${'b'.repeat(16)},${'c'.repeat(16)}`, 'redis://a:1,redis://b:1,redis://c:1'],
    inProject('package.json'),
  ]);

  const changed = (env: Record<string, string>): string[] | undefined => {
    let expected;
    try {
      expected = released.parseSettings(env);
    } catch {
      return undefined;
    }
    return differences(expected, parseSettings(env));
  };
  expect(changed({})).toEqual([]);
  for (const name of names) {
    const accepted = [{}, servers]
      .flatMap((base) => [...values].map((value) => changed({ ...base, [name]: value })))
      .filter(Boolean);
    expect(accepted.length, `values tried for ${name}`).toBeGreaterThan(0);
    expect(accepted.flat(), name).toEqual([]);
  }
});

it('every command is there, with its flags', async () => {
  const help = async (command: string[], entry?: string) =>
    (await runCli([...command, '--help'], {}, { entry })).output;
  const commands = commandsIn(await help([], release.entry));
  expect(commands).toContain('import');
  expect(lost(commands, commandsIn(await help([])))).toEqual([]);
  for (const command of [[], ...commands.map((name) => [name])]) {
    const [before, now] = await Promise.all([help(command, release.entry), help(command)]);
    expect(lost(flagsIn(before), flagsIn(now)), `flags of ${command}`).toEqual([]);
  }
});

it('no released migration has been edited', async () => {
  const files = (await readdir(inRelease('src/migrations'))).filter((name) => /^\d/.test(name));
  expect(files).not.toEqual([]);
  for (const path of files.map((name) => `src/migrations/${name}`)) {
    expect(await read(inProject(path)), path).toBe(await read(inRelease(path)));
  }
});

describe('the package', async () => {
  const [released, current] = await Promise.all(
    [inRelease, inProject].map(async (within) => JSON.parse(await read(within('package.json')))),
  );
  const folder = tempFolder('types');
  afterAll(folder.remove);

  it('has another version, which keeps its Redis entries apart from the release’s', () => {
    expect(current.version).not.toBe(released.version);
  });

  it('keeps its command, its entry points and what `lock` exports', async () => {
    for (const field of ['bin', 'exports']) {
      expect(lost(Object.keys(released[field]), Object.keys(current[field]))).toEqual([]);
    }
    const script = "console.log(Object.keys(await import('catalog-service/lock')).join(' '))";
    const exportsIn = async (cwd: string) =>
      (await run(process.execPath, ['--input-type=module', '-e', script], { cwd })).split(/\s/);
    const before = await exportsIn(release.root);
    expect(before).toContain('LockService');
    expect(lost(before, await exportsIn(inProject()))).toEqual([]);
  });

  it('keeps the types of `lock`', async () => {
    const compilerOptions = {
      noEmit: true,
      strict: true,
      skipLibCheck: true,
      target: 'es2023',
      module: 'preserve',
      types: ['node'],
      typeRoots: [inProject('node_modules/@types')],
      paths: {
        'released-lock': [inRelease(released.exports['./lock'].types)],
        'current-lock': [inProject(current.exports['./lock'].types)],
        // An application has one copy of these.
        ioredis: [inProject('node_modules/ioredis')],
        '@nestjs/common': [inProject('node_modules/@nestjs/common')],
      },
    };
    const files = [inProject('test/upgrade/fixtures/lock-types.ts')];
    await writeFile(join(folder.path, 'tsconfig.json'), JSON.stringify({ compilerOptions, files }));
    expect(await run(inProject('node_modules/.bin/tsc'), ['-p', folder.path])).toBe('');
  });
});
