declare module 'bloomfilter' {
  export class BloomFilter {
    static withTargetError(items: number, falsePositiveRate: number): BloomFilter;
    add(item: number): void;
    test(item: number): boolean;
  }
}
