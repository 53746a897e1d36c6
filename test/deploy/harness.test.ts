import { existsSync } from 'node:fs';
import { describe, expect, it, onTestFinished } from 'vitest';
import {
  inProject,
  isFree,
  queryDatabase,
  redisClient,
  startProcess,
  startProxy,
  startRedis,
} from '../../scripts/harness/index.js';
import { freshDatabase, sharedMysql } from '../support/servers.js';

describe('the harness', () => {
  it('leaves no server or folder behind when its process is killed', async () => {
    const script = `
      const { startRedis } = await import(${JSON.stringify(inProject('scripts/harness/redis.ts'))});
      const redis = await startRedis();
      redis.freeze();
      console.log(JSON.stringify({ port: redis.port, folder: redis.folder }));`;
    const args = ['--import', 'tsx', '--input-type=module', '--eval', script];
    const parent = startProcess(process.execPath, args);
    const { port, folder } = JSON.parse((await parent.waitForOutput(/{.*}/))[0]);
    expect([await isFree(port), existsSync(folder)]).toEqual([false, true]);

    await parent.kill();

    await expect.poll(() => existsSync(folder), { timeout: 20_000 }).toBe(false);
    expect(await isFree(port)).toBe(true);
  });

  it("records one database's statements and no other's", async () => {
    const [mysql, ours, theirs] = [
      await sharedMysql(),
      await freshDatabase(),
      await freshDatabase(),
    ];
    const statements = await mysql.statementsDuring(ours, async () => {
      await queryDatabase(ours, 'SELECT 1');
      await queryDatabase(theirs, 'SELECT 2');
    });
    expect(statements).toEqual(['SELECT 1']);
  });

  it('holds a request, and cuts a connection after the server has acted', async () => {
    const redis = await startRedis();
    const proxy = await startProxy(redis.port);
    onTestFinished(async () => void (await Promise.all([proxy.stop(), redis.stop()])));
    const client = redisClient(proxy.route(redis.url));

    const held = proxy.intercept({ match: 'INCR', action: 'hold' });
    const first = client.command('INCR', 'n');
    await held.hit;
    expect(await redis.command('GET', 'n')).toBeNull();
    held.release();
    expect(await first).toBe(1);

    proxy.intercept({ match: 'INCR', onReply: true, action: 'cut' });
    await expect(client.command('INCR', 'n')).rejects.toThrow('closed');
    expect(await redis.command('GET', 'n')).toBe('2');
  });
});
