import { decodeHTMLStrict } from 'entities/decode';
import { fold } from '../../../../catalog/products/fold.js';
import type { Product } from '../../../../catalog/products/product.schemas.js';
import { slugify, slugOf } from '../../../../catalog/products/slug.js';
import { quote, quoteAll, type Findings } from '../../findings.js';
import { pace } from '../../../pace.js';
import { batchesOf } from '../batches.js';
import { hasOtherId, type ProductFile, type ProductKey } from '../product-file.js';
import type { SkuOwners, StoredCatalog } from '../stored-catalog.js';
import { looksDerived, suffixedSlug } from './derived.js';
import { Matches } from './matches.js';
import { NewProducts } from './new-products.js';

/**
 * Finds each product of a file in the catalog. Every step runs over the whole file before the next
 * begins, so a weak sign never takes a product that another row has a strong claim to.
 *
 * A slug is tried before the SKUs, since real shops repeat SKUs across products. If the SKUs then
 * point to another product, match-variants.ts refuses the file.
 */
export class ProductMatcher {
  private readonly matches: Matches;
  /** The lines that took a product, or a new slug, by name alone. */
  private readonly linesByName = new Map<number | string, number>();

  constructor(
    private readonly file: ProductFile,
    private readonly catalog: StoredCatalog,
    private readonly findings: Findings,
  ) {
    this.matches = new Matches(file);
  }

  async match(): Promise<Matches> {
    const { hasIds, lacksSlugs } = this.file;
    const { withStoredSkus } = this.matches;
    if (hasIds) {
      for await (const keys of this.open((key) => key.externalId)) await this.byExternalId(keys);
      for await (const keys of this.open((key) => key.variantIds[0])) await this.byVariantId(keys);
    }
    for await (const keys of this.open((key) => key.slug)) await this.bySlug(keys);
    for await (const keys of this.open()) await this.bySkuAndName(keys);
    if (withStoredSkus.size > 0) {
      for await (const keys of this.open((key) => withStoredSkus.has(key.index)))
        await this.bySku(keys);
    }
    if (lacksSlugs) {
      for await (const keys of this.open((key) => key.name && !key.slug)) await this.byName(keys);
    }
    const newcomers = new NewProducts(this.file, this.matches, this.catalog, this.findings);
    for await (const keys of this.open()) await newcomers.check(keys);
    return this.matches;
  }

  /** Batches of those that no step has found yet. */
  private async *open(
    wanted: (key: ProductKey) => unknown = () => true,
  ): AsyncGenerator<ProductKey[]> {
    for (const keys of batchesOf(this.matches.openKeys(), ({ skus }) => skus.length)) {
      yield keys.filter(wanted);
      await pace();
    }
  }

  private async byExternalId(keys: ProductKey[]): Promise<void> {
    const ids = keys.map((key) => key.externalId!);
    const owners = await this.catalog.externalIdOwners('product', ids);
    await this.takeAll(keys, (key) => owners.get(key.externalId!));
  }

  private async byVariantId(keys: ProductKey[]): Promise<void> {
    const ids = keys.flatMap((key) => key.variantIds);
    const owners = await this.catalog.externalIdOwners('variant', ids);
    await this.takeAll(keys, (key) => key.variantIds.map((id) => owners.get(id)).find(Boolean));
  }

  private async bySlug(keys: ProductKey[]): Promise<void> {
    const owners = await this.catalog.slugOwners(keys.map((key) => key.slug!));
    await this.takeAll(keys, (key) => owners.get(key.slug!));
  }

  /** A price list's rows, and products that have kept their name. */
  private async bySkuAndName(keys: ProductKey[]): Promise<void> {
    const owners = await this.catalog.skuOwners(keys.flatMap((key) => key.skus));
    const idsOf = (key: ProductKey): number[] =>
      key.skus.flatMap((sku) => owners.get(sku)?.id ?? []);
    const stored = await this.catalog.products(keys.filter((key) => key.name).flatMap(idsOf));
    for (const key of keys) {
      const ids = idsOf(key);
      if (ids.length === 0) continue;
      // A list without names renames nothing, also if its slug is out of date.
      if (key.kind === 'variant' || (key.slug && !key.name)) {
        this.matches.setVariant(key, ids[0]!);
        continue;
      }
      if (key.mayBeNamesakes && this.splitNamesakes(key, owners)) continue;
      const product = ids
        .map((id) => stored.get(id))
        .find((each) => each && hasName(each, key) && !this.matches.isTaken(each.id));
      if (product) this.take(key, product.id, product);
      else this.matches.withStoredSkus.add(key.index);
    }
  }

  /** As in a price list for two products that are both named Mug. Returns whether they are. */
  private splitNamesakes(key: ProductKey, owners: SkuOwners): boolean {
    const { repeatedSkus } = this.file;
    const ids = key.skus.map((sku) => (repeatedSkus.has(sku) ? undefined : owners.get(sku)?.id));
    if (new Set(ids.filter(Boolean)).size < 2) return false;
    this.matches.setVariants(key, ids);
    const others = key.skus.filter((_, at) => !ids[at]);
    const skipped =
      others.length > 0 ? ` Those with the SKUs ${quoteAll(others)} are skipped.` : '';
    const message = `The rows named ${quote(key.name!)} are of several products, so each updates only its variant.`;
    this.findings.warn(key.line, message + skipped);
    return true;
  }

  /** Under another name. A SKU that the file has on several rows says nothing about any of them. */
  private async bySku(keys: ProductKey[]): Promise<void> {
    const skusOf = (key: ProductKey): string[] =>
      key.skus.filter((sku) => sku && !this.file.repeatedSkus.has(sku));
    const owners = await this.catalog.skuOwners(keys.flatMap(skusOf));
    const stored = await this.catalog.products([...owners.values()].map(({ id }) => id));
    for (const key of keys) {
      const holders = [...new Set(skusOf(key).flatMap((sku) => owners.get(sku)?.id ?? []))]
        .flatMap((id) => stored.get(id) ?? [])
        // What SQL made without a slug came from no file, so no file renames it.
        .filter(({ id, slug }) => !key.name || slug !== slugOf(id, null))
        .filter(({ id }) => !key.slug || !this.matches.isTaken(id));
      const [product] = holders;
      if (!product) continue;
      if (holders.length > 1) {
        const slugs = quoteAll(holders.map(({ slug }) => slug));
        this.refuse(key, `The SKUs of this product belong to several: ${slugs}.`);
      } else if (key.slug) {
        this.underNewSlugAndName(key, product);
      } else if (this.take(key, product.id, product) && key.name) {
        const change = `Its name ${quote(product.name)} becomes ${quote(key.name)}.`;
        this.findings.warn(
          key.line,
          `This is the product ${quote(product.slug)}, by its SKU. ${change}`,
        );
      }
    }
  }

  /** With the same SKUs it is a rename. If each has SKUs that the other lacks, it is a repeated SKU. */
  private underNewSlugAndName(key: ProductKey, product: Product): void {
    const inFile = new Set(key.skus.filter(Boolean));
    const shared = product.variants.filter(({ sku }) => inFile.has(sku));
    const addsSkus = shared.length < inFile.size;
    const lacksSkus = product.variants.some(({ sku }) => !inFile.has(sku) && !looksDerived(sku));
    if (!addsSkus && !lacksSkus) {
      this.take(key, product.id, product);
    } else if (!addsSkus || !lacksSkus) {
      const doubt = `The SKU ${quote(shared[0]!.sku)} is of ${quote(product.slug)}, which has another name and other variants.`;
      this.refuse(key, `${doubt} Use that slug if this is the same product, or else another SKU.`);
    }
  }

  /** By the slug that an earlier import made from the name. */
  private async byName(keys: ProductKey[]): Promise<void> {
    const owners = await this.catalog.slugOwners(keys.flatMap(slugsFromName));
    const stored = await this.catalog.products(owners.values());
    for (const key of keys) {
      const product = slugsFromName(key)
        .flatMap((slug) => stored.get(owners.get(slug) ?? 0) ?? [])
        .filter(({ id }) => !this.matches.isTaken(id) || this.linesByName.has(id))
        .find((each) => !isAnother(each, key));
      const slug = slugify(key.name!);
      if (product) {
        if (this.take(key, product.id, product)) this.linesByName.set(product.id, key.line);
      } else if (!key.ifUnknown && (owners.has(slug) || this.file.sharedSlugs.has(slug))) {
        this.giveSuffix(key, owners);
      }
    }
  }

  private giveSuffix(key: ProductKey, owners: Map<string, number>): void {
    const slug = suffixedSlug(key.name!, key.distinction);
    const twin = this.linesByName.get(slug);
    if (twin || owners.has(slug)) {
      const other = twin ? `that on line ${twin}` : quote(slug);
      return this.refuse(key, `Nothing tells this ${quote(key.name!)} from ${other}.`);
    }
    this.linesByName.set(slug, key.line);
    this.matches.suffixed.add(key.index);
    const message = `Several products would have the slug ${quote(slugify(key.name!))}, so it gets a suffix.`;
    this.findings.warn(key.line, message);
  }

  private async takeAll(
    keys: ProductKey[],
    idOf: (key: ProductKey) => number | undefined,
  ): Promise<void> {
    const doubtful = keys.filter(({ kind }) => kind === 'either');
    const stored = await this.catalog.products(doubtful.flatMap((key) => idOf(key) ?? []));
    for (const key of keys) {
      const id = idOf(key);
      if (id) this.take(key, id, stored.get(id));
    }
  }

  /** Returns whether the row is the product itself. `product` is needed for the kind `either`. */
  private take(key: ProductKey, id: number, product?: Product): boolean {
    if (key.kind === 'variant') {
      this.matches.setVariant(key, id);
    } else if (key.kind === 'either' && product && isVariantOf(product, key)) {
      this.matches.setVariant(key, id);
      if (!key.name || key.ifUnknown) return false;
      const kept = 'Only the variant is updated: the name and the rest of the product stay.';
      this.findings.warn(key.line, `This is a variant of ${quote(product.slug)}. ${kept}`);
    } else if (this.matches.isTaken(id)) {
      const { line } = this.matches.takerOf(id);
      const remedy = 'Give each its own SKU, or make them rows of one product.';
      this.refuse(key, `This row and line ${line} fit the same product of the shop. ${remedy}`);
    } else {
      this.matches.setProduct(key, id);
      return true;
    }
    return false;
  }

  private refuse(key: ProductKey, message: string): void {
    this.findings.error(key.line, message);
    this.matches.skip(key);
  }
}

/** Version 0.1.0 stored WooCommerce's names with their HTML entities. */
function hasName(product: Product, { name = '' }: ProductKey): boolean {
  return product.name === name || fold(decodeHTMLStrict(product.name)) === fold(name);
}

/** Also `Phone 9+`, which gives the slug of `Phone 9`, must not overwrite that product. */
function isAnother(product: Product, key: ProductKey): boolean {
  if (hasOtherId(product, key)) return true;
  return slugify(product.name) === product.slug && !hasName(product, key);
}

/** A row such as `Tee - M` in a price list. WooCommerce may give it the product's own name too. */
function isVariantOf(product: Product, key: ProductKey): boolean {
  const { variants } = product;
  const hasChoice = variants.length > 1 || Object.keys(variants[0]?.options ?? {}).length > 0;
  return hasChoice && (Boolean(key.externalId) || !hasName(product, key));
}

/** The most particular first. */
function slugsFromName({ name, formerName, distinction }: ProductKey): string[] {
  const names = formerName ? [name!, formerName] : [name!];
  return [...names.map((each) => suffixedSlug(each, distinction)), ...names.map(slugify)];
}
