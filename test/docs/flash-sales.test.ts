import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { inProject, startReplica } from '../../scripts/harness/index.js';
import { runAsWritten } from './support.js';

test('the drop in docs/flash-sales.md works as written', async () => {
  const replica = await startReplica({}, { args: ['--demo'] });
  onTestFinished(async () => void (await replica.stop()));
  const page = readFileSync(inProject('docs/flash-sales.md'), 'utf8');
  expect((await runAsWritten(/```sh\n(.*?)```/s.exec(page)![1], replica)).trim()).toBe('');
});
