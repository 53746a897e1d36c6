import { Webhook as Verifier } from 'standardwebhooks';
import { vi } from 'vitest';
import type { Received, Receiver } from '../../scripts/harness/index.js';
import type { clientOf } from '../support/shop.js';

export type Client = ReturnType<typeof clientOf>;

/** As a receiver's `answer`: the request waits until the test answers it. */
export const hold = () => undefined;

export const eventually = <T>(check: () => T | Promise<T>) =>
  vi.waitFor(check, { timeout: 30_000, interval: 20 });

/** The receiver's requests, once it has had `count` of them. */
export function arrived(receiver: Receiver, count: number) {
  return eventually(() => {
    const { requests } = receiver;
    if (requests.length < count) throw new Error(`${requests.length} of ${count} have arrived`);
    return requests;
  });
}

/** Throws unless the `standardwebhooks` package accepts the delivery. */
export const verify = (secret: string, { body, headers }: Received) =>
  new Verifier(secret).verify(body, headers as Record<string, string>);

/** For each request so far, the id of the category or product that its event is about. */
export const subjects = ({ requests }: Receiver): number[] =>
  requests.map(({ body }) => JSON.parse(body).data.id);

let serial = 0;

/** Makes one event for each, and returns the categories' ids. */
export async function addCategories(admin: Client, count: number) {
  const ids: number[] = [];
  while (ids.length < count) {
    const created = admin.post('/categories').send({ name: `Category ${++serial}` });
    ids.push((await created.expect(201)).body.id);
  }
  return ids;
}

export async function addWebhook(admin: Client, url: string, types?: string[]) {
  const { body } = await admin.post('/admin/webhooks').send({ url, types }).expect(201);
  const path = `/admin/webhooks/${body.id}`;
  return {
    id: body.id as number,
    secret: body.secret as string,
    path,
    read: async () => (await admin.get(path).expect(200)).body,
    patch: (changes: object) => admin.patch(path).send(changes),
  };
}
