// A shop's orders on Express and SQLite. docs/fixture.md describes its switches.
'use strict';
const { randomBytes } = require('node:crypto');
const { appendFileSync } = require('node:fs');
const { parseArgs } = require('node:util');
const Database = require('better-sqlite3');
const express = require('express');

const CUSTOMERS = 200, ORDERS = 4000, PAGE = 20;
const { values: switches } = parseArgs({
  options: {
    'extra-queries': { type: 'string', default: '0' },
    leak: { type: 'string', default: '0' },
    stall: { type: 'string', default: '0' },
    'slow-step': { type: 'string' },
    counts: { type: 'string' },
  },
});
const extraQueries = Number(switches['extra-queries']);
const leakBytes = Number(switches.leak);
const stallMs = Number(switches.stall);

const db = new Database(':memory:');
db.exec(`
  CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT);
  CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER, state TEXT, cents INTEGER);
  WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${ORDERS})
    INSERT INTO orders SELECT i, 1 + i * 7 % ${CUSTOMERS}, iif(i % 3, 'paid', 'open'), i * 37 % 9000
    FROM n;
  INSERT INTO customers SELECT id, 'customer ' || id FROM orders WHERE id <= ${CUSTOMERS};`);
const selectPage = db.prepare(`
  SELECT orders.*, name FROM orders JOIN customers ON customers.id = customer
  WHERE orders.id > ? ORDER BY orders.id LIMIT ${PAGE}`);
const selectCustomer = db.prepare('SELECT name FROM customers WHERE id = ?');

const leaked = [];
const app = express();
app.get(['/', '/orders'], (request, response) => {
  const orders = selectPage.all(Number(request.query.after ?? 0));
  for (let i = 0; i < extraQueries && orders.length > 0; i++) {
    const order = orders[i % orders.length];
    order.name = selectCustomer.get(order.customer).name;
  }
  if (leakBytes > 0) leaked.push(new Array(Math.ceil(leakBytes / 8)).fill(0));
  response.json({ orders, cents: orders.reduce((sum, order) => sum + order.cents, 0) });
});

// The rest is for customers who have logged in. Each start makes tokens of its own.
const insertOrder = db.prepare("INSERT INTO orders VALUES (NULL, ?, 'open', ?) RETURNING *");
const selectOrder = db.prepare('SELECT * FROM orders WHERE id = ? AND customer = ?');
const deleteOrder = db.prepare('DELETE FROM orders WHERE id = ? AND customer = ?');
const customers = new Map();
const counts = { login: 0, create: 0, read: 0, delete: 0 };

app.post('/login', express.json(), (request, response) => {
  if (request.body?.user !== 'demo' || request.body.password !== 'open-sesame')
    return response.status(401).json({ error: 'wrong user or password' });
  const token = randomBytes(24).toString('base64url');
  customers.set(`Bearer ${token}`, 1);
  counts.login++;
  response.json({ token });
});

const step = (name) => (request, response, next) => {
  request.customer = customers.get(request.get('Authorization'));
  if (!request.customer) return response.status(401).json({ error: 'log in first' });
  for (let i = 0; i < extraQueries && switches['slow-step'] === name; i++)
    selectCustomer.get(request.customer);
  counts[name]++;
  next();
};
app.post('/orders', step('create'), express.json(), (request, response) => {
  response.status(201).json({ order: insertOrder.get(request.customer, request.body.cents) });
});
app.get('/orders/:id', step('read'), (request, response) => {
  const order = selectOrder.get(request.params.id, request.customer);
  response.status(order ? 200 : 404).json(order ? { order } : { error: 'no such order' });
});
app.delete('/orders/:id', step('delete'), (request, response) => {
  response.sendStatus(deleteOrder.run(request.params.id, request.customer).changes ? 204 : 404);
});

if (switches.counts) {
  process.on('SIGTERM', () => {
    const left = db.prepare('SELECT count(*) FROM orders').pluck().get() - ORDERS;
    appendFileSync(switches.counts, JSON.stringify({ ...counts, left }) + '\n');
    process.exit();
  });
}
if (stallMs > 0)
  setInterval(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, stallMs), 5000);
app.listen(Number(process.env.PORT), '127.0.0.1');
