import { toProductData } from '../catalog/products/product-data.js';
import { newProductSchema, type ProductData } from '../catalog/products/product.schemas.js';
import { slugify } from '../catalog/products/slug.js';
import type { InventoryPolicy } from '../stock/index.js';
import { DEMO_CATEGORIES, type Leaf } from './demo-categories.js';

export interface DemoProduct {
  name: string;
  vendor: string;
  about: string;
  categories: Leaf[];
  tags: string[];
  /** Files in the console's `demo` folder. If there are several, each variant has its own. */
  pictures: string[];
  materials?: string[];
  /** What tells the variants apart, if there are several. */
  option?: string;
  variants: [sku: string, price: string, onHand: number, optionValue?: string][];
  compareAtPrice?: string;
  inventoryPolicy?: InventoryPolicy;
  published?: boolean;
}

/** By way of the API's own schema, so that the demo holds nothing that a request could not. */
export function toDemoData(product: DemoProduct): ProductData {
  const { name, vendor, tags, published, option, compareAtPrice, inventoryPolicy } = product;
  const urls = product.pictures.map((picture) => `/console/demo/${picture}.svg`);
  const input = newProductSchema.parse({
    name,
    vendor,
    tags,
    published,
    description: `<p>${product.about}</p>`,
    images: urls.map((url) => ({ url, alt: name })),
    attributes: product.materials ? { Material: product.materials } : {},
    categoryIds: product.categories.map((leaf) => DEMO_CATEGORIES.find((c) => c.name === leaf)?.id),
    variants: product.variants.map(([sku, price, , value], index) => ({
      sku,
      price,
      compareAtPrice,
      inventoryPolicy,
      image: urls.length > 1 ? urls[index] : null,
      options: option ? { [option]: value } : {},
    })),
  });
  // The prices were written in dollars, whatever the shop's own currency is.
  return toProductData({ ...input, slug: slugify(name), currency: 'USD' });
}
