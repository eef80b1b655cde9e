//! Which parts of a plan are its tasks, and what is warned of where that is unclear.

use super::*;

#[test]
fn the_work_is_found_between_context_decisions_risks_and_checks() {
    for work in [
        "## Changes\n### Store it (`src/a.py`)\n### Mail them (`src/b.py`)\n",
        "## Changes\n### Store it\nText.\n### Mail them\n1. Write\n2. Send\n",
        "## Key changes\n- Store it\n  - in UTC\n- Mail them\n",
        "## Files to modify\n### 1. Store in `a.py`\n### 2. Mail in `b.py`\n",
        "## Design\n### Store in `a.py`\n### Mail in `b.py`\n",
        "## Store in `a.py`\n## Mail in `b.py`\n",
        "## Work\n**Steps**\n1. Store it\n\n**Note**\n\n2. Mail them\n\n**Relevant files**\n- `a.py`\n- `b.py`\n",
        "## Steps\n### Backend\n1. Store it\n### Frontend\n2. Mail them\n",
        "## Backend changes\n- Store in `a.py`\n## Frontend changes\n- Mail in `b.ts`\n",
        "## Phase 1: Store\nText.\n```\ncode\n```\n- [ ] It works\n## Phase 2: Mail\n- Send\n\n**Done when:**\n- [ ] Sent\n",
        "## Phase 1: Data\n- [ ] Store it\n## Phase 2: Mail\n- Send them\n",
        "## Phase 1: Data\n### Task 1: Store\n## Phase 2: Mail\nNo task of its own.\n",
        "## Changes\n### 1. Store in `a.py`\nx\n### 2. Mail in `b.py`\nx\n## Implementation order\n1. First\n2. Second\n",
        "## Backend tasks\n1. Store in `a.py`\n   and so on\n## Frontend tasks\n1. Mail in `b.ts`\n",
        "## Changes\n### Store with validation\nx\n### Mail a summary\nx\n### Open questions\nx\n### Files to modify\n- `a.py`\n",
        "## Step 1: Store\na\nb\nc\n## Step 2: Mail\na\nb\nc\n## Milestones\n### Milestone A\n### Milestone B\n",
        "## API changes\n1. Store it\n## UI changes\n- Mail them\n",
        "## Phase 2 goals\nText.\n## Steps\n### Phase 2.1: Store\n### Phase 2.2: Mail\n",
        "## Timeline\n### Week 1\n- [ ] Store it\n### Week 2\n- [ ] Mail them\n",
        "## Steps\n### 1. Store\n### 2. Mail\n### Decisions from the last review\nKeep `a.py`.\n",
        "## Backend changes\n### Store: `a.py`\n1. Open\n2. Close\n## Frontend changes\n### Mail: `b.ts`\n",
        "## Options\n### Option 1: Cron\n### Option 2: Queue\n## Tasks\n|#|Owner|Scope|\n|-|-|-|\n|1|me|Store it|\n|2|me|Mail them|\n",
    ] {
        assert_tasks(&AROUND.join(work), "Store Mail");
    }
}

#[test]
fn steps_are_numbered_in_any_language() {
    for [first, second] in [
        ["Schritt 1:", "Schritt 2:"],
        ["步骤 1：", "步骤 2："],
        ["阶段一：", "阶段二："],
        ["第一步：", "第二步："],
        ["1단계:", "2단계:"],
        ["フェーズ1:", "フェーズ2:"],
        ["Шаг 1.", "Шаг 2."],
        ["2. Etapa 1 —", "3. Etapa 2 —"],
        ["🚀 Krok 1:", "🚀 Krok 2:"],
        ["Giai đoạn 1:", "Giai đoạn 2:"],
        ["BƯỚC 1:", "BƯỚC 2:"],
        ["フェイズ１：", "フェイズ２："],
        ["1. Adım:", "2. Adım:"],
        ["ขั้นตอนที่ 1:", "ขั้นตอนที่ 2:"],
        ["الخطوة ١:", "الخطوة ٢:"],
    ] {
        let text =
            format!("# X\n## Tło\n1. a\n2. b\n## {first} A\n## {second} B\n## Koniec\n- [ ] c\n");
        let plan = read(&text, &[]).unwrap_or_else(|fault| panic!("{first} {fault}"));
        let tasks: Vec<_> = plan.tasks.iter().map(|it| (it.id.as_str(), &*it.title)).collect();
        assert_eq!(tasks, [("1", "A"), ("2", "B")], "{first}");
    }
}

#[test]
fn numbered_chapters_are_not_steps() {
    assert_tasks(
        "# Plan\n## I. Store\n## II. Mail\n## III. Send\n## IV. Count\n## V. Risks\n",
        "Store Mail Send Count",
    );
    assert_tasks(
        "# 方案\n## 一、背景\n## 二、实施步骤\n### 2.1 Store\n### 2.2 Mail\n## 三、风险\n",
        "Store Mail",
    );
    assert_tasks("# Plan\n## Goal\n## 1. Store\n## 2. Mail\n## Out of scope\n", "Store Mail");
    assert_tasks("# Plan\n## 1. Steps\n1. Store\n2. Mail\n## 2. Gate\n- [ ] Green\n", "Store Mail");
}

#[test]
fn the_chapter_with_the_phases_is_the_work() {
    let chapters = "## 1. Architecture\n## 2. Build order\n### Phase 1: Store\n### Phase 2: Mail\n";
    assert_tasks(&format!("# App\n# Implementation\n{chapters}"), "Store Mail");
}

#[test]
fn two_plausible_readings_are_refused_and_a_section_picks_one() {
    let text = "# Plan\n## Oletukset\n1. Once\n2. UTC\n## Vaiheet: nyt\n1. Store\n2. Mail\n";
    let fault = read(text, &[]).unwrap_err();
    assert!(
        fault.message.contains("2 list items under \"Oletukset\", or the 2 list items"),
        "{fault}"
    );
    let hint = "--section='Vaiheet: nyt' takes, from line 6: \"Store\", \"Mail\"";
    assert!(fault.hints.iter().any(|it| it == hint), "{:?}", fault.hints);
    assert_eq!(titles(&read(text, &["vaiheet"]).unwrap()), "Store Mail");
    assert_eq!(titles(&read(text, &["Vaiheet: nyt", "Oletukset"]).unwrap()), "Once UTC Store Mail");
    assert!(read(text, &["Vaihe"]).unwrap_err().message.contains("no section called `Vaihe`"));
}

#[test]
fn a_list_that_is_only_a_part_of_the_work_is_not_taken_for_all_of_it() {
    let text =
        "# Plan\n## API\n### Approach\n1. Store\n2. Mail\n## UI\nText.\n### Approach\n1. Show\n";
    assert_warned(text, "API UI", "does not plainly call these its tasks");
    let steps = "# Plan\n## Step 1: Store\n## Step 2: Mail\n";
    let text = format!("{steps}## Progress\n- [x] Write this plan\n");
    assert_warned(&text, "Store Mail", "--section=Progress takes them instead");
}

#[test]
fn a_named_section_without_a_list_is_one_task() {
    assert_eq!(
        titles(&read("# P\n## Cause\nx\n## Repair\nRound up.\n", &["Repair"]).unwrap()),
        "Repair"
    );
}

#[test]
fn the_reading_says_what_was_found_and_what_was_left_out() {
    let reading =
        read(&AROUND.join("## Changes\n- Mind this\n### 1. Store\nx\n### 2. Mail\nx\n"), &[])
            .unwrap()
            .reading;
    assert_eq!(reading.found, "2 sections under \"Changes\"");
    let left_out: Vec<_> =
        reading.left_out.iter().map(|it| (it.line, &*it.what, it.items)).collect();
    let expected = [
        (2, "\"Context\"", 2),
        (5, "\"Decisions\"", 2),
        (9, "a list under \"Changes\"", 1),
        (14, "\"Risks\"", 0),
        (17, "\"Verification\"", 2),
    ];
    assert_eq!(left_out, expected);
}

#[test]
fn the_chapter_that_gives_the_order_is_the_work() {
    let design = "# Plan\n## 1. Architecture\n`a.py`\n## 2. Queues\n`b.py`\n";
    for work in [
        "## 3. Suggested order\n1. Store\n2. Mail\n",
        "## 3. Roadmap for the desk\n### Axe 1 : Store\n### Axe 2 : Mail\n",
        "## 3. Этапы реализации\n|Этап|Что|\n|-|-|\n|1|Store it|\n|2|Mail them|\n",
    ] {
        assert_tasks(&format!("{design}{work}## 4. Branches\n`c.py`\n"), "Store Mail");
    }
    assert!(read(design, &[]).is_err());
}

#[test]
fn an_order_of_the_whole_work_comes_before_a_part_of_it() {
    let part = "## Backend changes\n### 1. `a.py`\nx\n### 2. `b.py`\nx\n## Screens\nIn `c.ts`.\n";
    let order = "## Implementation order\n1. Store\n2. Mail\n3. Show\n";
    let hint = "--section='Backend changes' takes them instead";
    assert_warned(&format!("# Plan\n{part}{order}"), "Store Mail Show", hint);
    assert_warned(&format!("# Plan\n{part}"), "a b", "\"Screens\" may be work too");
}

#[test]
fn a_flat_list_has_its_phases_only_as_headings() {
    let steps = "1. Phase 1: Data\n2. Store\n3. Index\n4. Phase 2: Letters\n5. Mail\n";
    assert_tasks(&format!("## Plan: Loans\n\n**Steps**\n{steps}"), "Store Index Mail");
}

#[test]
fn the_plans_of_copilot_and_codex_are_read_without_a_warning() {
    for text in [
        "## Plan: Loans\n\nIn short.\n\n**Steps**\n1. Store\n2. Mail\n\n**Relevant files**\n- `a.py`\n\n\
         **Verification**\n1. Run\n\n**Decisions**\n- UTC\n\n**Further Considerations**\n1. Cost\n",
        "# Loans\n## Summary\nx\n## Key Changes\n- Store\n- Mail\n## Public API Changes\n- `due`\n\
         ## Test Plan\n- Run\n## Assumptions\n- UTC\n",
    ] {
        assert_tasks(text, "Store Mail");
        assert_eq!(read(text, &[]).unwrap().warnings, [], "{text}");
    }
}

#[test]
fn checkboxes_beside_those_of_the_work_are_no_tasks() {
    let tasks = "## Tasks\n- [ ] Store\n- [ ] Mail\n";
    let other = "## Handover\n- [ ] Written\n";
    for text in [format!("# P\n{tasks}{other}"), format!("# P\n{other}{tasks}")] {
        assert_warned(&text, "Store Mail", "this open checkbox is no task");
    }
    let phase = "## Phase 1\n- [ ] Store\n\n**DoD**\n- [ ] Green\n";
    let pieces = "## Phase 2\n### 2.1 Review screen\n- [ ] Show\n### 2.2 Letters\n- [ ] Mail\n";
    assert_tasks(&format!("# P\n{phase}{pieces}"), "Store Show Mail");
}

#[test]
fn the_list_in_which_the_work_is_ticked_off_is_the_work() {
    let steps = "# P\n## Step 1: A\nx\nx\nx\n## Step 2: B\nx\nx\nx\n";
    for list in [
        "## Tasks\n- [x] Store\n- [ ] Mail\n",
        "## Checklist\n### Step 1\n- [x] Store\n### Step 2\n- [ ] Mail\n",
    ] {
        assert_warned(&format!("{steps}{list}"), "+Store Mail", "may tell of the same work");
    }
    let parts = "# P\n## 1. Data\n- [x] Store\n\nx\n## 2. Letters\n- [ ] Mail\n\nx\n";
    assert_tasks(&format!("{parts}## Order\n1. Data\n2. Letters\n"), "+Store Mail");
}

#[test]
fn a_reading_with_little_evidence_has_a_warning() {
    for text in [
        "# Plan\n## Goal\nx\n## Approach\n- Store\n- Mail\n",
        "# Plan\n## Store\n- In UTC\n## Mail\n- Once\n",
        "# Loans\n## How it works\n### 1. Store\n`a.py`\n### 2. Mail\n`b.py`\n",
    ] {
        assert_warned(text, "Store Mail", "does not plainly call these its tasks");
    }
    let steps = "# P\n## Steps\n### Step 1: Store\n### Step 2: Mail\n";
    let text = format!("{steps}## Testing\n### Step 3: Count\n### Step 4: Send\n");
    assert_warned(&text, "Store Mail", "\"Step 3: Count\" may be work too");
}

#[test]
fn a_word_that_counts_from_one_is_a_step_even_if_it_is_unknown() {
    let inner = "### Changes\n1. Open `a.py`\n2. Close it\n";
    for word in ["Viipale", "Plan"] {
        let steps = format!("## {word} 1: Store\n{inner}## {word} 2: Mail\n");
        assert_tasks(&format!("# Plan\n## 0. Rules\nx\n{steps}"), "Store Mail");
    }
}

#[test]
fn a_heading_that_only_mentions_a_phase_is_no_step() {
    assert_tasks("# Plan\n## Block 1: Store\n## Block 2: Mail\n## Phase 2 wiring\n", "Store Mail");
}

#[test]
fn a_plan_may_have_only_finished_or_only_remaining_work() {
    let steps = "### Phase 1: Store ✅\n### Phase 2: Mail ✅\n### Phase 3: Count ✅\n";
    let text = format!("# Plan\n## Loans\n`a.py`\n## Fines\n`b.py`\n## Completed\n{steps}");
    assert_tasks(&text, "+Store +Mail +Count");
    assert_tasks("# Audit plan\n## Goal\nx\n## Remaining work\n- Store\n- Mail\n", "Store Mail");
}

#[test]
fn a_section_that_looks_like_work_is_never_left_out_quietly() {
    let between = "## Vaihe 1: Store\n`a.py`\n## Muuta\n- Siivoa\n## Vaihe 2: Mail\n`b.py`\n";
    let list = "## Steps\n1. Store\n2. Mail\n";
    for text in [
        format!("# X\n{VAIHEET}## Muuta\nMuokkaa `c.py`.\n"),
        format!("# X\n{between}"),
        format!("# X\n## Muuta\nMuokkaa `c.py` ja `d.py`.\n{list}"),
    ] {
        assert_warned(&text, "Store Mail", "\"Muuta\" may be work too");
    }
}

#[test]
fn what_the_tasks_cover_is_left_out_quietly() {
    for text in [
        format!("# X\n{VAIHEET}## Tiedostot\n- `src/a.py`\n- `docs/why.md`\n"),
        format!("# X\n## Tausta\nNyt `old.py` ja `older.py`.\n{VAIHEET}"),
        format!("# X\n{VAIHEET}## Risks\nx\n## Liite\n- `old.py`\n"),
        format!("# X\n{VAIHEET}## ✅ Lopuksi\n- ✅ Nopea\n"),
    ] {
        assert_tasks(&text, "Store Mail");
        assert_eq!(read(&text, &[]).unwrap().warnings, [], "{text}");
    }
    let design = "## Design\n### 1. `a.py`\nx\nx\nx\n### 2. `b.py`\nx\nx\nx\n";
    let steps = "## Step 1: Store\n## Step 2: Mail\n## Step 3: Count\n";
    assert_eq!(read(&format!("# P\n{design}{steps}"), &[]).unwrap().warnings, []);
}

#[test]
fn the_only_list_of_a_plan_is_taken_with_a_warning() {
    let hint = "does not plainly call these its tasks";
    assert_warned("# Plan\n## Tehtävät\n1. Store\n2. Mail\n", "Store Mail", hint);
    assert_warned("# Plan\nRound one\n* Store\n\nRound two, begun\n* Mail\n", "Store Mail", hint);
    assert!(read("# Muistio\n## Tehtävät\n1. Store\n2. Mail\n", &[]).is_err());
}

#[test]
fn a_heading_that_names_its_file_is_a_task() {
    let files = "### File: `a.py`\n1. Open\n2. Close\n### New file: `b.py`\n";
    assert_tasks(&format!("# Plan\n## Backend changes\n{files}"), "File New");
}

#[test]
fn a_reading_that_may_be_only_a_part_of_the_work_names_the_rest() {
    let text = "# Plan\n## Loans\n### 1. `a.py`\n### 2. `b.py`\n## Letters\nChange `c.ts`.\n";
    assert_warned(text, "a b", "--section=Plan takes them instead");
}

#[test]
fn a_list_that_counts_on_under_other_headings_is_one_list() {
    let rest = "## Dependencies\n2. Mail\n## Muuta\n3. Count\n## Risks\n1. Spam\n";
    assert_tasks(&format!("# Plan\n## Fixes\n1. Store\n{rest}"), "Store Mail Count");
}

#[test]
fn a_table_that_numbers_steps_holds_the_tasks() {
    let rows =
        "|M|Sisältö|\n|-|-|\n|M1 ✅|Store the loans|\n|M2 🟡|Mail as text ✅, and as HTML|\n";
    assert_tasks(&format!("# Plan\n## Tausta\nx\n## Aikataulu\n{rows}"), "+Store Mail");
}

#[test]
fn a_remark_among_sections_for_files_is_no_task() {
    let files = "### Store in `a.py`\n### Mail in `b.py`\n### What stays unchanged\n";
    assert_tasks(&format!("# P\n## Changes\n{files}"), "Store Mail");
}

#[test]
fn one_file_to_create_is_a_task_beside_those_to_modify() {
    let rest = "## Files to modify\n### Mail in `b.py`\n### Count in `c.py`\n";
    assert_tasks(
        &format!("# P\n## Files to create\n### Store in `a.py`\n{rest}"),
        "Store Mail Count",
    );
    let text = format!("# P\n## Uudet\n### Store in `a.py`\n{rest}");
    assert_tasks(&text, "Store Mail Count");
}

#[test]
fn a_chance_word_does_not_take_a_numbered_list_of_checkboxes_away() {
    let text = "# P\n## 1. Clean up old references\n- [ ] Store\n## 2. Validation\n- [ ] Try\n## 3. Letters\n- [ ] Mail\n";
    assert_tasks(text, "Store Try Mail");
}

#[test]
fn a_much_longer_list_than_the_tasks_is_warned_of() {
    let longer = "## Next steps\n1. Count\n   - a\n   - b\n2. Send\n   - a\n   - b\n";
    let text = format!("# P\n{longer}## Tasks\n- Store\n- Mail\n");
    assert_warned(&text, "Store Mail", "--section='Next steps' takes them instead");
}

#[test]
fn a_count_of_the_checkboxes_is_no_task() {
    let boxes = "## Todo for loans\n### Data\n- [ ] Store `a.py`\n### Letters\n- [ ] Mail `b.py`\n";
    assert_tasks(&format!("# P\n{boxes}## Progress so far\n- Total: 2\n- Open: 2\n"), "Store Mail");
}

#[test]
fn no_closing_list_takes_the_place_of_the_work() {
    for work in [
        "## Changes\n\n- Store the date in `a.py`\n- Mail them from `b.py`\n",
        "## Approach\n\n1. Store the date\n2. Mail them\n",
        "## 1. Store the date\n\nIn `a.py`.\n\n## 2. Mail them\n\nIn `b.py`.\n",
        "## Store in `a.py`\n\nText.\n\n## Mail in `b.py`\n\nText.\n",
        "## Muutokset\n\n### 1. Store in `a.py`\n\nText.\n\n### 2. Mail in `b.py`\n\nText.\n",
    ] {
        for end in ["Checklist", "Before you finish", "Deliverables", "Lopuksi"] {
            let text =
                format!("{}{work}\n## {end}\n\n- [ ] Green\n- [ ] Tidy\n- [ ] Read\n", AROUND[0]);
            assert_tasks(&text, "Store Mail");
        }
    }
}

#[test]
fn decisions_are_no_tasks_even_if_nothing_else_could_be() {
    let text = "# Plan\n## Goal\nx\n## Decisions\n1. Add a date to `a.py`\n2. Remove `b.py`\n";
    assert!(read(text, &[]).is_err());
}

#[test]
fn the_chapters_around_the_steps_are_no_tasks() {
    let steps = "## Migration\n### Phase 1: Store\n`a.py`\n### Phase 2: Mail\n`b.py`\n";
    assert_tasks(
        &format!("# Plan for loans\n## Roles\n`c.py`\n{steps}# Future\n## Phase 9: Fines\n"),
        "Store Mail ~Fines",
    );
    let steps = "## 2. Les lots\n### Lot 0 — Store\n### Lot 1 — Mail\n";
    assert_tasks(
        &format!("# Plan\n## 1. Choix\n`a.py`\n{steps}## 3. Raccourcis\n`b.py`\n"),
        "Store Mail",
    );
}

#[test]
fn both_halves_of_a_plan_are_its_tasks() {
    let backend = "## Backend plan\n### 1. Store\n`a.py`\n### 2. Mail\n`b.py`\n";
    let frontend = "## Frontend plan\n### Show\n`c.ts`\n### Sort\n`d.ts`\n";
    assert_tasks(&format!("# Loans\n## Context\nx\n{backend}{frontend}"), "Store Mail Show Sort");
}

#[test]
fn the_results_that_a_plan_promises_are_its_work_if_it_has_no_other() {
    assert_tasks("# Plan\n## Context\n1. Slow\n## Deliverables\n1. Store\n2. Mail\n", "Store Mail");
}

#[test]
fn a_piece_without_checkboxes_is_not_lost_among_those_with_them() {
    let first = "## Phase 1\n### 1.1 Data\n- [ ] Store\n### 1.2 Count\nText.\n";
    assert_tasks(&format!("# P\n{first}## Phase 2\n- [ ] Mail\n"), "Store Count Mail");
}

#[test]
fn a_task_that_is_unlike_the_others_is_warned_of() {
    let hint = "may be no work of its own";
    assert_warned("# P\n## Step 1: Store\n## Step 2: Notes\n", "Store Notes", hint);
    let flat = "# P\n## Steps\n1. Store\n2. Mail\n1. Text\n3. Count\n";
    assert_warned(flat, "Store Mail Text Count", hint);
}

#[test]
fn a_short_list_of_ticks_does_not_take_the_place_of_the_steps() {
    let steps = "# Plan\n## Steps\n1. Add a\n2. Add b\n3. Add c\n";
    let text = format!("{steps}## Progress\n- [x] Research\n- [x] Write plan\n");
    assert_warned(&text, "Add Add Add", "--section=Progress takes them instead");
}

#[test]
fn a_flag_is_offered_only_if_it_picks_the_reading_that_is_shown() {
    let fault =
        read("# Plan\n## 🚀\n1. Store\n2. Mail\n## Oletukset\n1. Once\n2. UTC\n", &[]).unwrap_err();
    assert!(fault.hints.iter().any(|it| it.starts_with("to take these, from line 3")), "{fault}");
    assert!(fault.hints.iter().any(|it| it.starts_with("--section=Oletukset takes")), "{fault}");
}

#[test]
fn other_work_and_the_cards_in_progress_are_told_from_the_tasks() {
    let related = "## Related work\n1. One in `x.py`\n2. Two in `y.py`\n";
    assert_tasks(&format!("# Plan\n{related}## Approach\n1. Store\n2. Mail\n"), "Store Mail");
    let board = "# Plan\n## To do\n- Store\n- Mail\n## In progress\n- Count\n";
    assert_warned(board, "Store Mail", "In progress");
}

#[test]
fn a_plan_may_have_no_break_spaces() {
    let report = "# P\n> Step 1 is done.\n## Steps\n1. Store\n2. Mail\n";
    let todos = "---\ntodos:\n  - id: a\n    content: Store\n    status: completed\n  - id: b\n    content: Mail\n    status: pending\n---\n";
    for text in [report, todos] {
        assert_tasks(&text.replace(' ', "\u{a0}"), "+Store Mail");
    }
}

#[test]
fn a_log_of_progress_is_not_the_work() {
    let log =
        "## Progress\n- 2 May: began in `a.py`\n- 3 May: went on in `b.py`\n- 4 May: paused\n";
    assert_tasks(&format!("# Plan\n## Approach\n1. Store\n2. Mail\n{log}"), "Store Mail");
}

#[test]
fn one_step_among_many_sections_and_chapters_as_tasks_are_warned_of() {
    let hint = "does not plainly call these its tasks";
    let others = "## Loans\n## Fines\n## Holds\n## Cards\n## Desks\n## Vans\n";
    assert_warned(&format!("# Plan\n## Task 1: Store\n{others}"), "Store", hint);
    let chapters = "## 1. On the state of the loans\n`a.py`\n## 2. Add letters\n`b.py`\n## 3. Add the current fines\n`c.py`\n";
    assert_warned(&format!("# Plan\n{chapters}"), "Add Add", hint);
}

#[test]
fn the_checks_of_a_task_and_those_after_the_last_section_are_no_tasks() {
    let checks = "- **Acceptance Criteria**:\n  - [ ] Green\n  - [ ] Tidy\n";
    assert_tasks(
        &format!("# P\n## Tasks\n### T1: Store\n{checks}### T2: Mail\n{checks}"),
        "Store Mail",
    );
    let work = "### 1. Data\n- [ ] Store `a.py`\n### 2. Letters\n- [ ] Mail `b.py`\n";
    let text = format!("# Plan\n## Muutokset\n{work}## Lopuksi\n- [ ] Green\n- [ ] Tidy\n");
    assert_warned(&text, "Store Mail", "may tell of the same work");
}

#[test]
fn a_checkbox_may_be_typed_without_its_dash() {
    assert_tasks("# P\n[x] Store\n[ ] Mail\n  - in UTC\n- [ ] Count\n", "+Store Mail Count");
    assert_tasks("[x]\u{a0}Store\r[\u{a0}] Mail\r", "+Store Mail");
    assert_tasks("## Step 1: Store\nThe form:\n\n[x] Remember me\n## Step 2: Mail\n", "Store Mail");
    let plan = read("## Step 1: Store\n```\n[ ] quoted\n```\n## Step 2: Mail\n", &[]).unwrap();
    assert_eq!(plan.tasks[0].description, "```\n[ ] quoted\n```");
}

#[test]
fn the_lists_of_a_file_of_things_to_do_are_one_list() {
    let text = "# Server\n- Store the date\n- Count the loans\n# Worker\n- Mail them\n# Notes\n- UTC\n# Won't fix\n- Fax\n";
    let plan = read_at("TODO.md", text, &[]).unwrap();
    assert_eq!(titles(&plan), "Store Count Mail");
}

#[test]
fn the_only_change_of_a_plan_is_its_task() {
    for title in ["Store the date", "2.1 Store the date"] {
        let text = AROUND.join(&format!("## Changes\n### {title}\n- In `a.py`\n- In UTC\n"));
        let plan = read(&text, &[]).unwrap();
        assert_eq!(Vec::from_iter(plan.tasks.iter().map(|task| &task.title)), [title]);
    }
}

#[test]
fn steps_may_stand_in_another_order_than_their_numbers() {
    let text = "# P\n## Execution order\n1. Do this\n2. Then that\n## Task 3: Store `a.py`\n## Task 1: Mail `b.py`\n## Task 2: Count `c.py`\n";
    assert_tasks(text, "Store Mail Count");
}

#[test]
fn an_instruction_in_a_heading_is_no_topic() {
    let text = "# P\n## 1. Update the state of the loans\n`a.py`\n## 2. Remove the manual steps\n`b.py`\n## 3. Add letters\n`c.py`\n";
    assert_tasks(text, "Update Remove Add");
}

#[test]
fn what_may_be_left_of_a_finished_plan_is_warned_of() {
    let text =
        "# P\n## Phase 1: Store ✅\n## Phase 2: Mail ✅\n## Notes\nUTC.\n## Next steps\n- Count\n";
    assert_warned(text, "+Store +Mail", "\"Next steps\" may be work too");
    let pending = text.replace("Next steps\n- Count", "Pending\n|#|What|\n|-|-|\n|1|Count|");
    assert_warned(&pending, "+Store +Mail", "\"Pending\" may be work too");
}

#[test]
fn a_task_that_may_hold_all_the_steps_is_warned_of() {
    let text = "# P\n## Changes\n### 1. Store\n### 2. Mail\n### 3. Development steps\n#### Table\n#### Letters\n";
    assert_warned(text, "Store Mail Development", "may be no work of its own");
    let parts = "# P\n## Part 1: Audit\nx\ny\nz\n## Part 2: Execution plan\n### Store\n### Mail\n";
    assert_warned(parts, "Audit Execution", "may be no work of its own");
}

#[test]
fn nothing_is_lost_between_the_halves_of_a_plan() {
    let work = "## Backend changes\n- Store in `a.py`\n## Routes\nAdd one.\n## Frontend changes\n- Mail in `b.ts`\n";
    assert_tasks(&AROUND.join(work), "Store Routes Mail");
}

#[test]
fn the_last_of_the_numbered_steps_is_no_closing_checklist() {
    let steps =
        "### 1. Data\n- [ ] Store\n### 2. Letters\n- [ ] Mail\n### 3. Verification\n- [ ] Count\n";
    assert_tasks(&format!("# P\n## Steps\n{steps}"), "Store Mail Count");
}

#[test]
fn one_heading_of_a_file_of_things_to_do_does_not_hide_the_others() {
    let text = "# To do\n## Loans\n- [ ] Store\n## Letters\n- [ ] Mail\n## Final fixes\n- [ ] Count\n- [ ] Tidy\n";
    let plan = read_at("TODO.md", text, &[]).unwrap();
    assert_eq!(titles(&plan), "Store Mail Count Tidy");
}

#[test]
fn a_checklist_with_a_file_that_no_task_has_is_warned_of() {
    let text =
        "# P\n## Steps\n### 1. Store `a.py`\n### 2. Mail `b.py`\n## Checklist\n- [ ] `a.py`\n";
    assert!(read(text, &[]).unwrap().warnings.is_empty());
    assert_warned(&format!("{text}- [ ] `c.py`\n"), "Store Mail", "this open checkbox is no task");
}
