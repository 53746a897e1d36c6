import { parse } from 'csv-parse/sync';
import type { Shop } from '../support/shop.js';

export const KINDS = ['categories', 'products', 'stock'] as const;

export function request({ url, env }: Pick<Shop, 'url' | 'env'>, kind: string, init?: RequestInit) {
  const headers = { authorization: `Bearer ${env.ADMIN_TOKEN}` };
  return fetch(`${url}/exports/${kind}`, { headers, ...init });
}

export async function exported(shop: Shop, kind: string) {
  const response = await request(shop, kind);
  const file = Buffer.from(await response.arrayBuffer());
  if (!response.ok) throw new Error(file.toString());
  return file;
}

export const recordsOf = (file: Buffer | string): Record<string, string>[] =>
  parse(file, { bom: true, columns: true });
