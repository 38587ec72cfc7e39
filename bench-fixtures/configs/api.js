// A small JSON API, for a server that needs warming up and collects garbage.
const http = require('node:http');

http.createServer((request, response) => {
  const items = Array.from({length: 20}, (_, id) => ({id, name: `item ${id}`, path: request.url}));
  response.setHeader('Content-Type', 'application/json');
  response.end(JSON.stringify({items}));
}).listen(process.env.PORT, '127.0.0.1');
