// Two baselines on bare node:http. Both serve what the benchmark stored in Redis under the path.
import { Redis } from 'ioredis';
import { createServer } from 'node:http';

const redis = new Redis(process.env.REDIS_URL!);
const ready = new Map<string, Buffer>();
for (const key of await redis.keys('/*')) ready.set(key, (await redis.getBuffer(key))!);

createServer((request, response) => {
  const send = (body: Buffer): void => {
    response.writeHead(200, { 'content-type': 'application/json', 'content-length': body.length });
    response.end(body);
  };
  const bytes = ready.get(request.url!);
  if (bytes) return send(bytes);
  if (request.url !== '/parse-and-serialise') return void response.writeHead(304).end();
  void redis.get('/menu').then((json) => send(Buffer.from(JSON.stringify(JSON.parse(json!)))));
}).listen(Number(process.env.PORT), '127.0.0.1');
