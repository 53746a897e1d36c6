const order = { items: [{ sku: 'MUG-BLUE', quantity: 1 }], reference: 'order-1001' };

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
  postStockDeductions: order,
  postStockReservations: { ...order, ttlSeconds: 900 },
  postStockReservationsByIdExtend: { ttlSeconds: 900 },
  postAdminTokens: { name: 'erp', scopes: ['catalog:read', 'catalog:write', 'stock:manage'] },
  // `WEBHOOK_HOSTS` must name this host.
  postAdminWebhooks: { url: 'http://127.0.0.1:4000/', types: ['product.updated'] },
  patchAdminWebhooksById: { status: 'paused' },
  postAdminWebhooksByIdRotateSecret: { overlapSeconds: 3600 },
  postAdminCacheInvalidate: { tags: ['product:1'] },
};
