export { CursorExpired, idOfCursor } from './cursor.js';
export { EventFeed, type FeedEntry, type FeedPage, type Lag } from './event-feed.js';
export { EventLog } from './event-log.js';
export { EventPruner } from './event-pruner.js';
export { EVENT_TYPES, eventAnswer, eventType } from './event.js';
export type { EventType, EventWithActor, NewEvent } from './event.js';
export { EventsModule } from './events.module.js';
export { FeedPoller } from './feed-poller.js';
