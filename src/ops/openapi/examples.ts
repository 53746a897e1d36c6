import type { OperationObject, ParameterObject, RequestBodyObject } from '@nestjs/swagger';

/** Of the product that the first examples create, and all later ones use. */
const SKU = 'JUG-GREEN';

const jugs = (quantity: number): object => ({ items: [{ sku: SKU, quantity }] });

/**
 * Request bodies by operation id, which succeed in the order shown. Without one, Swagger UI fills
 * every optional field with "string", and the first try fails.
 */
const EXAMPLES: Record<string, object> = {
  postCategories: { name: 'Garden' },
  patchCategoriesById: { name: 'Garden & Patio' },
  postProducts: {
    name: 'Enamel Jug',
    variants: [{ sku: SKU, price: '24.90', options: { Color: 'Green' } }],
  },
  patchProductsById: { tags: ['enamel', 'sale'] },
  patchVariants: { items: [{ sku: SKU, price: '16.50' }], onError: 'skip' },
  postFlashSales: {
    name: 'Jug drop',
    startsAt: 'now',
    endsAt: '2099-01-01T00:00:00Z',
    items: [{ sku: SKU, price: '9.90', quota: 20, perCustomer: 2 }],
  },
  patchFlashSalesById: { endsAt: 'now' },
  postUsers: { username: 'noor', email: 'noor@shop.example', displayName: 'Noor' },
  patchUsersById: { displayName: 'A new name' },
  postStockCounts: { items: [{ sku: SKU, onHand: 100 }] },
  postStockAdjustments: { items: [{ sku: SKU, delta: 24 }], reason: 'delivery' },
  postStockLocations: { code: 'east', name: 'East warehouse', priority: 1 },
  patchStockLocationsByCode: { priority: 2 },
  postStockTransfers: { from: 'default', to: 'east', ...jugs(10) },
  postStockDeductions: { ...jugs(2), reference: 'order-1001', awaitsShipment: true },
  postStockOrdersByIdShipments: jugs(1),
  postStockOrdersByIdCancellations: jugs(1),
  postStockOrdersByIdReturns: { ...jugs(1), restock: false },
  postStockReservations: { ...jugs(1), reference: 'order-1002', ttlSeconds: 900 },
  patchStockReservationsById: jugs(2),
  postStockReservationsByIdConfirm: jugs(1),
  postStockReservationsByIdExtend: { ttlSeconds: 900 },
  postAdminTokens: { name: 'erp', scopes: ['catalog:read', 'catalog:write', 'stock:manage'] },
  // `WEBHOOK_HOSTS` must name this host.
  postAdminWebhooks: { url: 'http://127.0.0.1:4000/', types: ['product.updated'] },
  patchAdminWebhooksById: { status: 'paused' },
  postAdminWebhooksByIdRotateSecret: { overlapSeconds: 3600 },
  postAdminCacheInvalidate: { tags: ['product:1'] },
};

export function addExamples(operation: OperationObject): void {
  const id = operation.operationId!;
  const json = (operation.requestBody as RequestBodyObject | undefined)?.content[
    'application/json'
  ];
  if (json) json.example = EXAMPLES[id];

  for (const parameter of (operation.parameters ?? []) as ParameterObject[]) {
    if (parameter.name === 'Idempotency-Key') parameter.example = `${id}-1`;
    if (parameter.in !== 'path') continue;
    if (parameter.name === 'sku') parameter.example = SKU;
    if (parameter.name === 'code') parameter.example = 'east';
  }
}
