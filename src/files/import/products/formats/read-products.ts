import { findHeader, hasHeading, type Header, type Layout } from '../../../reading/header.js';
import { isStockFile, SEND_TO_STOCK } from '../../stock/layouts.js';
import type { FileProduct } from '../file-product.js';
import { OWN, POLICY_HEADINGS, PRODUCT_FIELDS, SHOPIFY, SHOPIFY_SIGNS } from './layouts.js';
import { WOOCOMMERCE, WOOCOMMERCE_SIGNS, type VariantRowField } from './layouts.js';
import { readPriceList } from './price-list.js';
import type { ProductTable, ReadContext } from './product-table.js';
import { readVariantRows } from './variant-rows.js';
import { isTranslatedExport, translatedLayout } from './woocommerce-languages.js';
import { readWooCommerce } from './woocommerce.js';

const NO_HEADER =
  'No header was found. It needs the columns "name" and "price", or "sku" and "price", or those of a Shopify or WooCommerce export.';
const NO_KEY = 'The column "name" is missing, or "sku" if this is a price list.';

/** Recognises the kind of file from its header, and parses it. Its cells are read as they are iterated. */
export async function readProducts(
  text: Buffer,
  context: ReadContext,
): Promise<Iterable<FileProduct>> {
  const { findings } = context;
  const header = findHeader(text, [OWN, SHOPIFY, WOOCOMMERCE], 1);
  if (!header) throw findings.refusal(1, text.length > 0 ? NO_HEADER : 'The file is empty.');
  const table = <Field extends string>(layout: Layout<Field>): ProductTable<Field> => ({
    ...context,
    text,
    header,
    layout,
  });

  if (isTranslatedExport(text, header)) {
    return readWooCommerce(table(await translatedLayout(text, header, findings)));
  }
  if (isStockFile(text) && !hasHeading(header, POLICY_HEADINGS)) {
    throw findings.refusal(header.line, SEND_TO_STOCK);
  }
  const isShopify = hasHeading(header, SHOPIFY_SIGNS);
  if (!isShopify && isWooCommerce(header)) {
    return readWooCommerce(table(requiring(WOOCOMMERCE, header, ['id', 'sku'])));
  }
  const layout = isShopify ? SHOPIFY : OWN;
  const has = (field: VariantRowField): boolean => hasHeading(header, layout.columns[field]);
  if (has('name') || has('slug')) {
    return readVariantRows(table(requiring(layout, header, ['slug', 'sku'])));
  }
  if (!has('sku')) throw findings.refusal(header.line, NO_KEY);
  return readPriceList(table(requiring(withoutProductFields(layout), header, ['sku'])));
}

function isWooCommerce(header: Header): boolean {
  if (hasHeading(header, OWN.columns.price)) return false;
  // "Sale price" alone tells nothing: it is our `sale_price` too.
  const hasIds = hasHeading(header, ['ID']) && hasHeading(header, ['Type', 'Sale price']);
  return hasIds || hasHeading(header, WOOCOMMERCE_SIGNS);
}

/**
 * A file with one of the columns `keys` can update products, if it has anything to update them
 * with. Any other file makes products, and they need a name and a price.
 */
function requiring<Field extends string>(
  layout: Layout<Field>,
  header: Header,
  keys: NoInfer<Field>[],
): Layout<Field> {
  const fields = (Object.keys(layout.columns) as Field[]).filter((field) =>
    hasHeading(header, layout.columns[field]),
  );
  const hasKey = fields.some((field) => keys.includes(field));
  const hasValues = fields.some((field) => ![...keys, 'name', 'currency'].includes(field));
  if (hasKey && hasValues) return layout;
  return { ...layout, required: (hasKey ? ['price'] : ['name', 'price']) as Field[] };
}

function withoutProductFields(layout: Layout<VariantRowField>): Layout<VariantRowField> {
  const columns = { ...layout.columns };
  for (const field of PRODUCT_FIELDS) delete columns[field];
  return { ...layout, columns };
}
