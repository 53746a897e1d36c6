import type { EntityManager } from 'typeorm';
import { insertRows } from '../../platform/database/bulk-sql.js';
import type { Location } from '../locations/location.js';

/** In the order in which they are used. Of equal priorities, `default` is first, and then by code. */
export const SELECT_LOCATIONS = `SELECT code, name, priority FROM stock_location
  ORDER BY priority, code <> 'default', code`;

export function listLocations(db: EntityManager): Promise<Location[]> {
  return db.query(SELECT_LOCATIONS);
}

export function insertLocation(
  tx: EntityManager,
  { code, name, priority }: Location,
): Promise<void> {
  return insertRows(tx, 'stock_location', [{ code, name, priority }]);
}
