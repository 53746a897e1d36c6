import { dirname } from 'node:path';
import { expect } from 'vitest';
import { programPath, type Replica, run } from '../../scripts/harness/index.js';

/**
 * Runs a page's commands against the replica. Each run of `#>` lines describes the output of the
 * commands since the run before. Returns what is printed after the last.
 */
export async function runAsWritten(commands: string, replica: Replica) {
  await programPath('curl');
  const claims = /(^#> .*\n)+/gm;
  const expectations = commands.match(claims)!;
  const script = commands
    .replace('http://127.0.0.1:3000', replica.url)
    .replace(claims, 'echo @@\n');
  const env = { PATH: `${dirname(process.execPath)}:${process.env.PATH}` };
  const outputs = (await run('sh', ['-ec', script], { cwd: replica.folder, env })).split('@@');
  expect(outputs).toHaveLength(expectations.length + 1);
  expectations.forEach((lines, step) => {
    for (const part of lines.split(/^#> |…|\n/m).filter(Boolean))
      expect(outputs[step]).toContain(part);
  });
  return outputs.at(-1)!;
}
