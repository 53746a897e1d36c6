import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';
import type { Scope } from '../platform/http/scopes.js';

export const TOKEN_TABLE = 'api_token';

@Entity(TOKEN_TABLE)
export class TokenEntity {
  @PrimaryGeneratedColumn()
  id!: number;

  @Column('varchar')
  name!: string;

  /** The name in lower case, which is unique. */
  @Column('varchar', { name: 'name_key', select: false })
  nameKey!: string;

  @Column('simple-array')
  scopes!: Scope[];

  /** SHA-256 of the secret. That is 256 random bits, so a salt or a slow hash would add nothing. */
  @Column('varchar', { select: false })
  digest!: string;

  /** Epoch milliseconds. */
  @Column('integer', { name: 'created_at' })
  createdAt!: number;
}
