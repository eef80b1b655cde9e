item_id: slugs
workspace_path: .
shape_source: .exec-lead/slugs/spec.md#shape
spec_source: .exec-lead/slugs/spec.md
research_sources: none
api_design_sources: none
test_spec_source: .exec-lead/slugs/spec.md#acceptance
plan_source: .exec-lead/slugs/plan.yaml
must_have_scope:
  - {id: R1, text: Titles become lower-case slugs}
  - {id: R2, text: Punctuation never reaches a slug}
nice_to_have_scope:
  - {id: R3, text: A post shows its reading time}
unresolved_decisions:
  - {id: Q1, text: Should accents be folded?, blocking: false}
accepted_risks: [Two titles can give the same slug]
evidence_traceability:
  R1: [.exec-lead/slugs/spec.md#acceptance]
  R2: [.exec-lead/slugs/spec.md#acceptance]
  R3: [.exec-lead/slugs/spec.md#acceptance]
