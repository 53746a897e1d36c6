import { MAX_ROWS } from '../../src/files/reading/text.js';
import { withPeakMemory, type Context, type Row } from '../support/index.js';
import { oneRowProducts } from './shop-file.js';
import { startShop, timeUpload, type Backend } from './shop.js';

const HEAP_MB = 512;

export const rowLimitMethod = `The file at the row limit has 500,000 products of one row each, which takes more memory than
fewer products with more rows. Its replica runs with \`--max-old-space-size=${HEAP_MB}\`, and a crash shows as a missed target.`;

export async function rowLimit(
  context: Context,
  backend: Backend,
  dryRun: boolean,
): Promise<Row[]> {
  const shop = await startShop(context, await backend.create(), [
    `--max-old-space-size=${HEAP_MB}`,
  ]);
  const file = oneRowProducts(MAX_ROWS);
  const { result: seconds, peakMb } = await withPeakMemory(shop.replica.pid, () =>
    timeUpload(shop, `/imports/products?dryRun=${dryRun}`, file, { created: MAX_ROWS }).catch(
      (error: Error) => console.error(error),
    ),
  );
  await shop.replica.stop();
  const name = `${dryRun ? 'dry run' : 'import'} of 500,000 rows in a ${HEAP_MB} MB heap`;
  if (!seconds) return [{ name, value: 1, unit: 'failure', target: { atMost: 0 } }];
  return [
    { name, value: peakMb, unit: 'MB resident' },
    { name: 'its time', value: seconds, unit: 's', detail: true },
  ];
}
