// A chain of handlers, as a framework has. The argument is how much checkCoupon has to do. It lists
// how often it did that, and what it has collected, at /metrics.
const http = require('node:http');
const { PerformanceObserver } = require('node:perf_hooks');

const coupons = Number(process.argv[2]);
let lookups = 0, gcSeconds = 0;
new PerformanceObserver((list) => {
  for (const entry of list.getEntries()) gcSeconds += entry.duration / 1000;
}).observe({ entryTypes: ['gc'] });

const handlers = [
  function readSession(order) { order.user = `user ${order.url.length}`; },
  function loadItems(order) {
    order.items = Array.from({ length: 20 }, (_, id) => ({ id, name: `item ${id}`, cents: id * 99 }));
  },
  function addPrices(order) { order.cents = order.items.reduce((sum, item) => sum + item.cents, 0); },
  function checkCoupon(order) {
    let code = order.cents;
    for (let i = 0; i < coupons; i++) code = Math.imul(code ^ (code >>> 15), 0x2c1b3c6d);
    lookups += coupons;
    order.coupon = code & 255;
  },
  function render(order) { order.body = JSON.stringify(order); },
];

http.createServer((request, response) => {
  if (request.url === '/metrics')
    return response.end(`lookups_total{table="coupons"} ${lookups}\nlookups_total{table="users"} 7\n` +
                        `gc_seconds_total ${gcSeconds}\n`);
  const order = { url: request.url };
  for (const handler of handlers) handler(order);
  response.end(order.body);
}).listen(process.env.PORT, '127.0.0.1');
