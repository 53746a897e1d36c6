// The baseline: the service with no statement for the outbox, and no polls of the feed.
import 'reflect-metadata';
import { EventLog, FeedPoller } from '../../dist/events/index.js';

EventLog.prototype.toStatements = () => [];
FeedPoller.prototype.onApplicationBootstrap = () => undefined;
await import('../../dist/main.js');
