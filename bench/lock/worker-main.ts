import { contestants, type Contestant } from './contestants.js';
import { jobs } from './jobs.js';

const [contestant, url] = process.argv.slice(2) as [Contestant, string];
const withLock = await contestants[contestant](url);

process.on('message', async ([job, input]: [keyof typeof jobs, never]) => {
  process.send!(await jobs[job](withLock, input));
});
process.on('disconnect', () => process.exit());
process.send!('ready');
