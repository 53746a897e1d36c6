import { list } from './queries/list.js';
import { search } from './queries/search.js';
import { Tables } from './tables/tables.js';
import type {
  IndexedCategory,
  IndexedProduct,
  ListPlace,
  ListRequest,
  SearchQuery,
  SearchResult,
} from './types.js';

/** What is written to the slot of a product that is removed, which frees all that it held. */
const BLANK: IndexedProduct = {
  id: 0,
  slug: '',
  name: '',
  vendor: null,
  image: null,
  currency: '',
  published: false,
  listed: false,
  tags: [],
  categoryIds: [],
  attributes: {},
  variants: [],
};

/**
 * A catalog in memory, for searches and lists. Every change is made in place, so there is nothing
 * to merge or compact later. An answer depends on what the index holds, and never on the order in
 * which it was put there.
 */
export class SearchIndex {
  /** Rises with each change that can alter a list. Stock and sales cannot. */
  revision = 0;

  private readonly tables = new Tables();
  private treeRevision = 0;
  private readonly categoryRevisions = new Map<number, number>();

  get size(): number {
    return this.tables.products.size;
  }

  has(id: number): boolean {
    return this.tables.products.slotOf(id) !== undefined;
  }

  /** The revision of the last change that can alter the public lists of a category. */
  revisionOf(categoryId: number): number {
    return this.categoryRevisions.get(categoryId) ?? this.treeRevision;
  }

  search(query: SearchQuery): SearchResult {
    return search(this.beginQuery(), query);
  }

  /** Null if the public knows no such category. Undefined if SQL had better answer it. */
  list(request: ListRequest): ListPlace[] | null | undefined {
    return list(this.beginQuery(), request);
  }

  /** Adds a product, or replaces it. */
  put(product: IndexedProduct): void {
    const { products } = this.tables;
    const slot = products.slotOf(product.id);
    this.write(slot ?? products.add(product.id), product, slot === undefined);
  }

  remove(id: number): void {
    const slot = this.tables.products.slotOf(id);
    if (slot === undefined) return;
    this.write(slot, BLANK, false);
    this.tables.products.delete(slot);
  }

  /**
   * The steps that put in a whole tree, with its hidden categories. A large tree takes seconds, so
   * queries may run between the steps. `put` and `remove` must wait for the last.
   */
  treeSteps(rows: IndexedCategory[]): Generator<void> {
    return this.tables.categories.replace(rows, () => {
      this.treeRevision = ++this.revision;
      this.categoryRevisions.clear();
    });
  }

  /** True if the SKU is known, and was otherwise before. */
  setInStock(sku: string, inStock: boolean): boolean {
    const { skus, variants } = this.tables;
    let isChanged = false;
    skus.forVariant(sku, (slot, position) => {
      if (variants.setStock(slot, position, sku, inStock)) isChanged = true;
    });
    return isChanged;
  }

  /** The prices of all sales that are running, by SKU. They also apply to products put later. */
  setSalePrices(prices: ReadonlyMap<string, number>): void {
    const { sales } = this.tables.variants;
    const before = sales.prices;
    sales.prices = new Map(prices);
    const skus = new Set([...before.keys(), ...prices.keys()]);
    this.applySales([...skus].filter((sku) => before.get(sku) !== prices.get(sku)));
  }

  /** All the SKUs that are not in stock, whatever stock they have, until their sale starts. */
  setWithheld(withheld: ReadonlySet<string>): void {
    const { sales } = this.tables.variants;
    const before = sales.withheld;
    sales.withheld = new Set(withheld);
    this.applySales(
      [...before, ...withheld].filter((sku) => before.has(sku) !== withheld.has(sku)),
    );
  }

  private beginQuery(): Tables {
    const { tables } = this;
    tables.scratch.reset(tables.products.limit, tables.labels.limit);
    return tables;
  }

  private applySales(changedSkus: string[]): void {
    const { skus, variants } = this.tables;
    const slots = new Set<number>();
    for (const sku of changedSkus) {
      skus.forVariant(sku, (slot, position) => {
        variants.applySales(slot, position, sku);
        slots.add(slot);
      });
    }
    for (const slot of slots) variants.updatePriceRange(slot);
  }

  private write(slot: number, product: IndexedProduct, isNew: boolean): void {
    const { products, variants, skus, names, labels, categories } = this.tables;
    const oldName = isNew ? '' : products.headingOf(slot).name;
    const oldLabels = isNew ? [] : this.tables.labelsOf(slot);
    const oldLinks = isNew ? [] : products.categories.get(slot);
    const oldLineage = categories.lineageOf(oldLinks);

    const vendor = product.vendor ? labels.findOrAdd('vendor', product.vendor).number : 0;
    const ownLabels = this.tagsAndAttributesOf(product);
    const options = product.variants.map(({ options }) =>
      Object.keys(options).map((name) => labels.findOrAdd(`option.${name}`, options[name]!).number),
    );
    const links = product.categoryIds.map((id) => labels.findOrAdd('category', id).number);
    const lineage = categories.lineageOf(links);
    const changes = [
      products.set(slot, product, { vendor, labels: ownLabels, categories: links }),
      variants.set(slot, product.variants, options),
      skus.set(
        slot,
        product.variants.map(({ sku }) => sku),
      ),
    ];
    names.replace(slot, oldName, product.name);
    labels.replace(
      slot,
      oldLabels.concat(oldLinks),
      ownLabels.concat(vendor || [], links, ...options),
    );
    categories.move(slot, oldLineage, lineage);

    if (!changes.includes(true)) return;
    this.revision++;
    for (const id of oldLineage.concat(lineage)) this.categoryRevisions.set(id, this.revision);
  }

  /** Their labels, each once. */
  private tagsAndAttributesOf({ tags, attributes }: IndexedProduct): number[] {
    const numbers: number[] = [];
    const add = (facet: string, values: string[]): void => {
      for (const value of values) numbers.push(this.tables.labels.findOrAdd(facet, value).number);
    };
    add('tag', tags);
    for (const [name, values] of Object.entries(attributes)) add(`attribute.${name}`, values);
    return [...new Set(numbers)];
  }
}
