export { inventoryPolicy, MAX_QUANTITY, sku, type InventoryPolicy } from './item.js';
export { SkuRegistry, type SkuRegistration } from './sku-registry.js';
export { StockCounters } from './stock-counters.js';
export { StockModule } from './stock.module.js';
