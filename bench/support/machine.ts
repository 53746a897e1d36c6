import { availableParallelism, cpus, totalmem, type } from 'node:os';
import { programPath, run } from '../../scripts/harness/index.js';

async function version(program: 'mysql' | 'redis' | 'nginx', flag: string): Promise<string> {
  const banner = await run(await programPath(program), [flag]);
  const names = {
    mysql: /mariadb/i.test(banner) ? 'MariaDB' : 'MySQL',
    redis: 'Redis',
    nginx: 'nginx',
  };
  return `${names[program]} ${/(?:Ver |v=|nginx\/)([\d.]+)/.exec(banner)?.[1]}`;
}

export async function describeMachine(): Promise<string> {
  const hardware = `${availableParallelism()} cores (${cpus()[0]?.model.trim()})`;
  const memory = `${Math.round(totalmem() / 2 ** 30)} GB`;
  const software = [
    `Node ${process.versions.node}`,
    await version('mysql', '--version'),
    await version('redis', '--version'),
    await version('nginx', '-v'),
  ];
  return `${hardware}, ${memory}, ${type()}; ${software.join(', ')}`;
}
