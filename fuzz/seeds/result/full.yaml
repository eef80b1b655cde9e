status: PARTIAL
summary: One line.
tokens: 41000
cost: 0.31
learnings: {conventions: [Tabs], decisions: [], issues: One}
defects: [{class: prep, severity: high, summary: "No spec", evidence: ["docs/spec.md:14"]}]
discovered: [{id: trim, title: Trim, needs: [lower], covers: [R1]}]
unknowns: ["What is still uphill"]
