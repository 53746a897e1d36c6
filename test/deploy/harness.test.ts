import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { type AddressInfo, connect, createServer } from 'node:net';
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
import { forThisTest } from './support.js';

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

  it('relays while the test keeps its own thread busy', async () => {
    const server = await sharedMysql();
    const proxy = await forThisTest(startProxy(server.port));
    const greet = `net.connect(${proxy.port}, '127.0.0.1').on('data', () => process.exit(7))`;
    expect(spawnSync(process.execPath, ['-e', greet], { timeout: 20_000 }).status).toBe(7);
  });

  it('strikes what is sent right after the fault was armed', async () => {
    const echo = createServer((socket) => socket.pipe(socket)).listen(0, '127.0.0.1');
    await once(echo, 'listening');
    const proxy = await startProxy((echo.address() as AddressInfo).port);
    const client = connect({ port: proxy.port, host: '127.0.0.1', noDelay: true });
    onTestFinished(() => proxy.stop().then(() => void echo.close()));
    client.on('data', (chunk) => chunk.includes('?') && client.emit('echo'));
    for (let n = 0; n < 500; n++) {
      const echoed = once(client, 'echo');
      // The proxy may read this chunk and the next as one.
      client.write('.');
      const trap = proxy.intercept({ match: '?', action: 'hold' });
      client.write('?');
      expect(await Promise.race([trap.hit.then(() => 'held'), echoed])).toBe('held');
      trap.release();
      await echoed;
    }
    client.end();
  });
});
