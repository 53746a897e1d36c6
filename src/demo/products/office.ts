import type { DemoProduct } from '../demo-product.js';

export const OFFICE: DemoProduct[] = [
  {
    name: 'Clothbound Notebook',
    vendor: 'Margin Notes',
    about: 'A5, with 192 numbered pages that lie flat.',
    categories: ['Notebooks', 'Under 25'],
    tags: ['paper', 'bestseller'],
    option: 'Ruling',
    variants: [
      ['NOTEBOOK-DOTTED', '17', 150, 'Dotted'],
      ['NOTEBOOK-LINED', '17', 95, 'Lined'],
      ['NOTEBOOK-PLAIN', '17', 40, 'Plain'],
    ],
  },
  {
    name: 'Pocket Notebooks, Pack of Three',
    vendor: 'Margin Notes',
    about: 'Stitched, with 48 pages each.',
    categories: ['Notebooks', 'Under 25'],
    tags: ['paper'],
    variants: [['POCKET-3', '9.50', 200]],
  },
  {
    name: 'Brass Fountain Pen',
    vendor: 'Margin Notes',
    about: 'Takes standard cartridges, and darkens with use.',
    categories: ['Pens'],
    tags: ['brass'],
    option: 'Nib',
    variants: [
      ['PEN-FINE', '58', 17, 'Fine'],
      ['PEN-MEDIUM', '58', 23, 'Medium'],
    ],
  },
  {
    name: 'Architect’s Desk Lamp',
    vendor: 'Lumen Yard',
    about: 'A balanced arm that stays where you put it.',
    categories: ['Lamps'],
    tags: ['electric', 'steel'],
    variants: [['LAMP', '110', 10]],
  },
  {
    name: 'Compact Mechanical Keyboard',
    vendor: 'Lumen Yard',
    about: '75% layout, wired or wireless, with switches that you can swap.',
    categories: ['Keyboards'],
    tags: ['electric'],
    option: 'Switches',
    variants: [
      ['KEYBOARD-TACTILE', '125', 19, 'Tactile'],
      ['KEYBOARD-SILENT', '125', 8, 'Silent'],
    ],
  },
  {
    name: 'Gift Card',
    vendor: 'Demo Shop',
    about: 'Sent by email, and never expires.',
    categories: ['Gift Cards'],
    tags: ['digital'],
    option: 'Value',
    variants: [
      ['GIFT-25', '25', 0, '$25'],
      ['GIFT-50', '50', 0, '$50'],
      ['GIFT-100', '100', 0, '$100'],
    ],
    inventoryPolicy: 'untracked',
  },
];
