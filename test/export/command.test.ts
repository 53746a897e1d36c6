import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { inProject, runCli, tempFolder } from '../../scripts/harness/index.js';
import { importsOf, lines } from '../import/support.js';
import { useShop } from '../support/shop.js';
import { exported } from './support.js';

describe('catalog-service export', () => {
  const shop = useShop('sqlite');
  const folder = tempFolder('export');
  const path = join(folder.path, 'file.csv');
  afterAll(() => folder.remove());
  beforeAll(() =>
    importsOf(shop).products(lines('name,sku,price,quantity', 'Thé,THÉ,4,3')).expect(200),
  );

  test('writes only the file to standard output', async () => {
    const env = { DATA_DIR: shop.env.DATA_DIR };
    const args = [inProject('dist/main.js'), 'export', 'products'];
    const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: folder.path, env });
    expect(stdout).toBe((await exported(shop, 'products')).toString());
  });

  test('writes a stock file with progress, which is edited and imported in another encoding', async () => {
    const exporting = await runCli(['export', 'stock', path], shop.env);
    expect(exporting).toEqual({
      code: 0,
      output: expect.stringContaining('exporting stock: 1 of 1'),
    });
    expect(readFileSync(path)).toEqual(await exported(shop, 'stock'));

    writeFileSync(path, readFileSync(path, 'utf8').slice(1).replace(',3,', ',9,'), 'latin1');
    const { output } = await runCli(
      ['import', 'stock', path, '--encoding', 'latin1', '--dry-run'],
      shop.env,
    );
    expect(output).toContain(`${path}:2: update "THÉ" "default": onHand from 3 to 9`);
    expect(output).toContain('nothing written: 0 created, 1 updated, 0 unchanged; 0 warnings.');
  });

  test('leaves an earlier file as it was if it fails', async () => {
    writeFileSync(path, 'earlier');
    await shop.sql('ALTER TABLE product_content RENAME TO elsewhere');
    const { code, output } = await runCli(['export', 'products', path], shop.env);
    expect([code, output]).toEqual([1, expect.stringContaining('product_content')]);
    expect(readdirSync(folder.path)).toEqual(['file.csv']);
    expect(readFileSync(path, 'utf8')).toBe('earlier');
  });
});
