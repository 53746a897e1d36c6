import { z } from 'zod';

const count = z.int().nonnegative();

/** What is wrong with a replica: part of both its readiness and its report. */
export const conditionSchema = z.object({
  degraded: z
    .array(z.enum(['database', 'redis']))
    .describe('What this replica cannot reach, or cannot fully use'),
  problems: z
    .array(z.object({ dependency: z.string(), cause: z.string(), fix: z.string() }))
    .optional()
    .describe('Why each is degraded, and what to do about it'),
  shedding: z
    .array(z.string())
    .optional()
    .describe('The reasons for which work was shed in the last ten seconds'),
});
export type Condition = z.output<typeof conditionSchema>;

/**
 * Replicas of two releases read each other's reports. So a field added later must be optional, and
 * an enum must not gain a value: the older replica would drop the whole report.
 */
export const replicaReportSchema = z
  .object({
    id: z.string(),
    version: z.string(),
    startedAt: z.iso.datetime(),
    uptimeMs: count.describe('When the counters were read: the time base for rates'),
    ...conditionSchema.shape,
    shed: z.record(z.string(), count).optional().describe('Work refused for overload, by reason'),
    residentBytes: count,
    requests: z.object({ answered: count, failed: count.describe('Answered with a 5xx') }),
    database: z
      .object({
        reruns: z.record(z.string(), count).describe('Transactions run again after a lost race'),
      })
      .optional(),
    cache: z.object({
      reads: z
        .object({ memory: count, shared: count, database: count, joined: count, stale: count })
        .describe('By where the answer came from; `joined` shared the load of another read'),
      loads: count.describe('From the database, background refreshes included'),
      ruledOut: count.describe('Absent ids that a Bloom filter turned away'),
      writes: count,
      failures: z.record(z.string(), count).describe('Errors that no request got, by operation'),
      entries: count.describe('In memory now'),
      bytes: count.describe('In memory now'),
      followsBinlog: z.boolean(),
    }),
    locks: z.object({
      acquired: count,
      waited: count.describe('Calls that had to wait'),
      waitMs: count.describe('How long they waited in all'),
      busy: count.describe('Waits that ran out'),
      unavailable: count.describe('Calls that could not reach Redis'),
      lost: count.describe('Holds that ended before their work did'),
      errors: count.optional().describe('Failures in the background, which are logged'),
    }),
    stock: z.object({
      orders: count.describe('Deductions and confirmations that were applied'),
      operations: z
        .record(
          z.string(),
          z.object({ applied: count, replayed: count, refused: count, failed: count }),
        )
        .describe('By kind, such as `deduction` or `reservation`'),
      saleOrders: z
        .record(z.string(), count)
        .optional()
        .describe(
          'Requests with a line in a flash sale, by outcome or by the code of their refusal',
        ),
      lockFreeRefusals: count.optional().describe('Those that were refused with no row lock'),
      batches: count.describe('Transactions committed'),
      batchedOperations: count.describe('Operations that they decided'),
      deferrals: count.optional().describe('Operations put back because a row was locked'),
      rowWaitTimeouts: count.optional().describe('Batches that gave up waiting for a row'),
      queueLength: count.describe('Operations that await their answer now'),
    }),
    sales: z
      .object({
        byStatus: z.record(z.string(), count).describe('The flash sales that this replica knows'),
        warmFailures: count.describe('Failed tries to read them, or to load their products ahead'),
      })
      .optional(),
    events: z
      .object({
        lastId: count.describe('Of the newest event that this replica has seen'),
        numbered: count,
        pruned: count,
        failures: count.describe('Polls and passes of numbering that failed'),
        lagMs: count.describe('The age of the oldest committed event that is not numbered yet'),
        waiters: count.describe('Readers that wait for an event now'),
      })
      .optional(),
    webhooks: z
      .object({
        byStatus: z.record(z.string(), count).describe("The whole shop's, now"),
        lagSeconds: z.number().describe('The age of the oldest event that an active one awaits'),
        delivered: count,
        failures: z.record(z.string(), count).describe('By reason'),
      })
      .optional(),
    search: z
      .object({
        state: z.string().describe('Of the index: `building`, `ready`, `rebuilding` or `off`'),
        products: count.describe('In the index now'),
        productsRead: count.describe('From the database, for the index'),
        builds: count.describe('Finished reads of the whole catalog'),
        failures: count.describe('Updates of the index that failed, or were too slow to wait for'),
        answers: z.object({ current: count, stale: count }),
      })
      .optional(),
    jobFailures: z.record(z.string(), count).optional().describe('Failed runs, by background job'),
    retention: z
      .object({
        rows: z.object({ forgotten: count, packed: count, folded: count }),
        failures: count,
      })
      .optional()
      .describe('The work on old receipts and ledger rows. Version 0.1.0 reports none.'),
  })
  .meta({ id: 'ReplicaReport', description: 'Counters are totals since the replica started' });
export type ReplicaReport = z.output<typeof replicaReportSchema>;

export const statusSchema = z.object({
  answeredBy: z.string().describe('The id of the replica that was asked'),
  redis: z
    .enum(['up', 'down', 'none'])
    .describe('Unless it is `up`, the replica that was asked can list only itself'),
  replicas: z.array(replicaReportSchema),
});
export type Status = z.output<typeof statusSchema>;
