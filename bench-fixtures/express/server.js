// A shop's order list on Express and SQLite. docs/fixture.md describes its switches.
'use strict';
const { parseArgs } = require('node:util');
const Database = require('better-sqlite3');
const express = require('express');

const CUSTOMERS = 200, ORDERS = 4000, PAGE = 20;
const { values: switches } = parseArgs({
  options: {
    'extra-queries': { type: 'string', default: '0' },
    leak: { type: 'string', default: '0' },
    stall: { type: 'string', default: '0' },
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

if (stallMs > 0)
  setInterval(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, stallMs), 5000);
app.listen(Number(process.env.PORT), '127.0.0.1');
