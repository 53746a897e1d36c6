const mugs = (quantity: number): object => ({ items: [{ sku: 'MUG-BLUE', quantity }] });

/**
 * Request bodies by operation id, which succeed on the demo shop. Without one, Swagger UI fills
 * every optional field with "string", and the first try fails.
 */
export const EXAMPLES: Record<string, object> = {
  postCategories: { name: 'Garden' },
  patchCategoriesById: { name: 'Kitchen & Dining' },
  postProducts: {
    name: 'Enamel Jug',
    categoryIds: [1],
    variants: [{ sku: 'JUG-GREEN', price: '24.90', options: { Color: 'Green' } }],
  },
  patchProductsById: { tags: ['ceramic', 'sale'] },
  patchVariants: { items: [{ sku: 'MUG-BLUE', price: '16.50' }], onError: 'skip' },
  postFlashSales: {
    name: 'Mug drop',
    startsAt: 'now',
    endsAt: '2099-01-01T00:00:00Z',
    items: [{ sku: 'MUG-WHITE', price: '9.90', quota: 20, perCustomer: 2 }],
  },
  patchFlashSalesById: { endsAt: 'now' },
  postUsers: { username: 'noor', email: 'noor@shop.example', displayName: 'Noor' },
  patchUsersById: { displayName: 'A new name' },
  postStockCounts: { items: [{ sku: 'MUG-BLUE', onHand: 100 }] },
  postStockAdjustments: { items: [{ sku: 'MUG-BLUE', delta: 24 }], reason: 'delivery' },
  postStockLocations: { code: 'east', name: 'East warehouse', priority: 1 },
  patchStockLocationsByCode: { priority: 2 },
  postStockTransfers: { from: 'default', to: 'east', ...mugs(10) },
  postStockDeductions: { ...mugs(2), reference: 'order-1001', awaitsShipment: true },
  postStockOrdersByIdShipments: mugs(1),
  postStockOrdersByIdCancellations: mugs(1),
  postStockOrdersByIdReturns: { ...mugs(1), restock: false },
  postStockReservations: { ...mugs(1), reference: 'order-1002', ttlSeconds: 900 },
  patchStockReservationsById: mugs(2),
  postStockReservationsByIdConfirm: mugs(1),
  postStockReservationsByIdExtend: { ttlSeconds: 900 },
  postAdminTokens: { name: 'erp', scopes: ['catalog:read', 'catalog:write', 'stock:manage'] },
  // `WEBHOOK_HOSTS` must name this host.
  postAdminWebhooks: { url: 'http://127.0.0.1:4000/', types: ['product.updated'] },
  patchAdminWebhooksById: { status: 'paused' },
  postAdminWebhooksByIdRotateSecret: { overlapSeconds: 3600 },
  postAdminCacheInvalidate: { tags: ['product:1'] },
};
