import type { Product, Variant } from '../../../../catalog/products/product.schemas.js';
import { quote, type Findings } from '../../findings.js';
import { pace } from '../../../pace.js';
import { hasOptions, type FileProduct, type FileVariant } from '../file-product.js';
import { lostLeadingZeros } from '../leading-zeros.js';
import type { ProductFile } from '../product-file.js';
import { warnOfEqualOptions } from '../repeated-rows.js';
import type { SkuOwners, StoredCatalog } from '../stored-catalog.js';
import { derivedSku, looksDerived } from './derived.js';
import { matchVariants } from './match-variants.js';
import type { Match } from './matches.js';

/** A row with the stored variant that it updates, and the SKU that it ends up with. */
export interface SettledRow {
  row: FileVariant;
  stored?: Variant;
  sku: string;
  /** For a new variant: the SKU of a stored one, whose units its quantity may be. */
  copyOf?: string;
}

export interface SettledProduct {
  product: FileProduct;
  current?: Product;
  slug: string;
  rows: SettledRow[];
  /** The stored variants that the file lacks. */
  left: Variant[];
}

/**
 * Settles the SKU of each row. None is ever taken from the variant that has it, since its stock and
 * its orders go by it. A new variant whose SKU is blank or taken gets a derived one.
 */
export class SkuSettler {
  private owners: SkuOwners = new Map();

  constructor(
    private readonly file: ProductFile,
    private readonly catalog: StoredCatalog,
    private readonly findings: Findings,
  ) {}

  async settle(matches: Match[]): Promise<SettledProduct[]> {
    const stored = await this.catalog.products(matches.flatMap(({ id }) => id ?? []));
    const products: SettledProduct[] = [];
    for (const match of matches) {
      products.push(this.pair(match, stored.get(match.id ?? 0)));
      await pace();
    }
    const moving = products
      .filter((_, at) => matches[at]!.mayHaveStoredSkus)
      .flatMap(({ rows }) => rows.filter(({ row, stored }) => row.sku !== stored?.sku));
    this.owners = await this.catalog.skuOwners(moving.map(({ row }) => row.sku));
    await this.checkSlugsAndIds(products);

    for (const product of products) {
      for (const settled of product.rows) this.choose(settled, product);
      await pace();
    }
    await this.derive(products);
    return products;
  }

  private pair({ product, newSlug }: Match, current?: Product): SettledProduct {
    warnOfEqualOptions(product.variants, this.findings);
    const { found, left } = matchVariants(product.variants, current);
    const rows: SettledRow[] = [];
    for (const row of product.variants) {
      const stored = found.get(row);
      if (row.notForSale && stored) {
        const remains = `${quote(stored.sku)} still sells at ${stored.price}`;
        const remedy = 'To stop that, remove the variant or unpublish its product.';
        this.findings.warn(row.line, `This row ${row.notForSale}, but ${remains}. ${remedy}`);
      } else if (row.notForSale) {
        this.findings.warn(row.line, `This row ${row.notForSale}, so it is skipped.`);
      } else if (row.updatesOnly && !stored) {
        const message = `${quote(current!.slug)} has no such variant, and this file adds none.`;
        this.findings.warn(row.line, message);
      } else {
        rows.push({ row, stored, sku: stored?.sku ?? '' });
      }
    }
    const slug = newSlug ?? product.slug ?? current?.slug ?? '';
    return { product, current, slug, rows, left };
  }

  /** A slug or a variant's id that is new to a product must not be another's. */
  private async checkSlugsAndIds(products: SettledProduct[]): Promise<void> {
    const renamed = products.filter(({ current, slug }) => current && current.slug !== slug);
    const slugOwners = await this.catalog.slugOwners(renamed.map(({ slug }) => slug));
    for (const { product, current, slug } of renamed) {
      const subject = `This is the product ${quote(current!.slug)}`;
      if (slugOwners.has(slug)) {
        this.findings.error(product.line, `${subject}, but ${quote(slug)} is another's slug.`);
      } else {
        this.findings.warn(product.line, `${subject}, whose slug becomes ${quote(slug)}.`);
      }
    }
    const rows = products
      .flatMap((product) => product.rows)
      .filter(({ row, stored }) => row.externalId && row.externalId !== stored?.externalId)
      .map(({ row }) => row);
    const ids = rows.map((row) => row.externalId!);
    const idOwners = await this.catalog.externalIdOwners('variant', ids);
    for (const { line, externalId } of rows) {
      if (!idOwners.has(externalId!)) continue;
      this.findings.error(line, `The id ${quote(externalId!)} is that of another variant.`);
    }
  }

  /** Leaves the SKU blank if one must be derived. */
  private choose(settled: SettledRow, product: SettledProduct): void {
    const { row, stored } = settled;
    if (row.sku === stored?.sku) return;
    if (lostLeadingZeros(row.sku, stored?.sku, row.line, this.findings)) return;
    const doubt = this.doubtAbout(settled, product);
    if (doubt) this.findings.error(row.line, doubt);
    if (!stored) settled.copyOf = this.originalOf(row, product);

    if (!this.isFree(row)) {
      const needsNoSku =
        !row.sku && (row.updatesOnly || row.externalId || looksDerived(settled.sku));
      if (stored && !needsNoSku) this.warnNotKept(settled);
    } else if (!stored) {
      settled.sku = row.sku;
    } else if (row.updatesOnly) {
      this.findings.warn(row.line, `This is ${quote(stored.sku)}, by its id. It keeps that SKU.`);
    } else {
      settled.sku = row.sku;
      const change = `The SKU ${quote(stored.sku)} becomes ${quote(row.sku)}, and takes its units along.`;
      this.findings.warn(row.line, `${change} Past orders and flash sales keep the old SKU.`);
    }
  }

  /** The variant that keeps this row's SKU, or the one from before the product had options, or lost them. */
  private originalOf(row: FileVariant, { left }: SettledProduct): string | undefined {
    if (this.isAnothers(row)) return row.sku;
    return row.options && left.find((variant) => hasOptions(variant) !== hasOptions(row))?.sku;
  }

  /** Why it would be a guess which variant a row is, given that its SKU is not that variant's. */
  private doubtAbout({ row, stored }: SettledRow, settled: SettledProduct): string | undefined {
    const { product, current, rows, left } = settled;
    if (!current) return undefined;
    if (!stored && left.length > 0 && !row.sku && !row.externalId && !hasOptions(row)) {
      return `This row does not say which variant of ${quote(current.slug)} it is. Give its SKU or its options.`;
    }
    const hasOwnSku = stored !== undefined && !looksDerived(stored.sku);

    if (this.isAnothers(row) && (hasOwnSku || !rows.some((each) => each.stored))) {
      const owner = this.owners.get(row.sku)!.slug;
      const other = quote(stored?.sku ?? current.slug);
      return `The SKU ${quote(row.sku)} is of a variant of ${quote(owner)}, but the rest of this row fits ${other}.`;
    }
    const isByNameAlone =
      !product.slug &&
      !(product.externalId && product.externalId === current.externalId) &&
      !(row.externalId && row.externalId === stored?.externalId) &&
      !rows.some((each) => each.row.sku === each.stored?.sku);
    if (hasOwnSku && this.isFree(row) && isByNameAlone) {
      const remedy = 'If it is the same, add its slug to the row. If not, give it another name.';
      return `This has the name of ${quote(current.slug)}, but not its SKU ${quote(stored.sku)}. ${remedy}`;
    }
    if (stored || this.isFree(row) || !row.quantity) return undefined;
    const former = left.find(
      ({ sku, externalId }) =>
        looksDerived(sku) && sku.startsWith(row.sku) && !(externalId && row.externalId),
    );
    if (!former) return undefined;
    const remedy = 'If it is, put that SKU in this row. If not, give it a SKU of its own.';
    return `This could be ${quote(former.sku)} with other options. ${remedy}`;
  }

  private isFree({ sku, line }: FileVariant): boolean {
    return (
      sku !== '' && !this.owners.has(sku) && (this.file.repeatedSkus.get(sku) ?? line) === line
    );
  }

  /** A stored variant has the SKU, and that variant is not another row of the file. */
  private isAnothers({ sku }: FileVariant): boolean {
    return this.owners.has(sku) && !this.file.repeatedSkus.has(sku);
  }

  /** A derived SKU can be taken too, as by a product whose slug was changed after its import. */
  private async derive(products: SettledProduct[]): Promise<void> {
    const used = new Set<string>();
    let open = products.flatMap(({ slug, rows }) =>
      rows.filter(({ sku }) => !sku).map((settled) => ({ slug, settled })),
    );
    for (let attempt = 0; open.length > 0; attempt++) {
      const skus = open.map(({ slug, settled }) => derivedSku(slug, settled.row, attempt));
      const taken = await this.catalog.skuOwners(skus);
      for (const [at, { settled }] of open.entries()) {
        const sku = skus[at]!;
        if (taken.has(sku) || used.has(sku) || this.file.derivedLookingSkus.has(sku)) continue;
        used.add(sku);
        settled.sku = sku;
        this.warnNotKept(settled);
      }
      open = open.filter(({ settled }) => !settled.sku);
    }
  }

  private warnNotKept({ row, stored, sku }: SettledRow): void {
    const owner = this.owners.get(row.sku);
    const holder = owner
      ? `a variant of ${quote(owner.slug)}`
      : `line ${this.file.repeatedSkus.get(row.sku)}`;
    const reason = row.sku ? `${quote(row.sku)} is repeated: ${holder} has it` : 'is blank';
    const outcome = `${stored ? 'keeps' : 'gets'} ${JSON.stringify(sku)}`;
    this.findings.warn(row.line, `The SKU ${reason}. This variant ${outcome}.`);
  }
}
