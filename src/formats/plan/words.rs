//! The words that plans use for their parts, in the languages in which most are written.
//!
//! They only add to what a document's shape says. In a list, `|` separates the entries, which are
//! in lower case and have no accents. An entry matches whole words, and a `*` at either end stands
//! for any letters. Chinese, Japanese and Korean entries match anywhere.

/// What is counted in "Task 3".
pub const TASK: &str = "task|aufgabe|tarea|tarefa|tache|задача|任务|任務|タスク|작업|태스크";

/// What is counted in "Step 3".
pub const STEP: &str = "step|phase|stage|milestone|part|chunk|wave|slice|sprint|iteration|week|day\
    |story|change|fix|pr|commit|workstream|track|batch|unit|schritt|etappe|stufe|meilenstein|teil\
    |arbeitspaket|ap|woche|paso|passo|fase|etapa|hito|marco|parte|semana|cambio|etape|jalon|шаг|этап\
    |фаза|часть|спринт|неделя|крок|етап|步|步骤|步驟|阶段|階段|里程碑|部分|周|週|改动|修改|段階|ステップ\
    |フェーズ|手順|단계|주차";

/// What is counted in "Option 3".
pub const NO_STEP: &str = "option|alternative|approach|decision|risk|question|q|level|test|scenario\
    |case|example|appendix|requirement|fr|nfr|ac|adr|tc|goal|assumption|finding|cause|rule|principle\
    |variante|entscheidung|risiko|frage|opcion|opcao|riesgo|risco|decisao|escenario|cenario|вариант\
    |риск|вопрос|сценарии|方案|选项|风险|决策|场景|附录|案|방안|옵션";

pub const PLAN: &str = "*plan|plans|plano|planning|roadmap|tasks|todo|to do|план*|计划|計劃|計畫|方案\
    |规划|計画|プラン|계획";

pub const STEPS: &str = "steps|step by step|tasks|task|subtasks|phases|phased|stages|milestones|todo\
    |todos|to do|to dos|work items|work plan|plan of work|breakdown|action items|progress|wbs|roadmap\
    |implementation plan|execution plan|action plan|*schritte|aufgaben|*phasen|arbeitspakete\
    |meilensteine|umsetzungsplan|pasos|passos|passo a passo|tareas|tarefas|fases|etapas|hitos|etapes\
    |taches|plan de implementacion|plano de implementacao|шаги|пошагов*|этапы|задачи|план реализации\
    |план работ|сделать|what to do|what needs|que hacer|o que fazer|zu tun|やること|要做\
    |кроки|步骤|步驟|任务|任務|阶段|里程碑|待办|实施计划|实现计划|手順|ステップ|タスク|フェーズ\
    |マイルストーン|作業内容|実装計画|단계|작업|태스크|할 일|구현 계획";

pub const CHANGES: &str = "changes|change list|modifications|edits|fixes|implementation|execution\
    |the work|*anderungen|umsetzung|implementierung|cambios|implementacion|mudancas|alteracoes\
    |implementacao|changements|mise en oeuvre|изменения|изменении|правки|реализация\
    |что делаем|改动|修改|变更|變更|实现|实施|實作|変更|修正|実装|변경|수정|구현";

pub const ORDER: &str = "order|sequence|sequencing|next steps|implementation details\
    |implementation approach|implementation strategy|*reihenfolge|nachste schritte|orden|ordem\
    |proximos|ordre|порядок|следующие шаги|顺序|順序|下一步|次のステップ|実装方針|순서|다음 단계";

pub const APPROACH: &str = "approach|solution|plan|fix|proposal|proposed|strategy|vorgehen*|ansatz\
    |losung|enfoque|solucion|propuest*|plano|abordagem|solucao|propost*|approche|план|подход|решение\
    |方案|计划|思路|計画|方針|対応|계획|방안|접근";

pub const FILES: &str = "file|files|dateien|archivos|arquivos|fichiers|фаилы|фаилов|文件|檔案|ファイル\
    |파일";

/// Words that narrow a topic and leave it one, as in "Open questions".
pub const QUALIFIER: &str = "key|open|manual|automated|technical|final|important|known|additional\
    |further|critical|relevant|expected|main|other";

/// The parts of a design that an agent lists beside its changes, and often calls changes too.
pub const INTERFACES: &str = "interfaces|interface changes|public api*|public interface*";

/// Words that take back a status such as "Done".
pub const PARTLY: &str = "part*|parcial*|pend*|except|but|not|until|teil*|частично|部分|一部|일부";

pub const DESIGN: &str = "design|architecture|structure|stack|scope|architektur|*struktur|diseno\
    |arquitectura|arquitetura|estructura|estrutura|alcance|escopo|архитектура|структура|设计|架构|结构\
    |技术栈|范围|設計|構成|アーキテクチャ|설계|구조|아키텍처|범위";

pub const CONTEXT: &str = "context|background|overview|introduction|purpose|goal|goals|objective*\
    |motivation|why|vision|problem*|current|existing|status|state|requirements|dependencies|intent\
    |kontext|hintergrund|ausgangslage|uberblick|ubersicht|ziel|ziele|anforderungen|abhangigkeiten\
    |contexto|objetivo*|visao geral|estado|requisitos|dependencias|contexte|objectif*|контекст|цель\
    |цели|обзор|проблем*|текущ*|требования|зависимости|背景|目标|目標|概述|概览|现状|問題|问题|需求|依赖\
    |概要|目的|現状|要件|課題|依存|배경|목표|목적|개요|현황|현재|문제|요구사항|의존";

pub const ASIDE: &str = "decision*|risk|risks|question*|assumption*|consideration*|notes|note\
    |summary|alternatives|tradeoffs|trade offs|constraints|guardrails|principles|conventions|rules\
    |guidelines|references|resources|findings|discoveries|analysis|root cause*|reproduc*|edge cases\
    |gotchas|limitations|prerequisites|rollback|out of scope|non goals|nongoals|not doing|not in scope\
    |not building|no changes|unchanged|not chang*|not to|changelog|change log|log|history|appendix\
    |quick start|usage|example*|timeline|benefits|impact|retrospective|*entscheidungen|risiken|fragen|annahmen\
    |hinweise|zusammenfassung|voraussetzungen|nicht ziele|decisoes|riesgos|riscos|risques|preguntas\
    |perguntas|supuestos|premissas|notas|observacoes|resumen|resumo|principios|referencias|fuera de\
    |fora d*|решения|риск*|вопросы|допущения|заметки|примечания|ограничения|итог*|откат|не входит|决策\
    |决定|风险|風險|假设|注意|备注|总结|摘要|原则|约束|参考|回滚|前置|前提|不做|不改|不在|非目标|待确认|根因\
    |分析|決定|リスク|まとめ|制約|対象外|スコープ外|考慮|懸念|調査|결정|리스크|위험|주의|참고|요약|제약|전제\
    |제외|고려|분석|원칙";

pub const CHECKS: &str = "verif*|validation|validate|acceptance|criteria|success|definition of done\
    |done when|qa|gate|gates|review|deliverables|before merg*|pre merge|sign off|final check*|*prufung\
    |*kriterien|abnahme*|validierung|validacion|validacao|criterio*|criteres|aceptacion|aceitacao\
    |definicion de|definicao de|entregables|entregaveis|проверк*|валидация|верификация|критери*\
    |приемк*|验证|验收|驗證|驗收|完成标准|成功标准|交付物|检查|検証|確認|完了条件|完了基準|受け入れ|成功基準\
    |成果物|검증|확인|완료 기준|완료 조건|성공 기준|수용 기준";

pub const TESTS: &str = "test|tests|testing|testplan|teststrategie|pruebas|testes|тест*|测试|測試|テスト\
    |테스트";

pub const CHECKLIST: &str = "checklist*|чеклист|чек лист|清单|チェックリスト|체크리스트";

pub const LATER: &str = "future|later|someday|deferred|stretch|nice to have*|follow up*|post mvp\
    |potential|spater|ausblick|futur*|будущ*|后续|未来|今後|将来|향후|추후";

/// What a heading over finished work says.
pub const FINISHED: &str = "done|completed|implemented|already|erledigt|abgeschlossen|completad*\
    |concluid*|выполнен*|реализовано|сделано|已完成|完了済|実装済|완료된";

/// What a heading says over the work that remains in a finished section.
pub const REMAINING: &str = "remaining work|still to do|left to do|pendiente|pendientes|pendente\
    |pendentes|ausstehend|осталось|未完成|残作業|남은 작업";

/// The name of the field in "Status: done".
pub const STATUS: &str = "status|state|stand|estado|statut|статус|状态|狀態|状態|ステータス|상태";

/// The value in "Status: done".
pub const DONE: &str = "done|complete|completed|executed|applied|delivered|resolved|fixed|closed\
    |finished|implemented|shipped|merged|landed|erledigt\
    |abgeschlossen|fertig|umgesetzt|completado|completada|completo|completa|hecho|terminado|terminada\
    |implementado|implementada|concluido|concluida|feito|termine|terminee|готово|готов|выполнено\
    |выполнен|выполнена|сделано|завершено|завершен|завершена|реализовано|реализован|完成|已完成|已实现\
    |已实施|完了|実装済み|実装完了|済|완료|완료됨";

/// Words in a status that says that work is still to be done.
pub const OPEN: &str = "draft|plan*|pend*|progress|not|todo|to do|ready|approved|accepted|propos*\
    |active|open|new|review|wip|entwurf|offen|geplant|borrador|rascunho|aprobado|aprovado|curso\
    |andamento|черновик|план*|работе|草|待|未|中|计划|計画|초안|계획|진행|예정";

/// Whether `word` is an entry of `list`.
pub fn is_one_of(word: &str, list: &str) -> bool {
    let word = plain(word);
    list.split('|').any(|entry| entry == word.trim())
}

/// Whether an entry of `list` is somewhere in `text`.
pub fn has_one_of(text: &str, list: &str) -> bool {
    let text = plain(text);
    let matches = |entry: &str| {
        let has_no_spaces = entry.starts_with(|c| c >= '\u{3000}');
        let stem = entry.trim_matches('*');
        text.match_indices(stem).any(|(at, _)| {
            let starts = entry.starts_with('*') || text[..at].ends_with(' ');
            let ends = entry.ends_with('*') || text[at + stem.len()..].starts_with(' ');
            has_no_spaces || (starts && ends)
        })
    };
    list.split('|').any(matches)
}

/// The letters of `text` in lower case and without accents, with a space around each word.
fn plain(text: &str) -> String {
    const ACCENTED: &str = "áàâãäçéèêëíîïñóôõöúùûüёй";
    const PLAIN: &str = "aaaaaceeeeiiinoooouuuuеи";
    let letter = |c: char| match ACCENTED.chars().position(|accented| accented == c) {
        Some(at) => PLAIN.chars().nth(at).unwrap_or(c),
        None => c,
    };
    let lower: String = text.to_lowercase().chars().map(letter).collect();
    let words = lower.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    format!(" {} ", words.collect::<Vec<_>>().join(" "))
}
