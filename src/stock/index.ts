export { inventoryPolicy, MAX_QUANTITY, sku, type InventoryPolicy } from './item.js';
export { RetentionJob } from './retention/retention-job.js';
export { SkuRegistry, type SkuRegistration } from './sku-registry.js';
export { StockAudit } from './stock-audit.js';
export { StockCounters } from './stock-counters.js';
export { StockModule } from './stock.module.js';
