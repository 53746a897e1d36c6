import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';
import type { EventType } from '../event.js';
import type { Secret } from './signature.js';
import type { Failure, Status } from './webhook.schemas.js';

/** A stored cursor over the feed. Times are epoch milliseconds by the database's clock. */
@Entity('webhook')
export class Webhook {
  @PrimaryGeneratedColumn()
  id!: number;

  /** Unique and below the limit on webhooks, so that concurrent requests cannot pass that limit. */
  @Column('integer')
  slot!: number;

  @Column('text')
  url!: string;

  /** Null for every type. */
  @Column('simple-json', { nullable: true })
  types!: EventType[] | null;

  /** The newest first. */
  @Column('simple-json')
  secrets!: Secret[];

  @Column('varchar')
  status!: Status;

  @Column('integer', { name: 'created_at' })
  createdAt!: number;

  /** The receiver has accepted every event of its types up to here. */
  @Column('varchar', { name: 'feed_cursor' })
  cursor!: string;

  /** When the next event was made, if the deliverer has seen one. For the lag in metrics. */
  @Column('integer', { name: 'pending_since', nullable: true })
  pendingSince!: number | null;

  @Column('integer', { name: 'last_delivered_at', nullable: true })
  lastDeliveredAt!: number | null;

  /** Of the next event. */
  @Column('integer', { name: 'failed_attempts' })
  failedAttempts!: number;

  @Column('integer', { name: 'failing_since', nullable: true })
  failingSince!: number | null;

  @Column('integer', { name: 'retry_at', nullable: true })
  retryAt!: number | null;

  @Column('simple-json', { name: 'last_failure', nullable: true })
  lastFailure!: (Failure & { at: number }) | null;

  /** The only replica that may record a delivery. Another may take its place after `leaseUntil`. */
  @Column('varchar', { nullable: true })
  deliverer!: string | null;

  @Column('integer', { name: 'lease_until' })
  leaseUntil!: number;
}

export type Changes = Partial<Webhook>;
