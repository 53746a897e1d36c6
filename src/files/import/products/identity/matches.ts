import { append } from '../../append.js';
import type { Findings } from '../../findings.js';
import { slugify } from '../../../../catalog/products/slug.js';
import type { FileProduct } from '../file-product.js';
import type { ProductFile, ProductKey } from '../product-file.js';
import { distinctVariants } from '../repeated-rows.js';
import { suffixedSlug } from './derived.js';

/** All that the file says about one product. */
export interface Match {
  product: FileProduct;
  /** Of the stored product. None for a new one. */
  id?: number;
  /** For a new product. */
  newSlug?: string;
  /** False if the catalog is known to have none of its SKUs. */
  mayHaveStoredSkus: boolean;
}

const OPEN = 0;
const SKIPPED = -1;

/** Which stored product each product of the file is, by its index. What stays open is new. */
export class Matches {
  /** Open products with a SKU that the catalog has. */
  readonly withStoredSkus = new Set<number>();
  /** New products whose name gives a slug that is another's. */
  readonly suffixed = new Set<number>();
  private readonly ids: Float64Array;
  /** By stored id: the one that is that product, and those that are only variants of it. */
  private readonly wholes = new Map<number, number>();
  private readonly parts = new Map<number, number[]>();
  /** For one whose rows are variants of several products: the stored id of each row. */
  private readonly idsByRow = new Map<number, (number | undefined)[]>();

  constructor(private readonly file: ProductFile) {
    this.ids = new Float64Array(file.keys.length);
  }

  get hasVariantRows(): boolean {
    return this.parts.size > 0;
  }

  *openKeys(): Generator<ProductKey> {
    for (const [index, id] of this.ids.entries()) if (id === OPEN) yield this.file.keys.at(index)!;
  }

  get hasProducts(): boolean {
    return this.wholes.size > 0;
  }

  isTaken(id: number): boolean {
    return this.wholes.has(id);
  }

  takerOf(id: number): ProductKey {
    return this.file.keys.at(this.wholes.get(id)!)!;
  }

  setProduct({ index }: ProductKey, id: number): void {
    this.ids[index] = id;
    this.wholes.set(id, index);
  }

  setVariant({ index }: ProductKey, id: number): void {
    this.ids[index] = id;
    append(this.parts, id, index);
  }

  setVariants(key: ProductKey, idsByRow: (number | undefined)[]): void {
    this.idsByRow.set(key.index, idsByRow);
    for (const id of new Set(idsByRow)) if (id) this.setVariant(key, id);
  }

  skip({ index }: ProductKey): void {
    this.ids[index] = SKIPPED;
  }

  /** Each product once, in the file's order, with its rows from wherever they stand. */
  *list(findings: Findings): Generator<Match> {
    for (const [index, found] of this.ids.entries()) {
      if (found === OPEN) yield this.newProduct(index);
      if (found === OPEN || found === SKIPPED) continue;
      for (const id of new Set(this.idsByRow.get(index) ?? [found])) {
        if (!id || index !== (this.wholes.get(id) ?? this.parts.get(id)![0])) continue;
        yield { product: this.gather(id, findings), id, mayHaveStoredSkus: true };
      }
    }
  }

  private newProduct(index: number): Match {
    const product = this.file.products.at(index)!;
    const { slug, name = '', distinction } = product;
    const newSlug = this.suffixed.has(index)
      ? suffixedSlug(name, distinction)
      : (slug ?? slugify(name));
    return { product, newSlug, mayHaveStoredSkus: this.withStoredSkus.has(index) };
  }

  private gather(id: number, findings: Findings): FileProduct {
    const index = this.wholes.get(id);
    const whole = index === undefined ? undefined : this.file.products.at(index);
    const parts = this.parts.get(id)?.map((part) => this.partOf(id, part));
    if (!parts) return whole!;
    const rows = parts.flatMap(({ kind, variants }) =>
      variants.map((variant) => ({
        ...variant,
        updatesOnly: true,
        // It was read as a product without options, which it is not.
        ...(kind === 'either' && { options: undefined }),
      })),
    );
    const { line, optionColumns } = parts[0]!;
    const variants = distinctVariants([...(whole?.variants ?? []), ...rows], findings);
    return { line, kind: 'variant', optionColumns, ...whole, variants };
  }

  private partOf(id: number, index: number): FileProduct {
    const product = this.file.products.at(index)!;
    const ids = this.idsByRow.get(index);
    return ids
      ? { ...product, variants: product.variants.filter((_, at) => ids[at] === id) }
      : product;
  }
}
