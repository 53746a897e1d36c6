import { queryDatabase, startCluster } from '../../scripts/harness/index.js';
import { residentMb, type Context, type Row, withPeakMemory, wrk } from '../support/index.js';

const USERS = 500;

export const distinctKeysMethod = `One replica with the default \`CACHE_MEMORY_MB\` answers a million requests over HTTP,
each for a key that it has never seen, and each is loaded from the database and stored in both tiers.
Nineteen in twenty ask for an absent user, the smallest entry there is and so the most overhead; the
rest ask for a page of 1 to 200 users. Resident memory is sampled ten times a second.`;

const cursors = Array.from({ length: USERS }, (_, n) =>
  Buffer.from(`${n + 1}`).toString('base64url'),
);

const distinctKeys = (first: number): string => `
local n, cursors = ${first}, {"${cursors.join('","')}"}
function request()
  n = n + 1
  if n % 20 > 0 then return wrk.format("GET", "/users/" .. (n + ${USERS})) end
  local page = n / 20
  local cursor = cursors[1 + math.floor(page / 200) % ${USERS}]
  return wrk.format("GET", "/users?limit=" .. (1 + page % 200) .. "&cursor=" .. cursor)
end`;

export async function distinctKeyRows(context: Context): Promise<Row[]> {
  const keys = context.quick ? 100_000 : 1_000_000;
  const cluster = await context.own(startCluster({ replicas: 1, nginx: false }));
  const { pid } = cluster.replicas[0]!;
  const users = Array.from({ length: USERS }, (_, n) => [`user${n}`, `user${n}@example.com`]);
  await queryDatabase(cluster.databaseUrl, 'INSERT INTO user (username, email) VALUES ?', [users]);
  const idleMb = await residentMb(pid);

  const { peakMb } = await withPeakMemory(pid, async () => {
    for (let answered = 0, round = 0; answered < keys; round++) {
      const { requests, statuses } = await wrk(cluster.url, {
        seconds: 10,
        headers: { Authorization: `Bearer ${cluster.serviceToken}` },
        // Each round leaves up to 64 requests unanswered, whose keys must not come again.
        script: distinctKeys(answered + round * 100),
        countStatuses: true,
      });
      const loaded = (statuses[200] ?? 0) + (statuses[404] ?? 0);
      if (!statuses[200] || loaded < requests)
        throw new Error(`Refused: ${JSON.stringify(statuses)}`);
      answered += loaded;
    }
  });
  const name = `Peak over ${keys.toLocaleString('en')} distinct keys`;
  return [
    { name: 'Resident after start', value: idleMb, unit: 'MB' },
    { name, value: peakMb, unit: 'MB', target: { atMost: 300 } },
  ];
}
