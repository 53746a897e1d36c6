import { isDeepStrictEqual } from 'node:util';
import type { Findings } from '../findings.js';
import { optionsKey, type FileVariant } from './file-product.js';

/** Rows with the same id, SKU and options are one variant: counting both would double its stock. */
export function distinctVariants(variants: FileVariant[], findings: Findings): FileVariant[] {
  if (new Set(variants.map(({ sku }) => sku)).size === variants.length) return variants;
  const seen = new Map<string, FileVariant>();
  for (const variant of variants) {
    const key = [optionsKey(variant), variant.sku, variant.externalId].join('\0');
    const first = seen.get(key);
    if (!first) {
      seen.set(key, variant);
    } else if (isDeepStrictEqual({ ...variant, line: first.line }, first)) {
      const message = `This repeats the variant on line ${first.line}, and is skipped.`;
      findings.warn(variant.line, message);
    } else {
      const message = `This variant has the SKU and options of line ${first.line}, but other values.`;
      findings.error(variant.line, message);
    }
  }
  return [...seen.values()];
}

/** Usually two products with one name, or a size in a column that is not an option's. */
export function warnOfEqualOptions(variants: FileVariant[], findings: Findings): void {
  if (variants.length === 1) return;
  const lines = new Map<string, number>();
  for (const variant of variants) {
    if (variant.updatesOnly || variant.notForSale) continue;
    const key = optionsKey(variant);
    const first = lines.get(key);
    if (first) {
      const message = `This is a variant of the product on line ${first}, and no option tells them apart.`;
      findings.warn(variant.line, message);
    } else {
      lines.set(key, variant.line);
    }
  }
}
