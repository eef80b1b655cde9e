item_id: 1.10
plan_source: .\docs\plan.md
must_have_scope: [{id: R1, text: One, grade: red-to-green}]
unresolved_decisions: [{id: D1, text: "Which?", blocking: yes}]
accepted_risks: [{id: K1, text: Slow}, TODO]
appetite: {time: 1h 30m, tokens: 8_000, cost: 1.5}
convictions: Keep it small
select: [a]
tasks: {a: {tests: characterize, files: "src/{a,b}*.py", estimate: 20m}}
