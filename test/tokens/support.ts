import { randomUUID } from 'node:crypto';
import { clientOf, type Shop } from '../support/shop.js';

/** A new named token, with a client of the shop that made it. */
export async function issue(shop: Shop, ...scopes: string[]) {
  const request = shop.admin.post('/admin/tokens').send({ name: randomUUID(), scopes });
  const { id, name, token } = (await request.expect(201)).body;
  return { id, name, token, client: clientOf(shop.url, token) };
}

export const statusOn = async (shop: Shop, token: string) =>
  (await clientOf(shop.url, token).get('/token')).status;
