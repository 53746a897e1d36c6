import { fold } from '../../../../catalog/products/fold.js';
import type { Product } from '../../../../catalog/products/product.schemas.js';
import { append } from '../../append.js';
import { quote, type Findings } from '../../findings.js';
import { hasOtherId, type ProductFile, type ProductKey } from '../product-file.js';
import type { StoredCatalog } from '../stored-catalog.js';
import { looksDerived } from './derived.js';
import type { Matches } from './matches.js';

/** A product that was not found is created, unless it cannot be, or could be a copy of another. */
export class NewProducts {
  constructor(
    private readonly file: ProductFile,
    private readonly matches: Matches,
    private readonly catalog: StoredCatalog,
    private readonly findings: Findings,
  ) {}

  async check(keys: ProductKey[]): Promise<void> {
    const ids = await this.catalog.named(keys.filter(bringsUnits).map((key) => key.name!));
    const stored = await this.catalog.products(ids.filter((id) => !this.matches.isTaken(id)));
    const byName = new Map<string, Product[]>();
    for (const product of stored.values()) append(byName, fold(product.name), product);

    for (const key of keys) {
      if (key.ifUnknown) this.skip(key, key.ifUnknown.level, key.ifUnknown.message);
      else if (key.kind === 'either') this.checkLoneRow(key);
      else if (bringsUnits(key)) this.checkNamesakes(key, byName.get(fold(key.name!)) ?? []);
    }
  }

  /** A row with no slug or type, which may be from a price list. */
  private checkLoneRow(key: ProductKey): void {
    const [name, sku] = [quote(key.name!), key.skus[0]!];
    if (this.matches.withStoredSkus.has(key.index) && this.file.repeatedSkus.has(sku)) {
      const doubt = `The shop has the SKU ${quote(sku)}, and the file has it on several rows.`;
      this.skip(key, 'error', `${doubt} Delete this row, or give ${name} its own SKU.`);
    } else if (this.matches.hasVariantRows) {
      const reason = 'other rows of this file are variants, so this one may be too';
      this.skip(key, 'warn', `${name} is not created: ${reason}.`);
    } else if (this.matches.hasProducts && !key.hasUnits) {
      this.findings.warn(key.line, `The shop has no ${name}, so it becomes a product of its own.`);
    }
  }

  /** Against the stored products with its name that the file lacks. Only SKUs on both tell them apart. */
  private checkNamesakes(key: ProductKey, namesakes: Product[]): void {
    const hasSku = key.skus.some((sku) => sku && !this.file.repeatedSkus.has(sku));
    const namesake = namesakes
      .filter((product) => !hasOtherId(product, key))
      .find(({ variants }) => !hasSku || variants.some(({ sku }) => looksDerived(sku)));
    if (!namesake) return;
    const doubt = `could be ${quote(namesake.slug)} under a new slug`;
    if (hasSku) {
      this.findings.warn(
        key.line,
        `This is created, but ${doubt}. If it is, remove that, or both are sold.`,
      );
    } else {
      const remedy = 'If it is, give both the same slug first. If not, give it a SKU.';
      this.skip(key, 'error', `This has no SKU, and ${doubt}. ${remedy}`);
    }
  }

  private skip(key: ProductKey, level: 'warn' | 'error', message: string): void {
    this.findings[level](key.line, message);
    this.matches.skip(key);
  }
}

const bringsUnits = ({ slug, name, hasUnits }: ProductKey): boolean =>
  Boolean(slug && name) && hasUnits;
