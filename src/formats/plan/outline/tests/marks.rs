//! Which tasks are done or put off, and what is warned of where that is unclear.

use super::*;

#[test]
fn finished_work_does_not_run_again() {
    for done in [
        "## Step 1: Store ✅\n",
        "## Step 1: Store — DONE (2 May)\n",
        "## Step 1: Store（已完成）\n",
        "## Step 1: Store\n**Статус:** выполнено\n",
        "## Step 1: Store\n### 1.1 One ✅\n### 1.2 Two ✅\n",
        "## Progress\n- [x] Step 1: Store\n- [ ] Step 2: Mail\n## Step 1: Store\n",
        "|Step|Status|\n|-|-|\n|1|✅ Done|\n|2|Not done|\n## Step 1: Store\n",
    ] {
        assert_tasks(
            &format!("# P\n{done}## Step 2: Mail ✅ marks when complete\nStatus: partly done\n"),
            "+Store Mail",
        );
    }
    let whole =
        read("# P\n**Status:** Completed\n## Step 1: Store\n## Step 2: Mail\n", &[]).unwrap();
    assert_eq!((&*titles(&whole), whole.warnings[0].line), ("+Store +Mail", 2));
}

#[test]
fn work_that_is_put_off_is_skipped_and_a_heading_with_a_chance_word_is_not() {
    assert_tasks("# P\n## Phase 1: Store\n## Phase 2: Mail (deferred)\n", "Store ~Mail");
    let text =
        "# P\n## Loans\n- [ ] Store\n## Input validation\n- [ ] Trim\n## Letters\n- [ ] Mail\n";
    assert_tasks(text, "Store Trim Mail");
}

#[test]
fn a_status_counts_only_for_the_work_that_it_is_about() {
    for first in ["### 1.1 Part\nStatus: done\n### 1.2 Part\n", "Status: done\n### Still to do\n"] {
        assert_tasks(&format!("# P\n## Step 1: Store\n{first}## Step 2: Mail\n"), "Store Mail");
    }
    assert_tasks("- [+] Store\n- [ ] Mail\n", "+Store Mail");
}

#[test]
fn a_status_is_found_wherever_it_stands() {
    let text = "# P\n## Phase 1: Store\n### Status\n\nCompleted, and merged.\n## Phase 2: Mail\n";
    assert_tasks(text, "+Store Mail");
    let steps = "## Phase 1: Store\n## Phase 2: Mail\n";
    let text = format!("# P\n**Status:** Phases 0–1 are done\n{steps}");
    assert_warned(&text, "+Store Mail", "ticks off elsewhere");
    assert_tasks(&format!("# P\n> **Archived — completed 2 May.**\n{steps}"), "+Store +Mail");
    assert_tasks(&format!("# P\n{steps}## Status\nCompleted.\n"), "+Store +Mail");
    assert_tasks("# P\n## Steps\n### 1. ✅ Store\n### 2. Mail\n", "+Store Mail");
}

#[test]
fn what_only_looks_finished_is_run() {
    assert_tasks("# P\n## Phase 1: Store — PARTIALLY COMPLETE\n## Phase 2: Mail\n", "Store Mail");
    let steps = "## 💾 Phase 1: Store\n## 📬 Phase 2: Mail\n";
    assert_tasks(&format!("# P\n## Status\n### ✅ Completed\n- Notes\n{steps}"), "Store Mail");
    let hint = "may say that work is done";
    assert_warned(&format!("# P\n{steps}## ✅ Phase 3: Test\n"), "Store Mail Test", hint);
    assert_warned(&format!("# P\n> Most of this has shipped.\n{steps}"), "Store Mail", hint);
}

#[test]
fn a_report_on_the_work_is_warned_of() {
    let steps = "1. Store\n2. Mail\n";
    for text in [
        format!("# P\n## Steps\n{steps}## Fixes applied\nBoth.\n"),
        format!("# P\n## Goal\nx\n## Steps\n> This was delivered in May.\n\n{steps}"),
    ] {
        assert_warned(&text, "Store Mail", "may say that work is done");
    }
}

#[test]
fn a_step_that_is_listed_as_completed_is_done() {
    let steps = "## Phase 1: Store\n## Phase 2: Mail\n";
    let listed = |label| format!("# P\n## Progress\n\n**{label}:**\n- Phase 1: loans\n{steps}");
    assert_tasks(&listed("Completed so far"), "+Store Mail");
    assert_tasks(&listed("Not completed"), "Store Mail");
}

#[test]
fn a_ticked_step_that_is_no_task_is_warned_of() {
    let steps = "## Roadmap\n### Week 1: Store\n### Week 2: Mail\n";
    for ticked in ["### 1. Loans ✅", "  ✅ Phase 1: Loans"] {
        let text = format!("# P\n## Breakdown\n{ticked}\n{steps}");
        assert_warned(&text, "Store Mail", "may say that work is done");
    }
}

#[test]
fn no_sign_of_finished_work_is_left_unexplained() {
    let hint = "may say that work is done";
    for [first, second] in [
        [" ✅ valmis", ""],
        [" ~~heti~~", ""],
        [" (valmis)", " (valmis)"],
        [" — VALMIS", " — VALMIS"],
        [" 🟢", " 🟢"],
        ["\n### 1.1 Taulu ✔\n### 1.2 Indeksi", ""],
        ["\n1. Taulu - ✅ completed: in May\n2. Indeksi", ""],
    ] {
        let text = format!(
            "# Plan\n## Vaihe 1: Store{first}\n## Vaihe 2: Mail{second}\n## Vaihe 3: Count\n"
        );
        assert_warned(&text, "Store Mail Count", hint);
    }
    assert_warned(&format!("# X\n{VAIHEET}## Loki\n- [x] Taulu\n"), "Store Mail", hint);
    // One task that is done does not explain the tick of another.
    let text = "# P\n## Step 1: Store ✅\n## Step 2: Mail\n## Notes\nStep 2: ✅ paitsi HTML\n";
    assert_warned(text, "+Store Mail", hint);
}

#[test]
fn a_step_is_done_if_a_report_repeats_its_heading_with_a_tick() {
    let steps = "# P\n## Steps\n### Phase 1: Store\nx\nx\n### Phase 2: Mail\nx\nx\n";
    assert_tasks(&format!("{steps}## Loki\n### ✅ Phase 1: Store\n"), "+Store Mail");
    assert_tasks(&format!("{steps}## Acceptance\n### ✅ Phase 1: Store\n"), "Store Mail");
    assert_tasks(&format!("{steps}## Loki\n### ✅ Phase 1: Other\n"), "Store Mail");
}

#[test]
fn a_mark_that_comes_from_a_summary_is_warned_of() {
    let text = "# P\n## Step 1: Store\n## Step 2: Mail\n## Notes\n1. ✅ Step 1: Store\n";
    assert_warned(text, "+Store Mail", "ticks off elsewhere");
    assert_tasks("# P\n## Step 1: Store ✅ (partly)\n## Step 2: Mail\n", "Store Mail");
}

#[test]
fn a_heading_may_have_a_checkbox_or_report_with_a_tick() {
    assert_tasks("# P\n## - [x] Phase 1: Store\n## - [ ] Phase 2: Mail\n", "+Store Mail");
    let text = format!("# X\n{VAIHEET}## Tilanne\n### ✅ Completed\n- Taulu\n");
    assert_warned(&text, "Store Mail", "may say that work is done");
}

#[test]
fn what_changes_nothing_does_not_run() {
    let changes = "# P\n## Changes\n### 1. Store\n### 2. Mail\n";
    for (remark, expected) in
        [("No changes to the schema", "Store Mail ~No"), ("Types — unchanged", "Store Mail ~Types")]
    {
        assert_warned(&format!("{changes}### 3. {remark}\n"), expected, "changes nothing");
    }
    assert_tasks(&format!("{changes}### 3. Split it (no change for users)\n"), "Store Mail Split");
    assert_tasks(
        &format!("{changes}### 3. Unchanged files are left alone\n"),
        "Store Mail Unchanged",
    );
    let rows = "|Task|Days|\n|-|-|\n|Store|1|\n|Mail|2|\n|**Total**|3|\n";
    assert_tasks(&format!("# Plan\n## Schedule\n{rows}"), "Store Mail");
}

#[test]
fn a_status_may_name_the_steps_that_are_done() {
    let steps = "## Phase 1: Store\n## Phase 2: Mail\n## Phase 3: Count\n";
    for (status, expected) in [
        ("Phases 1–2 are implemented; Phase 3 is next", "+Store +Mail Count"),
        ("Phase 1 and 3 done, Phase 2 in progress", "+Store Mail +Count"),
        ("Phase 1〜2 実装済み", "+Store +Mail Count"),
        ("all phases implemented", "+Store +Mail +Count"),
        ("Phase 2 starts once Phase 1 is done", "Store Mail Count"),
        ("Phase 1 is partly done", "Store Mail Count"),
        ("Phase 1 ✅ Phase 2 ⏳ Phase 3 ❌", "+Store Mail Count"),
        ("Phase 1 done and Phase 2 open", "+Store Mail Count"),
        ("Phase 2 isn't done yet", "Store Mail Count"),
        ("Phase 2 is 50% complete", "Store Mail Count"),
        ("Phase 1 should be done by Friday", "Store Mail Count"),
        ("waiting for Phase 3 to be merged", "Store Mail Count"),
        ("All design questions resolved", "Store Mail Count"),
        ("Phase 1.1 done", "Store Mail Count"),
    ] {
        assert_tasks(&format!("# P\n**Status:** {status}\n{steps}"), expected);
    }
}

#[test]
fn a_finished_plan_runs_its_open_checkboxes_only_if_it_ticks_others() {
    let plan = "# P\nStatus: done\n## Tasks\n";
    assert_warned(&format!("{plan}- [ ] Store\n- [ ] Mail\n"), "+Store +Mail", "no task will run");
    assert_warned(
        &format!("{plan}- [x] Store\n- [ ] Mail\n"),
        "+Store Mail",
        "checkboxes will run",
    );
}

#[test]
fn a_tick_about_something_else_marks_no_step() {
    let steps = "## Phase 1: Store\n## Phase 2: Mail\n";
    assert_tasks(
        &format!("# P\n## Scope\n|Feature|When|\n|-|-|\n|Letters|✅ phase 2|\n{steps}"),
        "Store Mail",
    );
    assert_tasks(&format!("# P\n## Current status (completed)\n- Dates\n{steps}"), "Store Mail");
}

#[test]
fn work_that_may_be_dropped_is_warned_of() {
    for text in [
        "# P\n> Abandoned in May.\n## Step 1: Store\n## Step 2: Mail\n",
        "# P\n## Step 1: Store\n## Step 2: Mail\nStatus: cancelled\n",
    ] {
        assert_warned(text, "Store Mail", "dropped or put off");
    }
}

#[test]
fn a_report_marks_steps_that_are_only_numbered_and_a_goal_marks_none() {
    let list = "## Steps\n1. Store\n2. Mail\n3. Count\n";
    assert_tasks(
        &format!("# P\n> Steps 1-2 are done, pick up at step 3.\n{list}"),
        "+Store +Mail Count",
    );
    assert_tasks(
        &format!("# P\n**Goal:** complete steps 1-3 this week.\n{list}"),
        "Store Mail Count",
    );
    let steps = "## Milestone 1: Store\n## Milestone 2: Mail\n";
    let plan = read(&format!("# P\n{steps}## Progress\nMilestone 1 is complete.\n"), &[]).unwrap();
    assert_eq!((&*titles(&plan), plan.warnings[0].line), ("+Store Mail", 5));
}

#[test]
fn a_remark_puts_a_task_off_only_if_it_is_about_the_task() {
    for (remark, expected) in [
        ("(do later)", "Store ~Mail"),
        ("(cancelled)", "Store ~Mail"),
        ("(cancelled, refunded)", "Store Mail"),
        ("（基础设施，后续所有改动的前提）", "Store Mail"),
    ] {
        assert_tasks(&format!("# P\n## Phase 1: Store\n## Phase 2: Mail {remark}\n"), expected);
    }
    assert_warned("# P\n- [ ] Store\n- [~] Mail\n", "Store ~Mail", "only under way");
}

#[test]
fn a_remark_that_calls_a_part_of_a_task_done_is_warned_of() {
    let text = "# P\n## Phase 1: Store [first pass done]\n## Phase 2: Mail\n";
    assert_warned(text, "Store Mail", "may say that work is done");
}

const STEPS: &str =
    "## Steps\n### Milestone 1: Store\n- Add it\n### Milestone 2: Mail\n- Send it\n";

#[test]
fn a_heading_over_what_is_to_be_done_marks_nothing_done() {
    for heading in ["What Needs to Be Done", "To be implemented", "Remaining work", "残作業"] {
        let text = format!(
            "# P\nSee:\n- [One](a.md)\n- [Two](b.md)\n## {heading}\n### 1. Store\n### 2. Mail\n"
        );
        assert_tasks(&text, "Store Mail");
    }
}

#[test]
fn headings_with_checkboxes_are_the_tasks_of_their_phases() {
    let text = "# P\n## Phase 1: Data\n### 1.1. [x] Store\n### 1.2. [ ] Count\n## Phase 2: Letters\n### 2.1 [ ] Mail\n";
    assert_tasks(text, "+Store Count Mail");
}

#[test]
fn a_list_of_progress_ticks_off_the_steps_that_it_names() {
    for (list, expected) in [
        ("- [x] (2026-02-07 10:00Z) Milestone 1: Store\n- [ ] Milestone 2: Mail\n", "+Store Mail"),
        ("- [ ] Milestone 1 completed.\n- [x] Milestone 2 completed.\n", "Store +Mail"),
        ("- [x] Milestone 1: the table\n- [ ] Milestone 1: the index\n", "Store Mail"),
    ] {
        let text = format!("# P\n{STEPS}## Progress\n{list}");
        assert_eq!(titles(&read(&text, &["Steps"]).unwrap()), expected, "{list}");
    }
}

#[test]
fn a_phase_is_done_if_each_of_its_pieces_is_ticked_off() {
    let phases = "## Phase 1: Store\n### 1.1 Table\n### 1.2 Index\n## Phase 2: Mail\n### 2.1 Text\n### 2.2 Send\n";
    let list = "- [x] **Phase 1.1** - a\n- [x] **Phase 1.2** - b\n- [x] **Phase 2.1** - c\n";
    assert_tasks(&format!("# P\n{phases}## Progress\n{list}"), "+Store Mail");
    let unnumbered = phases.replace("1.2 Index", "Index");
    assert_tasks(&format!("# P\n{unnumbered}## Progress\n{list}"), "Store Mail");
}

#[test]
fn a_plan_that_is_ready_to_be_worked_on_is_not_done() {
    for (status, expected) in [
        ("Статус: Готов к реализации", "Store Mail"),
        ("Statut : Réalisé en partie", "Store Mail"),
        ("Status: klaar voor uitvoering", "Store Mail"),
        ("Status: All tasks ready to be implemented", "Store Mail"),
        ("Status: All tasks planned, 0 done", "Store Mail"),
        ("Статус: Готово", "+Store +Mail"),
        ("Trạng thái: Đã hoàn thành", "+Store +Mail"),
    ] {
        assert_tasks(&format!("# P\n{status}\n{STEPS}"), expected);
    }
}

#[test]
fn a_plan_in_a_folder_for_finished_plans_is_done() {
    let text = format!("# P\n{STEPS}");
    for (path, expected) in [
        ("docs/exec-plans/completed/a.md", "+Store +Mail"),
        ("docs/exec-plans/active/a.md", "Store Mail"),
        ("done/plans/a.md", "Store Mail"),
    ] {
        let plan = read_at(path, &text, &[]).unwrap();
        assert_eq!(titles(&plan), expected, "{path}");
    }
}

#[test]
fn a_tick_in_a_note_on_something_else_does_not_finish_the_plan() {
    assert_tasks(&format!("# P\n> **✅ Questions answered (2 May)**\n{STEPS}"), "Store Mail");
}

#[test]
fn rows_with_a_status_are_the_tasks_of_their_phases() {
    let head = "|#|Item|Status|\n|-|-|-|\n";
    let first = "|1|Store|Done — with an index on the date|\n|2|Count|Skipped|\n";
    let text = format!(
        "# P\n## Phase 1: Data\n{head}{first}## Phase 2: Letters\n{head}|3|Mail|Pending|\n"
    );
    assert_tasks(&text, "+Store ~Count Mail");
}

#[test]
fn a_tick_in_a_column_on_something_else_marks_no_step() {
    let table = "|Step|Status|Parallel|\n|-|-|-|\n|1|Open|✅|\n|2|Open|✅ with step 1|\n";
    assert_tasks(
        &format!("# P\n## Step 1: Store\n## Step 2: Mail\n## Notes\n{table}"),
        "Store Mail",
    );
}

#[test]
fn the_checkboxes_of_a_section_that_is_put_off_are_skipped() {
    let text = "# P\n## 1. Data\n- [ ] Store\n- [ ] Solo loans: no change\n## 2. Letters (deferred for now)\n- [ ] Mail\n";
    assert_warned(text, "Store Solo ~Mail", "are skipped");
    assert_warned(
        "- [ ] Store\n- [ ] Mail. **Deferred:** no relay\n",
        "Store Mail",
        "\"Deferred\"",
    );
}

#[test]
fn a_report_may_say_that_the_whole_plan_is_done() {
    for report in [
        "## Completed\n- **Date:** 2 May\n- **All tasks executed successfully:** yes\n- **Files:** two\n",
        "## Progress\nAll planned features are implemented and validated. The suite is green.\n",
        "## Final recap\nAll two phases complete.\nLetters go out.\nThe suite is green.\n",
    ] {
        assert_warned(&format!("# P\n{STEPS}{report}"), "+Store +Mail", "no task will run");
        assert_tasks(&format!("# P\nStatus: in progress\n{STEPS}{report}"), "Store Mail");
    }
}

#[test]
fn a_report_that_does_not_say_so_finishes_nothing() {
    for report in [
        "## Final recap\n_(write this when all phases are complete)_\n",
        "## Completed\n- **Date:** 2 May\n- **All tasks executed successfully:** no\n- **Files:** two\n",
        "## Progress\nAll tasks of phase 0 are done.\n",
        "## Progress\nAll work is done on a branch.\n",
        "## Progress\nВсе задачи должны быть выполнены\n",
        "## Progress\n- Storage:\n  - All tasks done.\n",
        "## Success criteria\n- Milestone 2 complete ✅\n",
        "## Checklist\n- [x] Plan reviewed\n- [x] Branch created\n",
    ] {
        assert_tasks(&format!("# P\n{STEPS}{report}"), "Store Mail");
    }
    for heading in ["Outcomes & Retrospective", "実装結果"] {
        let text =
            format!("# P\n{STEPS}## {heading}\nLoans have a date.\nIt was slow.\nIt helped.\n");
        assert_warned(&text, "Store Mail", "may say that work is done");
    }
}

#[test]
fn a_heading_without_a_checkbox_is_open_beside_one_that_is_ticked() {
    let text =
        "# P\n## Phase 1: Data\n### [x] Store\n### Count\n## Phase 2: Letters\n### [x] Mail\n";
    assert_tasks(text, "+Store Count +Mail");
}

#[test]
fn a_status_in_a_table_counts_only_if_it_is_plain() {
    let rows =
        "|Store|Done: with an index|\n|Mail|Complete by Friday|\n|Count|Skip if short of time|\n";
    assert_tasks(&format!("# P\n## Tasks\n|Task|Status|\n|-|-|\n{rows}"), "+Store Mail Count");
    let codes = "|Route|Status|\n|-|-|\n|GET /loans|200|\n";
    assert_tasks(
        &format!("# P\n## Phase 1: Store\n{codes}## Phase 2: Mail\n{codes}"),
        "Store Mail",
    );
}

#[test]
fn a_word_of_the_product_puts_no_checkbox_off() {
    for heading in ["Letters (future events)", "Rejected orders", "Rendering (deferred shading)"] {
        assert_tasks(
            &format!("# P\n## 1. Data\n- [ ] Store\n## 2. {heading}\n- [ ] Mail\n"),
            "Store Mail",
        );
    }
}

#[test]
fn a_list_that_may_call_a_step_done_in_a_sentence_is_warned_of() {
    let text =
        "# P\n## 推进情况\n- 阶段 1：已完成数据表和索引。\n## 阶段 1：Store\n## 阶段 2：Mail\n";
    assert_warned(text, "Store Mail", "may say that work is done");
}
