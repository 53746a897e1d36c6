import { newSaleSchema, type NewSale } from '../sales/sale.schemas.js';

const DAY_MS = 24 * 60 * 60 * 1000;

/** One that runs and one that is coming, counted from the day that the shop is made. */
export function demoSales(): NewSale[] {
  const inDays = (days: number): string => new Date(Date.now() + days * DAY_MS).toISOString();
  return [
    {
      name: 'Light the Camp',
      startsAt: 'now',
      endsAt: inDays(30),
      items: [
        { sku: 'LANTERN', price: '29', quota: 10, perCustomer: 2 },
        { sku: 'HEADLAMP', price: '27' },
      ],
    },
    {
      name: 'Tent Week',
      startsAt: inDays(7),
      endsAt: inDays(14),
      items: [{ sku: 'TENT-2P', price: '199', quota: 5, perCustomer: 1 }],
    },
  ].map((sale) => newSaleSchema.parse(sale));
}
