import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import type { Replica } from '../../scripts/harness/index.js';
import { fixture, lines } from '../import/support.js';
import type { Backend } from '../support/shop.js';
import { ask } from './support/client.js';
import { startDeployment, type Deployment } from './support/deployment.js';

vi.setConfig({ testTimeout: 120_000, hookTimeout: 600_000 });

const WOO = 'ID,Type,SKU,Name,Stock,Regular price,Parent,Attribute 1 name,Attribute 1 value(s)';
/** No SKUs, so the release's slugs and derived SKUs are all that tells these apart. */
const unlabelled = (basket: string) =>
  lines(
    WOO,
    `61,simple,,${basket},4,10,,Weave,Willow`,
    '62,simple,,Sampler,2,10,,,',
    '63,simple,,Sampler,3,95,,,',
    '64,simple,,Cooper&#039;s Mallet,1,12,,,',
    '65,variable,,Sack,,,,Load,"&lt; 5 kg, 9 kg"',
    '66,variation,,Sack - small,5,3,id:65,Load,&lt; 5 kg',
    '67,variation,,Sack - large,6,4,id:65,Load,9 kg',
  );
const FILES = [
  unlabelled('Basket'),
  ...['own', 'shopify', 'shopify-current', 'woocommerce'].map((name) =>
    fixture(`products-${name}.csv`),
  ),
];

// The release stored no source ids. Its shops must still be found by the files that made them.
describe.each<Backend>(['sqlite', 'mysql'])('files that the release imported on %s', (backend) => {
  let shop: Deployment;
  let current: Replica;
  let released: unknown;

  async function send(replica: Replica, body: string) {
    const answer = await ask(replica, { path: '/imports/products', body });
    expect(answer.status, JSON.stringify(answer.body)).toBe(200);
    return answer.body;
  }
  const list = async (replica: Replica, path: string) =>
    (await ask(replica, { path: `${path}?limit=100` })).body.items;
  /** What must stay: each product's id, slug and SKUs, and each SKU's units. */
  const holdings = async (replica: Replica) => [
    (await list(replica, '/admin/products')).map(({ id, slug, variants }: any) => [
      id,
      slug,
      variants.map(({ sku }: any) => sku),
    ]),
    (await list(replica, '/stock/items')).map(({ sku, onHand }: any) => [sku, onHand]),
  ];
  const named = async (slug: string) =>
    (await list(current, '/admin/products')).find((product: any) => product.slug === slug);

  beforeAll(async () => {
    shop = await startDeployment(backend);
    const release = await shop.start('release');
    for (const file of FILES) await send(release, file);
    released = await holdings(release);
    current = await shop.start('current');
  });
  afterAll(() => shop?.stop());

  it('takes a price list whose rows have no type', async () => {
    await send(current, lines('ID,SKU,Name,Regular price', '12,APRON-L,Apron - L,26'));
    expect(await named('apron')).toMatchObject({
      name: 'Apron',
      variants: [{}, { price: '26.00' }],
    });
    expect(await holdings(current)).toEqual(released);
  });

  it('finds every product and variant again, and seeds nothing', async () => {
    for (const file of FILES) expect(await send(current, file)).toMatchObject({ created: 0 });
    for (const file of FILES) expect(await send(current, file)).toMatchObject({ updated: 0 });
    expect(await holdings(current)).toEqual(released);
  });

  it('has their ids from then on, so a rename is a rename', async () => {
    await send(current, unlabelled('Log Basket'));
    expect(await named('basket')).toMatchObject({
      name: 'Log Basket',
      externalId: '61',
      attributes: { Weave: ['Willow'] },
    });
    expect(await holdings(current)).toEqual(released);
  });
});
