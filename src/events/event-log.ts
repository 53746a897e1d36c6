import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { runAll, type Statement } from '../platform/database/bulk-sql.js';
import type { EventWithActor, NewEvent } from './event.js';
import { FeedPoller } from './feed-poller.js';
import { insertOutbox } from './store/outbox.js';

/**
 * Writes events to the outbox in their change's transaction, so both are committed or neither is.
 * Append while holding the lock that orders the change: that gives its events the same order.
 */
@Injectable()
export class EventLog {
  constructor(private readonly poller: FeedPoller) {}

  async append(tx: EntityManager, events: Iterable<NewEvent>, actor: string | null): Promise<void> {
    await runAll(tx, this.toStatements(withActor(events, actor)));
  }

  /** For a pipeline, which sends them with its other statements. */
  *toStatements(events: Iterable<EventWithActor>): Generator<Statement> {
    for (const statement of insertOutbox(events)) {
      this.poller.expectEvents();
      yield statement;
    }
  }
}

function* withActor(events: Iterable<NewEvent>, actor: string | null): Generator<EventWithActor> {
  for (const event of events) yield { actor, ...event };
}
