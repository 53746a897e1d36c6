// One process with one cache library in front of the table `item`. Every route answers a number.
import { createServer } from 'node:http';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { DataSource } from 'typeorm';
import { LIBRARIES, type LibraryName } from './libraries.js';

const KEYS = 1000;
/** The row that is written. The others are only read. */
const CHANGING_ID = 0;

const { DATABASE_URL, REDIS_URL, LIBRARY, ALONE, PORT } = process.env;
const database = await new DataSource({ type: 'mysql', url: DATABASE_URL }).initialize();
const library = await LIBRARIES[LIBRARY as LibraryName](database, REDIS_URL!, ALONE === 'true');

let loads = 0;
const read = (id: number): Promise<{ version: number }> =>
  library.read(id, async () => {
    loads++;
    const [row] = await database.query<[{ version: number }]>('SELECT * FROM item WHERE id = ?', [
      id,
    ]);
    return { ...row };
  });

async function readAll(): Promise<void> {
  for (let id = 1; id <= KEYS; id++) await read(id);
  // Timers and sockets get their turn, as they would in a server.
  await yieldToEventLoop();
}

async function hitsPerSecond(seconds: number): Promise<number> {
  await readAll();
  const [startedAt, loadsBefore] = [performance.now(), loads];
  let reads = 0;
  for (; performance.now() < startedAt + seconds * 1000; reads += KEYS) await readAll();
  return ((reads - (loads - loadsBefore)) / (performance.now() - startedAt)) * 1000;
}

const ROUTES: Record<string, (argument: number) => Promise<number>> = {
  hits: hitsPerSecond,
  read: async () => (await read(CHANGING_ID)).version,
  async write(version) {
    const update = 'UPDATE item SET version = ? WHERE id = ?';
    await library.write(CHANGING_ID, (db) => db.query(update, [version, CHANGING_ID]));
    return version;
  },
};

createServer((request, response) => {
  const [, route, argument] = request.url!.split('/');
  ROUTES[route!]!(Number(argument)).then(
    (answer) => response.end(String(answer)),
    (error: Error) => response.writeHead(500).end(error.stack),
  );
}).listen(Number(PORT), '127.0.0.1');
