tasks:
  - &a {id: a, title: A, needs: [], files: [src/a, "./~/b"], priority: P0, estimate: 5m, points: 3}
  - {<<: *a, id: no, group: core, may_change: pytest.ini, layer: data, unknowns: "Why?"}
