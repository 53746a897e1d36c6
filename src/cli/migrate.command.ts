import { withShop } from './with-shop.js';

export async function migrate(): Promise<void> {
  // Opening the database is what migrates it.
  await withShop(() => Promise.resolve());
  console.log('The database is up to date.');
}
