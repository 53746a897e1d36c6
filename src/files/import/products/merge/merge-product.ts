import { excessMetadata, productExtras } from '../../../../catalog/products/product-data.js';
import { MAX_LIST_LENGTH, MAX_VARIANTS } from '../../../../catalog/products/product.schemas.js';
import type { ProductData, Variant } from '../../../../catalog/products/product.schemas.js';
import { quote, quoteAll, type Findings } from '../../findings.js';
import { given, optionsKey, type FileProduct } from '../file-product.js';
import type { SettledProduct } from '../identity/settle-skus.js';
import { mergeCode } from '../leading-zeros.js';
import type { CategoryPaths } from './category-paths.js';
import { mergeNamed, mergeVariant } from './merge-variant.js';

export interface MergeContext {
  findings: Findings;
  /** For a new product that names none. */
  currency: string;
  roundPrices: boolean;
  categories: CategoryPaths;
}

/** Lays a product of the file over the stored one. What the file lacks stays. */
export function mergeProduct(settled: SettledProduct, context: MergeContext): ProductData {
  const { product, current, slug } = settled;
  const { categories = [] } = product;
  const currency = currencyOf(settled, context.currency);
  const extras = productExtras(current);
  const categoryIds = current?.categoryIds ?? [];
  const data = {
    slug,
    name: product.name ?? current?.name ?? '',
    description: product.description ?? (current?.description || product.shortDescription) ?? '',
    vendor: given(product.vendor, current?.vendor ?? null),
    tags: product.tags ?? current?.tags ?? [],
    categoryIds:
      categories.length > 0 ? context.categories.idsOf(product, categoryIds) : categoryIds,
    published: product.published ?? current?.published ?? true,
    currency,
    images: mergeImages(product, current?.images),
    variants: mergeVariants(settled, currency, context),
    externalId: mergeCode(product.externalId, extras.externalId, product.line, context.findings),
    listed: product.listed ?? extras.listed,
    attributes: mergeNamed(product.attributes, extras.attributes, product.optionColumns),
    metadata: product.metadata ?? extras.metadata,
  };
  checkLimits(data, product, context.findings);
  warnOfBlankLists(data, product, context.findings);
  if (extras.externalId && data.externalId && data.externalId !== extras.externalId) {
    const message = `The id of ${quote(slug)} was ${quote(extras.externalId)}, and becomes ${quote(data.externalId)}.`;
    context.findings.warn(product.line, message);
  }
  return data;
}

export function currencyOf({ product, current }: SettledProduct, shopCurrency: string): string {
  return product.currency ?? current?.currency ?? shopCurrency;
}

/** WooCommerce exports no alt texts, and those added since should not be lost. */
function mergeImages(
  { images = [], hasAltTexts }: FileProduct,
  stored: ProductData['images'] = [],
): ProductData['images'] {
  if (images.length === 0) return stored;
  if (hasAltTexts) return images;
  const alts = new Map(stored.map(({ url, alt }) => [url, alt]));
  return images.map(({ url }, at) => {
    const storedAlt = stored[at]?.url === url ? stored[at].alt : alts.get(url);
    return { url, alt: storedAlt ?? null };
  });
}

function mergeVariants(
  settled: SettledProduct,
  currency: string,
  context: MergeContext,
): Variant[] {
  const { product, current, rows } = settled;
  const { findings, roundPrices } = context;
  const { optionColumns } = product;
  const siblings = current?.variants ?? [];
  const changesCurrency = currency !== (current?.currency ?? currency);
  const variantContext = {
    findings,
    roundPrices,
    currency,
    changesCurrency,
    optionColumns,
    siblings,
  };
  const inFile = rows.map((row) => mergeVariant(row, variantContext));
  const added = inFile.filter((_, at) => !rows[at]!.stored);
  const updated = new Map(rows.map(({ stored }, at) => [stored, inFile[at]!]));
  const lacking = siblings.filter((variant) => !updated.has(variant));
  // Only a file with all of a product's variants gives their order.
  if (lacking.length === 0 && !rows.some(({ row }) => row.updatesOnly)) return inFile;

  const options = new Set(added.map(optionsKey));
  for (const kept of lacking) {
    const subject = `The variant ${quote(kept.sku)}, which the file lacks,`;
    if (changesCurrency) {
      findings.error(product.line, `${subject} would have no price in ${currency}.`);
    } else if (options.has(optionsKey(kept))) {
      findings.warn(product.line, `${subject} stays beside one with the same options.`);
    }
  }
  // With a new SKU and new option values, nothing shows that a row is one of these, renamed.
  const newcomer = rows.find(({ row, stored, copyOf }) => !stored && (row.quantity || copyOf));
  if (newcomer && lacking.length > 0) {
    const skus = quoteAll(lacking.map(({ sku }) => sku));
    const remedy = 'If this one takes the place of one of them, remove that, or both are sold.';
    findings.warn(
      newcomer.row.line,
      `This is a new variant, and the file lacks ${skus}. ${remedy}`,
    );
  }
  return [...siblings.map((variant) => updated.get(variant) ?? variant), ...added];
}

/** Exports of other shops often leave these out, so a blank cell does not clear them. */
function warnOfBlankLists(data: ProductData, product: FileProduct, findings: Findings): void {
  const stored = { images: data.images, categories: data.categoryIds };
  for (const field of ['images', 'categories'] as const) {
    if (product[field]?.length !== 0 || stored[field].length === 0) continue;
    findings.warn(
      product.line,
      `The file gives no ${field}, so ${quote(data.slug)} keeps its own.`,
    );
  }
}

function checkLimits(data: ProductData, product: FileProduct, findings: Findings): void {
  const limits: [noun: string, list: unknown[], max: number][] = [
    ['variants', data.variants, MAX_VARIANTS],
    ['images', data.images, MAX_LIST_LENGTH],
    ['categories', data.categoryIds, MAX_LIST_LENGTH],
  ];
  for (const [noun, { length }, max] of limits) {
    if (length <= max) continue;
    findings.error(product.line, `${quote(data.slug)} would have more than ${max} ${noun}.`);
  }
  if (!product.metadata && !product.variants.some(({ metadata }) => metadata)) return;
  for (const { message } of excessMetadata(data)) {
    findings.error(product.line, `The metadata of ${quote(data.slug)} ${message}.`);
  }
}
