export {
  inventoryPolicy,
  MAX_QUANTITY,
  signedQuantity,
  sku,
  type InventoryPolicy,
  type Item,
} from './item.js';
export { RetentionJob } from './retention/retention-job.js';
export type { SkuConflict } from './sku-conflicts.js';
export { SkuRegistry, type SkuRegistration } from './sku-registry.js';
export { StockAudit } from './audit/stock-audit.js';
export { StockCounters } from './stock-counters.js';
export { StockModule } from './stock.module.js';
export { SaleRegistry } from './sales/sale-registry.js';
export type { Sale, SaleItem, SaleTerms } from './sales/sale.js';
export { findSaleCounts, type SaleCount } from './store/offers.js';
export { findSales, readTime } from './store/sales.js';
export { levelAt, levelsOf, type LocationLevel, type StockedItem } from './locations/levels.js';
export {
  DEFAULT_LOCATION,
  lastPriority,
  locationCode,
  locationPriority,
  MAX_LOCATIONS,
  type Location,
} from './locations/location.js';
export { sellable } from './locations/allocator.js';
export type { CountLine } from './operations/request.js';
export { StockEditor } from './stock-editor.js';
export { findStock, pageOfStock } from './store/levels.js';
export { insertLocation, listLocations } from './store/locations.js';
