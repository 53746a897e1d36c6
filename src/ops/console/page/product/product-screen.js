import { useLive } from '../client/live.js';
import { can } from '../client/session.js';
import { Breadcrumbs, pathTo, useCategoryTree } from '../shop/categories.js';
import { plural } from '../ui/format.js';
import { html } from '../ui/html.js';
import { Heading, Loaded, Loading } from '../ui/parts.js';
import { Description } from './description.js';
import { Facts } from './facts.js';
import { Gallery } from './gallery.js';
import { Offer } from './offer.js';
import { productsPath } from './use-products-of.js';
import { leadingVariant, useVariants } from './use-variants.js';
import { VariantTable } from './variant-table.js';
import { Visibility } from './visibility.js';

export function ProductScreen({ id, query }) {
  const read = useLive(`${productsPath()}/${Number(id)}`);
  if (read.error?.code === 'product_not_found') {
    return html`<${Heading} title="No such product" note="It may be unpublished, or deleted." />`;
  }
  const show = (product) => html`<${Product} origin=${read.origin} ...${{ product, query }} />`;
  return html`<${Loaded} read=${read} show=${show} />`;
}

function Product({ product, query, origin }) {
  const tree = useCategoryTree();
  const paths = product.categoryIds
    .map((id) => pathTo(tree.data, id))
    .filter((path) => path.length > 0);
  const variants = useVariants(product);
  if (!variants) return html`<${Loading} />`;
  const chosen = variants.find(({ sku }) => sku === query.get('sku'));
  const shown = chosen ?? leadingVariant(variants);

  return html`
    <${Breadcrumbs} path=${paths[0] ?? []} />
    <div class="product">
      <${Gallery} product=${product} variant=${chosen} query=${query} />
      <div class="product-summary">
        <${Heading} title=${product.name} note=${origin}>
          ${can('catalog:read') && html`<${Visibility} product=${product} />`}
        <//>
        ${shown && html`<${Offer} variant=${shown} variants=${variants} currency=${product.currency} />`}
        <${Facts} product=${product} categories=${paths.map((path) => path.at(-1))} />
        <${Description} source=${product.description} />
      </div>
    </div>
    <h2 class="section">${plural(variants.length, 'variant')}</h2>
    <${VariantTable} variants=${variants} shown=${shown} currency=${product.currency} />
  `;
}
