import anyAscii from 'any-ascii';
import { fold } from '../../../catalog/products/fold.js';

const ASCII = /^[ -~\n]*$/;
/** The middle of 1½, which `fold` would make 11/2. */
const MIXED_FRACTION = /(?<=\d)(?=[¼-¾⅐-⅞])/gu;

/** What people leave out or type another way, beyond the case, accents and width that `fold` knows. */
const RULES: [RegExp, (found: string) => string][] = [
  // `fold` turns ´ into a space and a combining accent.
  [/ \u0301|[‘’ʻʼ′]/gu, () => "'"],
  // `fold` writes ½ with a fraction slash.
  [/\u2044/gu, () => '/'],
  [/×/gu, () => 'x'],
  // Arabic and Persian digits.
  [/[\u0660-\u0669\u06f0-\u06f9]/gu, (digit) => String(digit.charCodeAt(0) % 16)],
  // Letters with no decomposition in Unicode: ł, ø, đ, æ, þ.
  [/(?![a-z])\p{Script=Latin}/gu, (letter) => anyAscii(letter).toLowerCase()],
  [/[ёѐ]/gu, () => 'е'],
  [/[آأإٱ]/gu, () => 'ا'],
  // Stress marks, Hebrew and Arabic vowel points, the Arabic stretching stroke, emoji styles.
  [/[\u0300-\u036f\u064b-\u065f\ufe00-\ufe0f]|(?=\p{Mn})\p{Script=Hebrew}|\u0640/gu, () => ''],
  // Katakana as hiragana.
  [/[ァ-ヶ]/gu, (kana) => String.fromCharCode(kana.charCodeAt(0) - 0x60)],
];

/** One spelling for all the ways to type a text. No script is turned into another. */
export function foldLetters(text: string): string {
  if (ASCII.test(text)) return text.toLowerCase();
  const parted = fold(text.replace(MIXED_FRACTION, '-'));
  return RULES.reduce((folded, [pattern, to]) => folded.replace(pattern, to), parted);
}
