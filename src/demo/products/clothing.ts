import type { DemoProduct } from '../demo-product.js';

export const CLOTHING: DemoProduct[] = [
  {
    name: 'Everyday T-Shirt',
    vendor: 'Woolgather',
    about: '100% organic cotton, washed so that it will not shrink.',
    categories: ['T-Shirts', 'Under 25'],
    tags: ['cotton', 'bestseller'],
    option: 'Size',
    variants: [
      ['TEE-S', '19.90', 40, 'S'],
      ['TEE-M', '19.90', 100, 'M'],
      ['TEE-L', '19.90', 75, 'L'],
      ['TEE-XL', '19.90', 0, 'XL'],
    ],
  },
  {
    name: 'Merino Base Layer',
    vendor: 'Woolgather',
    about: 'Long sleeves and flat seams, for cold starts.',
    categories: ['T-Shirts'],
    tags: ['wool', 'lightweight'],
    option: 'Size',
    variants: [
      ['MERINO-S', '64', 12, 'S'],
      ['MERINO-M', '64', 20, 'M'],
      ['MERINO-L', '64', 15, 'L'],
    ],
  },
  {
    name: 'Fisherman’s Sweater',
    vendor: 'Woolgather',
    about: 'Heavy cable knit in undyed wool. Knitted to order when out of stock.',
    categories: ['Sweaters'],
    tags: ['wool'],
    option: 'Size',
    variants: [
      ['SWEATER-M', '140', 3, 'M'],
      ['SWEATER-L', '140', 0, 'L'],
    ],
    inventoryPolicy: 'continue',
  },
  {
    name: 'Rain Shell',
    vendor: 'Tarn Ridge',
    about: 'Three layers, taped seams and a hood that turns with your head.',
    categories: ['Jackets', 'Winter Sale'],
    tags: ['waterproof', 'sale'],
    option: 'Size',
    variants: [
      ['SHELL-S', '129', 5, 'S'],
      ['SHELL-M', '129', 8, 'M'],
      ['SHELL-L', '129', 2, 'L'],
    ],
    compareAtPrice: '179',
  },
  {
    name: 'Ribbed Beanie',
    vendor: 'Woolgather',
    about: 'Lambswool with a deep cuff. One size.',
    categories: ['Hats', 'Under 25'],
    tags: ['wool'],
    option: 'Color',
    variants: [
      ['BEANIE-NAVY', '24', 33, 'Navy'],
      ['BEANIE-MUSTARD', '24', 21, 'Mustard'],
    ],
  },
  {
    name: 'Hiking Socks',
    vendor: 'Woolgather',
    about: 'Cushioned at the heel and toe, and thin on top.',
    categories: ['Socks', 'Under 25'],
    tags: ['wool'],
    option: 'Size',
    variants: [
      ['SOCKS-M', '16', 120, 'M'],
      ['SOCKS-L', '16', 110, 'L'],
    ],
  },
];
