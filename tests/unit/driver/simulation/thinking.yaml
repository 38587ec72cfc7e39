# Each think time outlasts many slices.
version: 1
baseline: {start: a}
candidate: {start: b}
load: {connections: 8, users: 100}
journeys:
  - name: buy
    steps: [{name: look}, {name: pay, think: 100ms-300ms}, {name: leave, think: 100ms}]
