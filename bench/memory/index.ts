import type { Suite } from '../support/index.js';
import { distinctKeyRows, distinctKeysMethod } from './distinct-keys.js';
import { largeRequestRows, largeRequestsMethod } from './large-requests.js';

/** Parts, for `--only`: `keys`, `sqlite` and `mysql`. */
export const suite: Suite = {
  title: 'Memory',
  async run(context) {
    const keys = context.wants('keys') ? await distinctKeyRows(context) : [];
    return {
      method: `${distinctKeysMethod}\n\n${largeRequestsMethod}`,
      rows: [...keys, ...(await largeRequestRows(context))],
    };
  },
};
