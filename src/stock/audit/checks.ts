/** Rows of one table, added up by the keys of their check. */
export interface Sum {
  from: string;
  where?: string;
  /** SQL for each figure. */
  figures: string[];
}

/** Figures that are kept as totals, and the rows that must add up to them. */
export interface Check {
  keys: string[];
  /** As a finding names them. */
  figures: string[];
  kept: Sum;
  expected: Sum;
  /** Goes before the expected figure in a finding. */
  source: string;
  /** The expected figure is a limit, and the kept one may be below it. */
  atMost?: boolean;
}

const HOLDS =
  "stock_reservation JOIN stock_reservation_line ON reservation_id = id AND status = 'held'";
const ELSEWHERE = "location <> 'default'";
const IN_SALE = 'sale_id IS NOT NULL';

export const CHECKS: Check[] = [
  {
    keys: ['sku'],
    figures: ['onHand', 'reserved'],
    kept: { from: 'stock_item', figures: ['on_hand', 'reserved'] },
    expected: { from: 'stock_movement', figures: ['on_hand_delta', 'reserved_delta'] },
    source: 'its ledger says',
  },
  {
    keys: ['sku'],
    figures: ['reserved'],
    kept: { from: 'stock_item', figures: ['reserved'] },
    expected: { from: HOLDS, figures: ['held'] },
    source: 'its reservations hold',
  },
  // What these leave of the totals is at `default`, so that is right if they and the totals are.
  {
    keys: ['sku', 'location'],
    figures: ['onHand', 'reserved'],
    kept: { from: 'stock_level', figures: ['on_hand', 'reserved'] },
    expected: {
      from: 'stock_movement',
      where: ELSEWHERE,
      figures: ['on_hand_delta', 'reserved_delta'],
    },
    source: 'its ledger says',
  },
  {
    keys: ['sku', 'location'],
    figures: ['reserved'],
    kept: { from: 'stock_level', figures: ['reserved'] },
    expected: { from: HOLDS, where: ELSEWHERE, figures: ['held'] },
    source: 'its reservations hold',
  },
  {
    keys: ['sku', 'location'],
    figures: ['unshipped'],
    kept: { from: 'stock_level', figures: ['unshipped'] },
    expected: {
      from: 'stock_movement',
      where: 'unshipped_delta <> 0',
      figures: ['unshipped_delta'],
    },
    source: 'its ledger says',
  },
  {
    keys: ['sku', 'sale_id'],
    figures: ['held', 'sold'],
    kept: { from: 'stock_sale_total', figures: ['held', 'sold'] },
    expected: {
      from: 'stock_movement',
      where: IN_SALE,
      figures: ['sale_held_delta', 'sale_sold_delta'],
    },
    source: 'its ledger says',
  },
  {
    keys: ['sku', 'sale_id'],
    figures: ['held'],
    kept: { from: 'stock_sale_total', figures: ['held'] },
    expected: { from: HOLDS, where: IN_SALE, figures: ['quantity'] },
    source: 'its reservations hold',
  },
  {
    keys: ['sku', 'sale_id', 'customer'],
    figures: ['held and sold'],
    kept: { from: 'stock_sale_customer', figures: ['units'] },
    expected: {
      from: 'stock_movement',
      where: 'customer IS NOT NULL',
      figures: ['sale_held_delta + sale_sold_delta'],
    },
    source: 'its ledger says',
  },
  limit(['sku', 'sale_id'], 'stock_sale_total', 'held + sold', 'quota', 'above its quota of'),
  limit(
    ['sku', 'sale_id', 'customer'],
    'stock_sale_customer',
    'units',
    'per_customer',
    'above the limit of',
  ),
];

function limit(
  keys: string[],
  table: string,
  units: string,
  column: string,
  source: string,
): Check {
  const rows = {
    from: `${table} JOIN stock_sale_item USING (sku, sale_id)`,
    where: `${column} IS NOT NULL`,
  };
  const kept = { ...rows, figures: [units] };
  const expected = { ...rows, figures: [column] };
  return { keys, figures: ['held and sold'], kept, expected, source, atMost: true };
}
