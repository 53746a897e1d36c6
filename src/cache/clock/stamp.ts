/** A moment on the clock. */
export interface Stamp {
  /** Counts the restores that this process has noticed. Versions compare only within one epoch. */
  readonly epoch: number;
  readonly version: number;
}

/** Something loaded at `stamp`, and void once one of its buckets has a higher version. */
export interface Stamped {
  readonly stamp: Stamp;
  readonly buckets: readonly number[];
}
