import type { ReplicaReport } from '../status/status.schemas.js';

/** A value, inside one level of keys for each label. */
export type Values = number | { [label: string]: Values };

export interface Series {
  /** By Prometheus's convention, a name that ends in `_total` is a counter. Others are gauges. */
  name: string;
  help: string;
  labels?: string[];
  read: (report: ReplicaReport) => Values;
}

/** A replica's report, as Prometheus series. */
export const SERIES: Series[] = [
  {
    name: 'catalog_build_info',
    help: 'Always 1, with the release as a label',
    labels: ['version'],
    read: ({ version }) => ({ [version]: 1 }),
  },
  {
    name: 'catalog_degraded',
    help: '1 while this replica cannot reach the dependency, or cannot fully use it',
    labels: ['dependency'],
    read: ({ degraded }) => ({
      database: Number(degraded.includes('database')),
      redis: Number(degraded.includes('redis')),
    }),
  },
  {
    name: 'catalog_shed_total',
    help: 'Work that was shed or refused for overload',
    labels: ['reason'],
    read: ({ shed = {} }) => shed,
  },
  {
    name: 'catalog_database_reruns_total',
    help: 'Transactions that lost a race and were run again',
    labels: ['reason'],
    read: ({ database }) => database?.reruns ?? {},
  },
  {
    name: 'catalog_cache_reads_total',
    help: 'Cached reads, by where their answer came from',
    labels: ['source'],
    read: ({ cache }) => cache.reads,
  },
  {
    name: 'catalog_cache_loads_total',
    help: 'Loads from the database, background refreshes included',
    read: ({ cache }) => cache.loads,
  },
  {
    name: 'catalog_cache_ruled_out_total',
    help: 'Absent ids that a Bloom filter turned away',
    read: ({ cache }) => cache.ruledOut,
  },
  {
    name: 'catalog_cache_writes_total',
    help: 'Writes to cached tables, and invalidations',
    read: ({ cache }) => cache.writes,
  },
  {
    name: 'catalog_cache_failures_total',
    help: 'Cache work that failed without failing a request',
    labels: ['operation'],
    read: ({ cache }) => cache.failures,
  },
  {
    name: 'catalog_cache_memory_entries',
    help: 'Entries in the memory tier',
    read: ({ cache }) => cache.entries,
  },
  {
    name: 'catalog_cache_memory_bytes',
    help: 'Size of the memory tier',
    read: ({ cache }) => cache.bytes,
  },
  {
    name: 'catalog_binlog_following',
    help: '1 on the replica that follows the binary log',
    read: ({ cache }) => Number(cache.followsBinlog),
  },
  {
    name: 'catalog_lock_acquisitions_total',
    help: 'Locks taken',
    read: ({ locks }) => locks.acquired,
  },
  {
    name: 'catalog_lock_waits_total',
    help: 'Calls that had to wait for a lock',
    read: ({ locks }) => locks.waited,
  },
  {
    name: 'catalog_lock_wait_seconds_total',
    help: 'Time spent waiting for locks',
    read: ({ locks }) => locks.waitMs / 1000,
  },
  {
    name: 'catalog_lock_failures_total',
    help: 'Locks that were not granted, or were lost while held',
    labels: ['reason'],
    read: ({ locks: { busy, unavailable, lost } }) => ({ busy, unavailable, lost }),
  },
  {
    name: 'catalog_job_failures_total',
    help: 'Runs of a background job that failed',
    labels: ['name'],
    read: ({ jobFailures }) => jobFailures ?? {},
  },
  {
    name: 'catalog_stock_orders_total',
    help: 'Sales: deductions and confirmations that were applied',
    read: ({ stock }) => stock.orders,
  },
  {
    name: 'catalog_stock_operations_total',
    help: 'Stock operations, by what came of them',
    labels: ['kind', 'outcome'],
    read: ({ stock }) => stock.operations,
  },
  {
    name: 'catalog_flash_sales',
    help: "The shop's running and scheduled flash sales",
    labels: ['status'],
    read: ({ sales }) => sales?.byStatus ?? {},
  },
  {
    name: 'catalog_flash_sale_warm_failures_total',
    help: 'Failed tries to read the sales, or to load their products before the start',
    read: ({ sales }) => sales?.warmFailures ?? 0,
  },
  {
    name: 'catalog_flash_sale_orders_total',
    help: 'Requests with a line in a flash sale, by outcome or by the code of their refusal',
    labels: ['outcome'],
    read: ({ stock }) => stock.saleOrders ?? {},
  },
  {
    name: 'catalog_flash_sale_lock_free_refusals_total',
    help: 'Those that were refused with no row lock and no commit',
    read: ({ stock }) => stock.lockFreeRefusals ?? 0,
  },
  {
    name: 'catalog_stock_batches_total',
    help: 'Stock transactions committed',
    read: ({ stock }) => stock.batches,
  },
  {
    name: 'catalog_stock_batched_operations_total',
    help: 'Operations that those transactions decided',
    read: ({ stock }) => stock.batchedOperations,
  },
  {
    name: 'catalog_stock_deferrals_total',
    help: 'Times that an operation was put back because another transaction had one of its rows',
    read: ({ stock }) => stock.deferrals ?? 0,
  },
  {
    name: 'catalog_stock_row_wait_timeouts_total',
    help: 'Batches that gave up waiting for a row',
    read: ({ stock }) => stock.rowWaitTimeouts ?? 0,
  },
  {
    name: 'catalog_stock_queue_length',
    help: 'Stock operations that await their answer',
    read: ({ stock }) => stock.queueLength,
  },
  {
    name: 'catalog_stock_retention_rows_total',
    help: 'Old receipts that were packed or forgotten, and ledger rows that were folded',
    labels: ['action'],
    read: ({ retention }) => retention?.rows ?? {},
  },
  {
    name: 'catalog_stock_retention_failures_total',
    help: 'Retention tasks that failed, and answers that could not be packed',
    read: ({ retention }) => retention?.failures ?? 0,
  },
  {
    name: 'catalog_events_numbered_total',
    help: 'Events that this replica moved from the outbox to the feed',
    read: ({ events }) => events?.numbered ?? 0,
  },
  {
    name: 'catalog_events_pruned_total',
    help: 'Old events that this replica deleted',
    read: ({ events }) => events?.pruned ?? 0,
  },
  {
    name: 'catalog_event_lag_seconds',
    help: 'Age of the oldest committed event that cannot be read yet',
    read: ({ events }) => (events?.lagMs ?? 0) / 1000,
  },
  {
    name: 'catalog_event_numbering_failures_total',
    help: 'Polls of the feed and passes of numbering that failed',
    read: ({ events }) => events?.failures ?? 0,
  },
  {
    name: 'catalog_event_waiters',
    help: 'Readers that wait for an event',
    read: ({ events }) => events?.waiters ?? 0,
  },
  {
    name: 'catalog_search_index_state',
    help: 'Always 1, with the state of the search index as a label',
    labels: ['state'],
    read: ({ search }) => (search ? { [search.state]: 1 } : {}),
  },
  {
    name: 'catalog_search_index_products',
    help: 'Products in the search index',
    read: ({ search }) => search?.products ?? 0,
  },
  {
    name: 'catalog_search_index_reads_total',
    help: 'Products that were read from the database for the search index',
    read: ({ search }) => search?.productsRead ?? 0,
  },
  {
    name: 'catalog_search_index_builds_total',
    help: 'Finished reads of the whole catalog into the search index',
    read: ({ search }) => search?.builds ?? 0,
  },
  {
    name: 'catalog_search_index_failures_total',
    help: 'Updates of the search index that failed, or were too slow to wait for',
    read: ({ search }) => search?.failures ?? 0,
  },
  {
    name: 'catalog_searches_total',
    help: 'Searches answered, by whether the index was current or stale',
    labels: ['index'],
    read: ({ search }) => search?.answers ?? {},
  },
  {
    name: 'catalog_webhooks',
    help: "The shop's webhooks",
    labels: ['status'],
    read: ({ webhooks }) => webhooks?.byStatus ?? {},
  },
  {
    name: 'catalog_webhook_lag_seconds',
    help: 'The age of the oldest event that an active webhook has yet to deliver',
    read: ({ webhooks }) => webhooks?.lagSeconds ?? 0,
  },
  {
    name: 'catalog_webhook_deliveries_total',
    help: 'Events that a receiver accepted',
    read: ({ webhooks }) => webhooks?.delivered ?? 0,
  },
  {
    name: 'catalog_webhook_failures_total',
    help: 'Attempts at delivery that failed, or whose outcome could not be stored',
    labels: ['reason'],
    read: ({ webhooks }) => webhooks?.failures ?? {},
  },
];
