import { z } from 'zod';

/** It always exists, and has all stock that was never given a location. */
export const DEFAULT_LOCATION = 'default';
/** Every batch reads them all. */
export const MAX_LOCATIONS = 100;

export const locationCode = z
  .string()
  .regex(/^(?!\.+$)[\w.-]{1,64}$/, 'must be 1 to 64 ASCII letters, digits, "_", "-" or "."');

export interface Location {
  code: string;
  name: string;
  /** A lower one is used first. */
  priority: number;
}
