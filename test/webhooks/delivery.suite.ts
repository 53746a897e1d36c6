import { expect, it } from 'vitest';
import { EventLog, type NewEvent } from '../../src/events/index.js';
import { Database } from '../../src/platform/database/database.js';
import { HOUR, type Webhooks } from './webhooks-of.js';
import { arrived, subjects, verify } from './support.js';

export function delivery({ shop, moveClock, subscribe, emit, metric }: Webhooks) {
  it('sends each later event once, in order, as the feed has it and signed', async () => {
    await emit();
    const { receiver, secret, read, caughtUp } = await subscribe();
    const { cursor } = await read();
    const delivered = await metric('catalog_webhook_deliveries_total');
    // More than a page, and not only ASCII.
    const events = Array.from({ length: 120 }, (_, n): NewEvent => {
      return { type: 'product.created', data: { id: n + 1, slug: '茶', skus: ['é'] } };
    });
    await shop.app
      .get(Database)
      .transaction((tx) => shop.app.get(EventLog).append(tx, events, null));

    const requests = await arrived(receiver, 120);
    await caughtUp();
    const { items } = (await shop.admin.get(`/events?after=${cursor}&limit=1000`)).body;
    expect(requests.map((request) => verify(secret, request))).toEqual(items);
    expect(new Set(requests.map(({ headers }) => headers['webhook-id'])).size).toBe(120);
    expect(requests[0]).toMatchObject({
      method: 'POST',
      headers: { 'content-type': 'application/json' },
    });
    expect(() => verify(secret, { ...requests[0], body: requests[1].body })).toThrow();
    expect(await metric('catalog_webhook_deliveries_total')).toBe(delivered + 120);
  });

  it('signs with the old secrets too until the overlap of a rotation ends', async () => {
    const { receiver, path, secret: first } = await subscribe();
    const rotate = async (body?: object): Promise<string> =>
      (await shop.admin.post(`${path}/rotate-secret`).send(body).expect(200)).body.secret;
    async function accepted(...secrets: string[]) {
      const count = receiver.requests.length;
      await emit();
      const request = (await arrived(receiver, count + 1))[count];
      return secrets.filter((secret) => {
        try {
          return verify(secret, request);
        } catch {
          return false;
        }
      });
    }

    const [second, third] = [await rotate(), await rotate()];
    expect(await accepted(first, second, third)).toEqual([first, second, third]);
    moveClock(24 * HOUR);
    expect(await accepted(first, second, third)).toEqual([third]);
    const fourth = await rotate({ overlapSeconds: 0 });
    expect(await accepted(third, fourth)).toEqual([fourth]);
    for (const read of [shop.admin.get(path), shop.admin.get('/admin/webhooks')]) {
      expect((await read.expect(200)).text).not.toMatch(/whsec_|secret/);
    }
  });

  it('sends only its types, moves past the others, and follows a change of types', async () => {
    const { receiver, patch, read, shows } = await subscribe(200, ['category.deleted']);
    const [first, second] = await emit(2);
    await shop.admin.delete(`/categories/${second}`).expect(204);
    await arrived(receiver, 1);
    await emit();
    const { cursor } = (await shop.admin.get('/events?after=now')).body;
    expect((await read()).lag).toEqual({ events: 0, seconds: 0 });
    moveClock(HOUR);
    await shows({ cursor });

    await patch({ types: null }).expect(200);
    await shop.admin.patch(`/categories/${first}`).send({ name: 'Renamed' }).expect(200);
    await arrived(receiver, 2);
    expect(subjects(receiver)).toEqual([second, first]);
  });
}
