import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { inProject, startReplica } from '../../scripts/harness/index.js';
import { runAsWritten } from './support.js';

const read = (path: string) => readFileSync(inProject(path), 'utf8');

test("the README's tour works as written", async () => {
  const replica = await startReplica({}, { args: ['--demo'] });
  onTestFinished(async () => void (await replica.stop()));
  const [, tour] = /## A tour.*?```sh\n(.*?)```/s.exec(read('README.md'))!;

  await runAsWritten(tour, replica);
});

test('every link between the pages leads somewhere', () => {
  const pages = readdirSync(inProject('docs')).filter((name) => name.endsWith('.md'));
  const anchorsOf = (page: string) =>
    [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = ['README.md', ...pages.map((name) => `docs/${name}`)].flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)]
      .filter(([, file, anchor]) => {
        const target = file ? join(dirname(page), file) : page;
        return !existsSync(inProject(target)) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});
