import type { ConsoleShop } from './shop.js';

export const MARKUP = `<img src=x onerror="document.title='ran'">`;
export const LONG = 'W'.repeat(255);

const range = (length: number) => Array.from({ length }, (_, index) => index);

/** Shaped like a real shop: 86 roots, four levels, and a product with 12 pictures and 69 variants. */
export async function fillCatalog({ admin, create, pictureHost }: ConsoleShop) {
  const upload = (kind: string, lines: string[]) =>
    admin.post(`/imports/${kind}`).type('text/csv').send(lines.join('\n')).expect(200);
  const tree = ['1,Parts,0', '2,Frames,1', '3,Steel,2', '4,Track,3', '5,Cups,0'];
  const aisles = range(83).map((n) => `${n + 6},Aisle ${n + 1},0`);
  await upload('categories', ['id,name,parent_id', ...tree, ...aisles]);
  const odd = await create('/categories', { name: MARKUP });

  // Odd cups are blue, each third is from Kiln, and the first ten are in stock.
  const cups = range(26).map((n) => {
    const [vendor, color] = [n % 3 ? 'Wheel' : 'Kiln', n % 2 ? 'Blue' : 'White'];
    return `cup-${n},Cup ${n},${vendor},Cups,Color,${color},CUP-${n},${10 + n},${n < 10 ? 50 : 0},shopify`;
  });
  await upload('products', [
    'Handle,Title,Vendor,Type,Option1 Name,Option1 Value,Variant SKU,Variant Price,Variant Inventory Qty,Variant Inventory Tracker',
    ...cups,
  ]);

  const product = (name: string, sku: string, price: string, rest = {}) =>
    create('/products', { name, variants: [{ sku, price }], ...rest });
  const [shirt, frameset, hostile] = await Promise.all([
    product('Ocean Blue Shirt', 'OBS-7741', '50', {
      images: [{ url: '/console/demo/t-shirt.svg' }],
    }),
    create('/products', {
      name: 'Fixed Gear Frameset',
      categoryIds: [4],
      attributes: { Material: ['Steel'] },
      images: range(12).map((n) => ({ url: `${pictureHost.url}/${n}.svg` })),
      variants: range(69).map((n) => ({
        sku: `FRAME-${n}`,
        price: n === 0 ? '59' : '99',
        options: { Color: `Tone ${Math.floor(n / 3)}`, Size: `${50 + (n % 3)} cm` },
      })),
    }),
    create('/products', {
      name: MARKUP,
      vendor: MARKUP,
      tags: [MARKUP, LONG],
      categoryIds: [odd, await create('/categories', { name: LONG, parentId: odd })],
      variants: [MARKUP, LONG].map((sku) => ({ sku, price: '1', options: { [MARKUP]: sku } })),
      description: `<base href="//other.example"><style>p{color:red}</style>
        <p style="color:red" onclick="document.title='ran'">Hand <b>made</b> on site, in style</p>
        <script>document.title='ran'</script><iframe src="//other.example"></iframe>
        <link rel="stylesheet" href="//other.example/a.css"><img src="//other.example/a.png">
        <a href="javascript:document.title='ran'">&lt;i&gt;</a>`,
    }),
    product('Dinar Tray', 'TRAY-RSD', '199.99', { currency: 'RSD' }),
    product('Dinar Spoon', 'SPOON-IQD', '0.250', { currency: 'IQD' }),
    product('Next Season Jacket', 'JACKET', '120', { published: false }),
  ]);

  // The cheapest frame has sold out.
  const frames = range(69).map((n) => ({ sku: `FRAME-${n}`, onHand: n && 100 + n }));
  await create('/stock/counts', { items: [...frames, { sku: 'OBS-7741', onHand: 100_000 }] });
  return { shirt, frameset, hostile, odd };
}
