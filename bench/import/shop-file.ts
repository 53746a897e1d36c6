const HEADER =
  'Handle,Title,Body (HTML),Vendor,Type,Tags,Published,Option1 Name,Option1 Value,Variant SKU,' +
  'Variant Grams,Variant Inventory Tracker,Variant Inventory Qty,Variant Inventory Policy,' +
  'Variant Price,Variant Compare At Price,Variant Barcode,Image Src,Image Alt Text';
const SIZES = ['S', 'M', 'L', 'XL'];
const BODY = `"<p>${'Woven, washed and made to last. '.repeat(12)}</p>"`;

const codeOf = (n: number): string => (Math.imul(n, 0x9e3779b1) >>> 0).toString(36);

/** A file in Shopify's format: four sizes a product, in no order of slug or SKU. */
export function shopFile(variants: number): Buffer<ArrayBuffer> {
  const rows = Array.from({ length: variants }, (_, n) => {
    const product = Math.floor(n / SIZES.length);
    const code = codeOf(product);
    const size = SIZES[n % SIZES.length];
    const [details, image] =
      n % SIZES.length === 0
        ? [
            `Shirt ${code},${BODY},Maker ${product % 50},Type ${product % 200},"linen, sale",true,Size`,
            `https://img.example/${code}.jpg,Front`,
          ]
        : [',,,,,,', ','];
    const stock = `250,shopify,${1 + (n % 40)},deny`;
    return `shirt-${code},${details},${size},${code}-${size},${stock},${10 + (n % 90)}.90,,${4e12 + n},${image}`;
  });
  return Buffer.from([HEADER, ...rows, ''].join('\r\n'));
}

/** A file in our own columns, with a product on each row. */
export function oneRowProducts(count: number): Buffer<ArrayBuffer> {
  const rows = Array.from({ length: count }, (_, n) => {
    const code = codeOf(n);
    return `shirt-${code},Shirt ${code},Type ${n % 200},${code}-M,${10 + (n % 90)}.90,${1 + (n % 40)}`;
  });
  return Buffer.from(['slug,name,categories,sku,price,quantity', ...rows, ''].join('\n'));
}
