import { z } from 'zod';
import { pageQuery } from '../../platform/pagination.js';
import { repeatable } from '../../platform/schemas.js';
import { signedQuantity, sku } from '../item.js';
import { locationCode } from '../locations/location.js';
import { RESERVATION_STATUSES } from '../reservation.js';
import { MOVEMENT_TYPES } from '../store/ledger.js';
import { reference } from './requests.js';

const MAX_NAMED_SKUS = 200;
const PAGE_SIZE = pageQuery.parse({}).limit;

const namedSkus = repeatable(sku, MAX_NAMED_SKUS);

export const availabilityQuery = z.object({
  sku: namedSkus,
  detail: z
    .enum(['true', 'false'])
    .optional()
    .catch(undefined)
    .describe('`true` adds how many are left'),
});

const maxAvailable = z
  .preprocess(
    (value) => (typeof value === 'string' && /^-?\d+$/.test(value) ? Number(value) : value),
    signedQuantity,
  )
  .describe('Only SKUs with at most this many available');

/** Named SKUs come in one page, unless the caller sets a limit. */
export const levelsQuery = pageQuery
  .extend({
    sku: namedSkus.optional(),
    location: locationCode.optional().describe('The levels there, in place of the totals'),
    maxAvailable: maxAvailable.optional(),
    limit: pageQuery.shape.limit.unwrap().optional(),
  })
  .transform((query) => ({ ...query, limit: query.limit ?? query.sku?.length ?? PAGE_SIZE }));

const searchQuery = pageQuery.extend({
  sku: sku.optional(),
  reference: reference.optional(),
});

export const movementsQuery = searchQuery.extend({
  // Version 0.1.0 ignored `sort`, so another value is no error.
  sort: z.enum(['id', 'newest']).optional().catch(undefined).describe('By default oldest first'),
  type: z.enum(MOVEMENT_TYPES).optional(),
  location: locationCode.optional(),
});

export const reservationsQuery = searchQuery.extend({
  status: z.enum(RESERVATION_STATUSES).optional(),
});
