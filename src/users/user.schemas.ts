import { z } from 'zod';
import { id, MAX_NAME_LENGTH, name, text } from '../platform/schemas.js';

export const userSchema = z
  .object({ id, username: z.string(), email: z.string(), displayName: z.string().nullable() })
  .meta({ id: 'User' });
export type User = z.output<typeof userSchema>;

export const usersByIdSchema = z.record(z.string(), userSchema);
export type UsersById = z.output<typeof usersByIdSchema>;

export const newUserSchema = z.strictObject({
  username: name,
  email: text(MAX_NAME_LENGTH)
    .trim()
    .regex(/^[^\s@]+@[^\s@]+$/, 'must be an email address')
    .meta({ format: 'email' }),
  displayName: text(MAX_NAME_LENGTH).trim().nullish(),
});
export type NewUser = z.output<typeof newUserSchema>;

/** The id is ignored, so that a user can be sent back as it was read. */
export const userChangesSchema = newUserSchema.extend({ id: id.readonly() }).partial();
export type UserChanges = Partial<NewUser>;
