import { z } from 'zod';

/** It always exists, and has all stock that was never given a location. */
export const DEFAULT_LOCATION = 'default';
/** Every batch reads them all. */
export const MAX_LOCATIONS = 100;

export const locationCode = z
  .string()
  .regex(/^(?!\.+$)[\w.-]{1,64}$/, 'must be 1 to 64 ASCII letters, digits, "_", "-" or "."');

const MAX_PRIORITY = 1_000_000;

export const locationPriority = z.int().min(-MAX_PRIORITY).max(MAX_PRIORITY);

export interface Location {
  code: string;
  name: string;
  /** A lower one is used first. */
  priority: number;
}

/** For a new location that names none. It stays in range, so that its export imports again. */
export function lastPriority(existing: Location[]): number {
  return Math.min(Math.max(...existing.map(({ priority }) => priority)) + 1, MAX_PRIORITY);
}
