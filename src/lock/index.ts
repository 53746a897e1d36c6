export * from './errors.js';
export { LockModule, type LockModuleAsyncOptions } from './lock.module.js';
export { LockService } from './lock.service.js';
export type * from './options.js';
export type { Latch } from './primitives/latch.js';
export type { Semaphore } from './primitives/semaphore.js';
