// Loaded into a replica, it puts the wall clock off by CLOCK_SKEW_MS.
import process from 'node:process';

const skewMs = Number(process.env.CLOCK_SKEW_MS);
const TrueDate = Date;

globalThis.Date = class extends TrueDate {
  constructor(...args) {
    super(...(args.length > 0 ? args : [TrueDate.now() + skewMs]));
  }

  static now() {
    return TrueDate.now() + skewMs;
  }
};
