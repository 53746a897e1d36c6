import { Cache1798000000001 } from './1798000000001-cache.js';
import { Users1798000000002 } from './1798000000002-users.js';
import { Stock1798000000003 } from './1798000000003-stock.js';
import { Catalog1798000000004 } from './1798000000004-catalog.js';
import { Retention1798000000005 } from './1798000000005-retention.js';
import { Tokens1798000000007 } from './1798000000007-tokens.js';
import { Events1798000000008 } from './1798000000008-events.js';
import { ProductFields1798000000009 } from './1798000000009-product-fields.js';
import { Webhooks1798000000010 } from './1798000000010-webhooks.js';
import { Sales1798000000011 } from './1798000000011-sales.js';
import { Locations1798000000012 } from './1798000000012-locations.js';
import { CatalogTasks1798000000013 } from './1798000000013-catalog-tasks.js';
import { SaleEvents1798000000016 } from './1798000000016-sale-events.js';

/**
 * In order. A released migration is never edited. MySQL cannot roll back a change of schema, so
 * each must be safe to run again after a crash half-way.
 */
export const migrations = [
  Cache1798000000001,
  Users1798000000002,
  Stock1798000000003,
  Catalog1798000000004,
  Retention1798000000005,
  Tokens1798000000007,
  Events1798000000008,
  ProductFields1798000000009,
  Webhooks1798000000010,
  Sales1798000000011,
  Locations1798000000012,
  CatalogTasks1798000000013,
  SaleEvents1798000000016,
];
