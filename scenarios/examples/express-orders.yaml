# Logs in to the Express fixture, and then creates, reads and deletes orders. The candidate makes
# needless queries for each read. Needs Node.js, and a copy of bench-fixtures/express in which
# `npm install` has run.
#
#   SHOP=that/copy abload try express-orders.yaml        # to see each step once
#   SHOP=that/copy abload compare express-orders.yaml
version: 1
name: express-orders
hypothesis: The candidate serves orders as fast as the baseline.

baseline:
  start: node "$SHOP/server.js"
candidate:
  start: node "$SHOP/server.js" --slow-step read --extra-queries 200

load: {connections: 8}
headers:
  Content-Type: application/json
  Authorization: Bearer ${var:token}    # left out until the login has captured it

setup:                                  # after each start of each server
  - name: login
    path: /login
    body: '{"user": "demo", "password": "open-sesame"}'
    capture: {token: {json: $.token}}

journeys:
  - name: order
    steps:
      - name: create
        path: /orders
        body: '{"cents": ${random:100-9000}}'
        expect: {status: 201, json: {$.order.state: open}}
        capture: {id: {json: $.order.id}}
      - name: read
        path: /orders/${var:id}
        expect: {json: {$.order.id: '${var:id}'}}
      - name: delete
        method: DELETE
        path: /orders/${var:id}
        expect: {status: 204}
