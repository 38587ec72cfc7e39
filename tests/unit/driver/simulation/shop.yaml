# The second step of buying is the dear one. The simulation gives each step's cost.
version: 1
baseline: {start: a}
candidate: {start: b}
load: {connections: 8}
journeys:
  - {name: buy, weight: 3, steps: [{name: look}, {name: pay}, {name: leave}]}
  - {name: browse, steps: [{name: list}]}
