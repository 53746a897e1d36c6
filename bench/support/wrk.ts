import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { programPath, run, tempFolder } from '../../scripts/harness/index.js';

export interface WrkOptions {
  seconds: number;
  /** Defaults to 64. */
  connections?: number;
  headers?: Record<string, string>;
  /** Lua that defines `request()` or `init(args)`. */
  script?: string;
  /** Count answers by status. wrk then copies every body, so leave it off for large ones. */
  countStatuses?: boolean;
}

export interface WrkResult {
  requests: number;
  perSecond: number;
  p50Ms: number;
  p99Ms: number;
  /** Answers with a status of 400 or more. */
  refused: number;
  /** Failures to connect, read or write, and timeouts. */
  socketErrors: number;
  /** Empty without `countStatuses`. */
  statuses: Record<number, number>;
}

const REPORT = `
local thread
statuses = {}

function setup(only_thread)
  thread = only_thread
end

function done(summary, latency)
  local pairs_json, errors = {}, summary.errors
  for status, n in pairs(thread:get("statuses")) do
    table.insert(pairs_json, string.format('"%s":%d', status, n))
  end
  print(string.format(
    'RESULT {"requests":%d,"perSecond":%f,"p50Ms":%f,"p99Ms":%f,' ..
    '"refused":%d,"socketErrors":%d,"statuses":{%s}}',
    summary.requests, summary.requests / summary.duration * 1e6,
    latency:percentile(50) / 1e3, latency:percentile(99) / 1e3,
    errors.status, errors.connect + errors.read + errors.write + errors.timeout,
    table.concat(pairs_json, ",")))
end`;

const COUNT_STATUSES = `
function response(status)
  local key = tostring(status)
  statuses[key] = (statuses[key] or 0) + 1
end`;

export async function wrk(url: string, options: WrkOptions): Promise<WrkResult> {
  const { seconds, connections = 64, headers = {}, script = '' } = options;
  const folder = tempFolder('wrk');
  const file = join(folder.path, 'script.lua');
  try {
    await writeFile(file, [REPORT, options.countStatuses ? COUNT_STATUSES : '', script].join('\n'));
    const output = await run(await programPath('wrk'), [
      ...['-t1', `-c${connections}`, `-d${Math.ceil(seconds)}s`, '-s', file],
      // wrk leaves answers slower than its timeout out of the latencies, which would flatter p99.
      ...['--timeout', '30s'],
      ...Object.entries(headers).flatMap(([name, value]) => ['-H', `${name}: ${value}`]),
      url,
    ]);
    const report = /^RESULT (.*)$/m.exec(output)?.[1];
    // After an error in the script, wrk prints it and goes on with plain GETs.
    if (!report || output.includes(file)) throw new Error(`wrk's script failed:\n${output}`);
    return JSON.parse(report) as WrkResult;
  } finally {
    await folder.remove();
  }
}
