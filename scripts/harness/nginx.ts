import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { tempFolder } from './cleanup.js';
import { inProject } from './paths.js';
import { freePort, LOOPBACK } from './ports.js';
import { startProcess } from './process.js';
import { IS_ROOT, programPath } from './programs.js';
import { type Server, startServer } from './server.js';

export interface NginxOptions {
  port?: number;
  /** Write the access log to access.log in its folder. */
  accessLog?: boolean;
  /** More for its `http` block, such as a second server. */
  http?: string;
}

export interface Nginx extends Server {
  url: string;
}

const TEMP_PATHS = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'];

function mainConfig({ accessLog, http = '' }: NginxOptions): string {
  return `
    daemon off;
    ${IS_ROOT ? 'user root;' : ''}
    pid nginx.pid;
    error_log stderr;
    worker_rlimit_nofile 8192;
    events { worker_connections 4096; }
    http {
      ${TEMP_PATHS.map((name) => `${name}_temp_path ${name};`).join(' ')}
      include "${inProject('deploy/nginx/rules.conf')}";
      access_log ${accessLog ? 'access.log json' : 'off'};
      ${http}
    }`;
}

/** nginx on the rules that compose uses, in front of loopback ports or the text of a replicas.conf. */
export async function startNginx(
  replicas: number[] | string,
  options: NginxOptions = {},
): Promise<Nginx> {
  const binary = await programPath('nginx');
  const port = options.port ?? (await freePort());
  const folder = tempFolder('nginx');
  const files = {
    'nginx.conf': mainConfig(options),
    'listen.conf': `listen ${LOOPBACK}:${port} backlog=4096;`,
    'replicas.conf':
      typeof replicas === 'string'
        ? replicas
        : replicas.map((each) => `server ${LOOPBACK}:${each} max_fails=0;`).join('\n'),
  };
  for (const [name, text] of Object.entries(files)) await writeFile(join(folder.path, name), text);
  const url = `http://${LOOPBACK}:${port}`;
  const server = await startServer({
    port,
    folder,
    launch: () => startProcess(binary, ['-p', folder.path, '-c', 'nginx.conf', '-e', 'stderr']),
    isReady: async () => (await fetch(`${url}/health/proxy`)).ok,
  });
  return Object.assign(server, { url });
}
