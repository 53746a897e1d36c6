import {
  inStatements,
  replaceStatements,
  type NewRow,
  type Statement,
} from '../../platform/database/bulk-sql.js';
import type { Order } from '../orders/order.js';

export function selectOrders(ids: number[]): Iterable<Statement> {
  return inStatements('SELECT id, content FROM stock_order WHERE id', new Set(ids));
}

export function toOrders(selected: unknown[]): Map<number, Order> {
  const rows = selected as { id: number; content: string }[];
  return new Map(
    rows.map(({ id, content }) => [id, { id, ...(JSON.parse(content) as Omit<Order, 'id'>) }]),
  );
}

/** A new order's id is that of its operation, which is inserted in the same round trip. */
export function saveOrders(
  orders: (Omit<Order, 'id'> & { id: NewRow[string] })[],
): Iterable<Statement> {
  const rows = orders.map(({ id, ...content }) => ({ id, content: JSON.stringify(content) }));
  return replaceStatements('stock_order', rows);
}
