export { LockBusyError, LockError, LockLostError, LockUnavailableError } from './errors.js';
export { LockModule, type LockModuleAsyncOptions } from './lock.module.js';
export { LockService } from './lock.service.js';
export type { Hold, LockCounters, LockModuleOptions, LockOptions, WaitOptions } from './options.js';
