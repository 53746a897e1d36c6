import { Module } from '@nestjs/common';
import { EventFeed } from './event-feed.js';
import { EventLog } from './event-log.js';
import { EventPruner } from './event-pruner.js';
import { EventsController } from './events.controller.js';
import { FeedPoller } from './feed-poller.js';
import { Waiters } from './waiters.js';

@Module({
  controllers: [EventsController],
  providers: [EventFeed, EventLog, EventPruner, FeedPoller, Waiters],
  exports: [EventFeed, EventLog, EventPruner, FeedPoller],
})
export class EventsModule {}
