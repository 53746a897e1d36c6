import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { inProject, programPath, run, startReplica } from '../../scripts/harness/index.js';
import type { Replica } from '../../scripts/harness/index.js';
import { stockClient } from './support.js';

describe('one replica on SQLite, as `npm start` runs it', () => {
  let replica: Replica;
  beforeAll(async () => void (replica = await startReplica({}, { args: ['--demo'] })));
  afterAll(async () => void (await replica.stop()));

  test('the steps in docs/stock.md and docs/locations.md work as written', async () => {
    await programPath('curl');
    const page = ['stock', 'locations']
      .map((name) => readFileSync(inProject(`docs/${name}.md`), 'utf8'))
      .join('');
    const commands = Array.from(page.matchAll(/```sh\n(.*?)```/gs), ([, block]) => block).join('');
    // A comment that starts with a quote is a part of what its command prints.
    const claim = / +# (".*)$/gm;
    const claims = Array.from(commands.matchAll(claim), ([, text]) => text);
    const script = commands
      .replace('http://127.0.0.1:3000', replica.url)
      .replace(claim, '; echo @@');
    const outputs = (await run('sh', ['-ec', script], { cwd: replica.folder })).split('@@');
    expect(claims).not.toEqual([]);
    expect(outputs.slice(0, -1)).toEqual(claims.map((text) => expect.stringContaining(text)));
  });

  test('a sale and its key survive kill -9', async () => {
    const token = readFileSync(join(replica.folder, 'data/admin-token'), 'utf8').trim();
    const stock = stockClient(replica.url, token);
    const sell = () => stock.deduct({ 'MUG-BLUE': 1 }, { key: 'sale' });
    const [onHand] = await stock.level('MUG-BLUE');
    const sale = await sell();
    await replica.restart();
    expect(await stock.level('MUG-BLUE')).toEqual([onHand - 1, 0]);
    expect(await sell()).toMatchObject({ replayed: true, body: sale.body });
  });
});
