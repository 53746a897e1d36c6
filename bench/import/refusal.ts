import assert from 'node:assert/strict';
import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { residentMb, withPeakMemory, type Context, type Row } from '../support/index.js';
import { HEADERS, startShop } from './shop.js';

/** With no Content-Length, so that the replica finds out only by reading. */
export async function refusal(context: Context): Promise<Row> {
  const { replica } = await startShop(context, {});
  const megabytes = 500;
  const before = await residentMb(replica.pid);
  const { result, peakMb } = await withPeakMemory(replica.pid, async () => {
    const upload = request(`${replica.url}/imports/products`, { method: 'POST', headers: HEADERS });
    const answered = once(upload, 'response') as Promise<[IncomingMessage]>;
    const megabyte = Buffer.alloc(2 ** 20, 'a');
    for (let sent = 0; sent < megabytes; sent++) {
      await new Promise((written) => upload.write(megabyte, written));
    }
    const [response] = await answered;
    upload.destroy();
    return response.statusCode;
  });
  assert.equal(result, 413);
  const name = `Memory taken by refusing a stream of ${megabytes} MB`;
  return { name, value: peakMb - before, unit: 'MB', target: { atMost: 150 }, detail: true };
}
