// The least that an http backend can do: keep the last body in memory and grant every lock.
import { createServer } from 'node:http';

const states = new Map();

const server = createServer((request, response) => {
  const [name] = request.url.split('?');
  const chunks = [];
  request.on('data', (chunk) => chunks.push(chunk));
  request.on('end', () => {
    if (request.method === 'POST') states.set(name, Buffer.concat(chunks));
    response.end(request.method === 'GET' ? states.get(name) : undefined);
  });
});

server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
