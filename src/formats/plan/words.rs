//! The words that plans use for their parts, in the languages in which most are written.
//!
//! They only add to what a document's shape says. In a list, `|` separates the entries, which are
//! in lower case and have no accents. An entry matches whole words, and a `*` at either end stands
//! for any letters. Chinese, Japanese and Korean entries match anywhere.

use std::ops::Range;

use crate::formats::pattern::pattern;

/// What is counted in "Task 3".
pub const TASK: &str = "task|aufgabe|tarea|tarefa|tache|zadanie|ukol|uppgift|taak|gorev|задача|任务|任務\
    |タスク|작업|태스크";

/// What is counted in "Step 3".
pub const STEP: &str = "step|phase|stage|milestone|m|part|chunk|wave|slice|sprint|iteration|week|day\
    |story|epic|change|fix|pr|commit|workstream|wp|track|batch|unit|session|schritt|etappe|stufe\
    |meilenstein|teil|arbeitspaket|ap|woche|paso|passo|fase|etapa|hito|marco|parte|semana|dia\
    |cambio|etape|jalon|lot|tappa|stap|steg|krok|etap|faza|adim|asama|faz|langkah|tahap|buoc|đoan\
    |шаг|этап|фаза|часть|спринт|неделя|день|крок|етап|步|步骤|步驟|阶段|階段|里程碑|部分|周|週|天\
    |期|迭代|改动|修改|段階|ステップ|フェーズ|フェイズ|手順|단계|주차|일차|vecka|切片|passaggio";

/// What is counted in "3. Schritt".
pub const STEP_AFTER_NUMBER: &str = "schritt|adim|asama|krok|steg|lepes";

/// What is counted in "Option 3".
pub const NO_STEP: &str = "option|alternative|approach|decision|risk|question|q|level|test|scenario\
    |case|example|appendix|requirement|fr|nfr|ac|adr|tc|goal|assumption|finding|cause|rule|principle\
    |flow|checkpoint|variante|entscheidung|risiko|frage|opcion|opcao|riesgo|risco|decisao\
    |escenario|cenario|вариант|риск|вопрос|сценарии|方案|选项|风险|决策|场景|附录|案|방안|옵션|solution|strategy|ansatz\
    |enfoque|abordagem|подход|решение";

pub const PLAN: &str = "*plan|plans|plano|piano|planning|roadmap|tasks|todo|to do|план*|计划|計劃|計畫\
    |方案|规划|計画|プラン|계획";

pub const STEPS: &str = "steps|step by step|step plan|tasks|task list|subtasks|phases|phased|stages\
    |milestones|sprints|slices|todo|todos|to do|to dos|work items|work packages|workstreams\
    |work plan|workplan|plan of work|task breakdown|work breakdown|action items|progress|wbs\
    |roadmap|implementation plan|execution plan|action plan|build plan|development plan|what to do\
    |what needs|*schritte|aufgaben|*phasen|etappen|arbeitspakete|meilensteine|umsetzungsplan|zu tun\
    |pasos|passos|passo a passo|tareas|tarefas|fases|etapas|hitos|marcos|etapes|taches|fasi|passi\
    |tappe|attivita|stappen|taken|kroki|etapy|zadania|adimlar*|gorevler|cac buoc\
    |plan de implementacion|plan de trabajo|plan de accion|plano de implementacao|plano de execucao\
    |plano de acao|que hacer|o que fazer|шаги|пошагов*|этапы|фазы|задачи|план реализации|план работ\
    |сделать|кроки|етапи|步骤|步驟|任务|任務|阶段|階段|里程碑|待办|路线图|实施计划|实现计划\
    |开发计划|执行计划|要做|手順|ステップ|タスク|フェーズ|マイルストーン|作業内容|実装計画|やること\
    |단계|작업|태스크|마일스톤|할 일|구현 계획|进度|進捗|work streams|what we ll do|what we will do\
    |ukoly|uppgifter|atgarder|الخطوات|المهام|sub tasks|commits|backlog|epics|epicas|lots|phasenplan\
    |fase|tahapan|langkah|koraci|路线|路線|スプリント|phasing|fasering|fazy|massnahmen|giai đoan\
    |cong viec|nhiem vu|asamalar*|tugas|завдання|plan wdrozenia|plan d action\
    |piano di implementazione|実装項目|対応内容|功能清单";

pub const CHANGES: &str = "changes|change list|modifications|edits|fixes|implementation|execution\
    |work|*anderungen|umsetzung|implementierung|cambios|implementacion|ejecucion|mudancas\
    |alteracoes|implementacao|execucao|changements|mise en oeuvre|modifiche|implementazione|zmiany\
    |implementacj*|thay đoi|trien khai|изменения|изменении|правки|реализаци*|что делаем|改动|修改\
    |变更|變更|实现|实施|實作|実装|変更|修正|변경|수정|구현|genomforande|uitvoering|wijzigingen\
    |uygulama|degisiklikler|zmeny|implementasi|perubahan|implementacije|what was built\
    |what to build|what i ll build|what will be built";

pub const ORDER: &str = "order|sequence|sequencing|timeline|schedule|*reihenfolge|zeitplan|orden\
    |ordem|cronograma|ordre|ordine|kolejnosc|thu tu|порядок|顺序|順序|urutan|排期|実装順|スケジュール|순서|일정";

pub const NEXT: &str = "next steps|next actions|remaining|nachste schritte|proximos pasos\
    |proximos passos|prochaines etapes|prossimi passi|следующие шаги|下一步|次のステップ|다음 단계\
    |proximas acoes|proximas acciones|siguientes pasos|nastepne kroki|volgende stappen\
    |sonraki adimlar|次のアクション|次アクション|다음 작업";

pub const APPROACH: &str = "approach|solution|plan|fix|proposal|strategy|vorgehen*|ansatz\
    |losung|enfoque|solucion|propuest*|plano|abordagem|solucao|propost*|approche|approccio|план|подход\
    |решение|方案|计划|思路|計画|方針|対応|계획|방안|접근|losungsplan|hotfix|rencana|solusi";

/// Remarks on the implementation, which may or may not be the changes.
pub const DETAILS: &str = "implementation details|implementation approach|implementation strategy\
    |detalles|detalhes|детали|实现细节|实现要点|実装方針";

pub const FILES: &str = "file|files|dateien|archivos|arquivos|fichiers|pliki|фаилы|фаилов|文件|檔案\
    |ファイル|파일";

/// The parts of a design that an agent lists beside its changes, and often calls changes too.
pub const INTERFACES: &str = "interfaces|interface changes|public api*|public interface*";

pub const DESIGN: &str = "design|architecture|structure|stack|scope|architektur|*struktur|diseno\
    |arquitectura|arquitetura|architettura|estructura|estrutura|struttura|alcance|escopo|архитектура\
    |структура|стек|设计|架构|结构|技术栈|选型|范围|設計|構成|アーキテクチャ|スタック|설계|구조|아키텍처|스택\
    |범위|data flow|dependency graph|数据流";

pub const CONTEXT: &str = "context|background|overview|introduction|purpose|goal|goals|objective*\
    |motivation|why|vision|problem*|current|existing|status|state|requirements|dependencies|intent\
    |kontext|hintergrund|ausgangslage|uberblick|ubersicht|ziel|ziele|zielbild|anforderungen\
    |abhangigkeiten|contexto|objetivo*|visao geral|estado|requisitos|dependencias|contexte|objectif*\
    |contesto|obiettiv*|kontekst|cel|cele|muc tieu|boi canh|контекст|цель|цели|обзор|проблем*|текущ*\
    |требования|зависимости|背景|目标|目標|概述|概览|现状|当前|問題|问题|需求|依赖|概要|目的|現状|要件|課題\
    |依存|bakgrund|achtergrond|doel|amac|الهدف|배경|목표|목적|개요|현황|현재|문제|요구사항|의존";

pub const ASIDE: &str = "decision*|risk|risks|question*|assumption*|consideration*|notes|note\
    |summary|alternatives|tradeoffs|trade offs|constraints|guardrails|principles|conventions|rules\
    |guidelines|reference*|resources|findings|discoveries|analysis|root cause*|reproduc*|edge cases\
    |gotchas|limitations|prerequisite*|rollback|out of scope|non goals|nongoals|not doing\
    |not in scope|not building|no changes|unchanged|not chang*|not to|changelog|change log|log\
    |history|appendix|quick start|usage|example*|benefits|impact|estimat*|retrospective\
    |*entscheidungen|risiken|fragen|annahmen|hinweise|zusammenfassung|voraussetzungen|nicht ziele\
    |decisoes|riesgos|riscos|risques|rischi|ryzyka|rui ro|preguntas|perguntas|supuestos|premissas\
    |notas|observacoes|resumen|resumo|principios|referencias|fuera de|fora d*|решения|риск*|вопросы\
    |допущения|заметки|примечания|ограничения|итог*|откат|не входит|决策|决定|风险|風險|假设|注意\
    |备注|总结|摘要|原则|约束|规范|参考|回滚|前置|前提|不做|不改|不在|非目标|待确认|根因|分析|记录\
    |決定|リスク|まとめ|制約|対象外|スコープ外|考慮|懸念|調査|履歴|결정|리스크|위험|주의|참고|요약\
    |제약|전제|제외|고려|분석|원칙|이력|not covered|not included|success metrics|expected|outcome*\
    |related work|existing work|prior work|previous work|recommendation*|conclusion*|glossary\
    |legend|pre requis*|prerequis*|ne fait pas|beslut|risker|besluiten|beslissingen|risico*\
    |rozhodnuti|rizika|kararlar|riskler|decyzje|decisioni|المخاطر|القرارات|risiko|keputusan|catatan\
    |temuan|预期|收益|指标|评估|结论|效果|期待|効果|기대|tl dr|tldr|learnings|troubleshooting\
    |effort|blockers|pitfalls|caveats|unknowns|surprises|to reuse|reusable|won t do|uitgangspunten\
    |aandachtspunten|uwagi|zalozenia|domande|riepilogo|remarques|hypotheses|hors perimetre|aufwand\
    |referenzen|consideraciones|consideracoes|notlar|ghi chu|luu y|ризики|рішення|工作量|工数|見積\
    |教训|교훈|no other changes|lessons learned|useful links|won t fix|wontfix";

pub const CHECKS: &str = "verif*|validation|validate|acceptance|criteria|success|definition of done\
    |dod|done when|complete when|qa|gate|gates|review|approval|deliverables|before merg*|pre merge\
    |sign off|final check*|*prufung|*kriterien|abnahme*|validierung|validacion|validacao|criteri*\
    |criteres|aceptacion|aceitacao|definicion de|definicao de|entregables|entregaveis|weryfikacja\
    |kiem tra|проверк*|валидация|верификация|критери*|приемк*|验证|验收|驗證|驗收|完成标准|完成定义\
    |成功标准|交付物|检查|検証|確認|完了条件|完了基準|受け入れ|成功基準|成果物|검증|확인|승인\
    |완료 기준|완료 조건|성공 기준|수용 기준|受入|definition of complete|exito|sucesso|successo\
    |erfolg*|completion checklist|before implement*|pre implementation|pre flight|preflight\
    |check avant|to confirm|livrables|livraisons|definition of ready|self check|quality gates\
    |smoke test*|how to test|controlli|verifica|criteri di|acceptatie*|kryteria|kabul|dogrulama\
    |nghiem thu|kriteria|перевірка|критерії";

pub const TESTS: &str = "test|tests|testing|testplan|teststrategie|pruebas|testes|testy|тест*|测试|測試\
    |テスト|테스트";

pub const CHECKLIST: &str = "checklist*|checkliste|чеклист|чек лист|清单|チェックリスト|체크리스트";

pub const LATER: &str = "future|later|someday|deferred|stretch|nice to have*|follow up*|post mvp\
    |potential|spater|ausblick|futur*|будущ*|后续|未来|今後|将来|향후|추후";

/// What a heading over finished work says.
pub const FINISHED: &str = "done|completed|implemented|already|erledigt|abgeschlossen|completad*\
    |concluid*|выполнен*|реализовано|сделано|已完成|完了済|実装済|완료된";

/// What a heading says over the work that is left, although it may have a word such as "done".
pub const TO_DO: &str = "to be done|to be implemented|to be completed|needs doing|remaining work\
    |remaining tasks|remaining steps|what remains|what s left|left to do|still to do|trabajo restante\
    |restarbeiten|reste a faire|осталось сделать|剩余工作|剩余任务|残作業|残タスク|남은 작업";

/// What a heading says over a report on the work.
pub const REPORT: &str = "outcomes retrospective|outcomes and retrospective|retrospective|completed\
    |implementation summary|execution log|implementation log|work log|outcome summary|执行记录\
    |实施记录|実施記録|作業ログ|final recap|completion summary|completion notes|completion report\
    |implementation result|implementation results|итоги реализации|实施结果|实现结果|执行结果\
    |完成总结|実装結果|実施結果|完了報告|구현 결과|작업 결과";

/// Words that make a remark on finished work a condition, or deny it.
pub const UNLESS: &str =
    "no|not|when|until|before|after|once|each|must|should|will|if|完成后|完了後";

/// What a task's title opens with, or holds anywhere in a language that puts its verbs last.
pub const ACTIONS: &str = "add|create|implement|update|remove|delete|replace|rename|move|extract|refactor\
    |write|build|wire|fix|extend|introduce|migrate|setup|install|configure|define|change|modify|make\
    |convert|integrate|split|expose|register|rewrite|scaffold|run|verify|clean|edit|drop|new|erstellen\
    |implementieren|anpassen|crear|anadir|agregar|implementar|actualizar|eliminar|criar|adicionar|atualizar\
    |remover|migrar|configurar|creer|ajouter|implementer|supprimer|modifier|добавить|создать|реализовать\
    |обновить|удалить|настроить|添加|新增|创建|新建|实现|修改|更新|删除|移除|重构|替换|迁移|编写|建立|追加|作成\
    |実装|削除|修正|추가|생성|작성|구현|수정|삭제|제거";

/// What stands in a list of changes and is none.
pub const NO_CHANGE: &str = "no change|no changes|no code changes|no changes needed\
    |no changes required|unchanged|keine anderungen|sin cambios|sem alteracoes|aucun changement\
    |tidak ada perubahan|без изменении|不改|不变|无需修改|无需改动|変更なし|変更不要|변경 없음\
    |nothing to change|no change needed|no change required|无需变更|无改动|수정 없음";

/// What the last row of a table says if it adds up the others.
pub const TOTAL: &str = "total|gesamt|итого|всего|总计|合计|總計|合計|합계";

/// The results that a plan promises. They are checks if it has steps too, and otherwise its work.
pub const RESULTS: &str = "deliverables|entregables|entregaveis|livrables|livraisons|交付物|成果物";

/// Words that narrow a topic and leave it one, as in "Open questions".
pub const QUALIFIER: &str = "key|open|manual|automated|technical|tech|final|important|known\
    |additional|further|critical|relevant|expected|main|other|detailed|suggested|recommended\
    |required|concrete|planned|ordered|high level|project|development|build|code|work|task|phase\
    |list|items|mitigation*|assessment|create|modify|change|new|offene|empfohlene|detallad*\
    |detalhad*|recomendad*|sugerid*|desarrollo|desenvolvimento|proyecto|projeto|abiert*|abert*\
    |работ*|разработки|открытые|具体|详细|詳細|主要|关键|核心|建议|推荐|开发|開發|执行|项目|技术\
    |功能点|内容|列表|划分|规划|規劃|拆解|拆分|分解|事项|标准|策略|应对|对策|開発|一覧|作業|事項\
    |상세|세부|주요|개발|진행|내용|사항|목록|что|нужно|надо|delivery|rollout|commit|tracking\
    |tracker|what|needs|追踪|跟踪|分割|proposed";

/// Words that only link others.
pub const LINKS: &str = "and|of|to|the|in|for|by|und|der|de|del|da|do|d|y|e|et|di|и|по|与|和|及|的|分|と\
    |の|및|별";

/// Words that take back a status such as "Done". In some languages, that word also means "ready for".
pub const PARTLY: &str = "part|partly|partial*|mostly|nearly|almost|parcial*|parzial*|pend*|except\
    |but|not|until|teil*|nicht|no|nao|не|частично|部分|未|一部|일부|부분|미완료|готов к|готова к\
    |готово к|готово для|klaar voor|klar for|klar till|fertig zu*|fertig fur|gotowe do|en partie\
    |en parte|em parte|in parte";

/// What may stand between steps and the word that calls them done, as in "Phases 1–3 are all done".
pub const LINKING_VERBS: &str = "is|are|was|were|has|have|been|all|both|now|fully|already|ist|sind|esta|estan\
    |estao|est|sont|уже|全部|均|は|모두";

/// What a heading says over a report of how far the work has come.
pub const PROGRESS: &str = "progress|progress log|fortschritt|progreso|progresso|avancement|прогресс|进度|進捗\
    |진행 상황";

/// Words for work that is given up or put off.
pub const DROPPED: &str = "deferred|postponed|cancelled|canceled|abandoned|superseded|obsolete|won t\
    |wontfix|not needed|skipped|parked|on hold|not doing|zuruckgestellt|verworfen|pospuest*\
    |cancelad*|adiad*|cortado|abandonne|отложен*|отменен*|потом|暂缓|暂不|废弃|取消|不做|見送り\
    |中止|보류|취소";

/// What else a heading, or a remark in it, may say of a section that is not to be done now.
pub const PUT_OFF: &str = "deferred for now|nice to have|rejected";

/// Words for "every step".
pub const ALL: &str = "all|fully|alle|todas|todos|toutes|tous|все|全部|全て|すべて|모두";

/// What a heading says over the work that remains in a finished section.
pub const REMAINING: &str = "remaining work|still to do|left to do|pending|pendiente|pendientes\
    |pendente|pendentes|ausstehend|осталось|未完成|残作業|남은 작업";

/// The name of the field in "Status: done".
pub const STATUS: &str = "status|state|plan status|current status|implementation status|stand|stav\
    |durum|estado|statut|stato|trang thai|статус|状态|当前状态|狀態|状態|ステータス|상태\
    |текущии статус|実装状況|overall status|project status|development status|task status\
    |phase status|execution status|estatus|status atual|situacao|etat|umsetzungsstand|stan\
    |статус реализации|текущии статус реализации|состояние|стан|实施状态|实现状态|完成状态|完成情况\
    |執行狀態|開発状況|進捗状況|対応状況|진행 상태|구현 상태|tinh trang";

/// The value in "Status: done".
pub const DONE: &str = "done|complete|completed|executed|applied|delivered|resolved|fixed|closed\
    |finished|implemented|shipped|merged|landed|erledigt|abgeschlossen|fertig|umgesetzt|completado\
    |completada|completo|completa|hecho|hecha|terminado|terminada|implementado|implementada\
    |concluido|concluida|feito|feita|entregue|termine|terminee|fait|fatto|fatta|completato\
    |completata|gotowe|zrobione|tamamlandi|selesai|xong|đa xong|hoan thanh|готово|готов|выполнено\
    |выполнен|выполнена|сделано|сделан|завершено|завершен|завершена|реализовано|реализован|виконано\
    |完成|已完成|已实现|已实施|已落地|完了|実装済み|実装済|実装完了|済|済み|완료|완료됨|구현 완료\
    |afgerond|klaar|klar|klart|hotovo|bitti|مكتمل|implementados|implementadas|concluidos|concluidas\
    |completados|completadas|已执行|đa hoan thanh|hoan tat|finalizado|finalizada|finalizados\
    |realizado|realizada|resuelto|resolvido|executado|ejecutado|aplicado|realise|implemente|acheve\
    |concluso|implementato|implementiert|behoben|voltooid|gedaan|ukonczone|ukonczona|zakonczone\
    |zakonczona|zakonczony|wykonane|zaimplementowane|dokonceno|реализована|сделана|выполнены\
    |завершены|реализованы|исправлено|внедрено|зроблено|已修复|已上线|已交付|已實作|已實現|全部完成\
    |対応済み|対応済|実施済み|完了済み|修正済み|구현됨|적용 완료|개발 완료";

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
    matches(&plain(text), list).next().is_some()
}

/// The first entry of `list` that is somewhere in `text`.
pub fn entry_in<'a>(text: &str, list: &'a str) -> Option<&'a str> {
    let text = plain(text);
    list.split('|').find(|entry| matches(&text, entry).next().is_some())
}

/// Whether the first word of `text` starts an entry of `list`.
pub fn opens_with(text: &str, list: &str) -> bool {
    matches(&plain(text), list).any(|found| found.start == 1)
}

/// Whether three in four of the words of `text` are from `lists`, not counting [`LINKS`]. In a
/// script without spaces, each character counts as a word.
pub fn is_mostly_of(text: &str, lists: &[&str]) -> bool {
    let text = plain(text);
    let known: Vec<_> = lists.iter().flat_map(|list| matches(&text, list)).collect();
    let links: Vec<_> = matches(&text, LINKS).collect();
    let mut all = 0;
    let mut unknown = 0;
    for word in pattern!(r"[\x{3000}-\x{FFFF}]|[^ \x{3000}-\x{FFFF}]+").find_iter(&text) {
        let touches = |found: &Range<usize>| found.start < word.end() && word.start() < found.end;
        if known.iter().any(touches) {
            all += 1;
        } else if !links.iter().any(touches) {
            all += 1;
            unknown += 1;
        }
    }
    unknown * 4 <= all
}

/// Where the entries of `list` stand in `text`, which is [`plain`].
fn matches(text: &str, list: &str) -> impl Iterator<Item = Range<usize>> {
    list.split('|').flat_map(move |entry| {
        let has_no_spaces = entry.starts_with(|c| c >= '\u{3000}');
        let found = text.match_indices(entry.trim_matches('*'));
        found.map(|(at, stem)| at..at + stem.len()).filter(move |found| {
            let starts = entry.starts_with('*') || text[..found.start].ends_with(' ');
            let ends = entry.ends_with('*') || text[found.end..].starts_with(' ');
            has_no_spaces || (starts && ends)
        })
    })
}

/// The letters of `text` in lower case and without accents, with a space around each word.
fn plain(text: &str) -> String {
    const ACCENTED: [(char, &str); 13] = [
        ('a', "áàâãäåăąạảấầẩẫậắằẳẵặ"),
        ('c', "çćč"),
        ('e', "éèêëęěẹẻẽếềểễệ"),
        ('g', "ğ"),
        ('i', "íìîïıịỉĩ"),
        ('n', "ñń"),
        ('o', "óòôõöơọỏốồổỗộớờởỡợ"),
        ('s', "śşš"),
        ('u', "úùûüůưụủũứừửữự"),
        ('y', "ýỳ"),
        ('z', "źżž"),
        ('е', "ё"),
        ('и', "й"),
    ];
    let letter = |c: char| {
        let accented = ACCENTED.iter().find(|(_, accented)| !c.is_ascii() && accented.contains(c));
        accented.map_or(c, |(plain, _)| *plain)
    };
    let lower: String = text.to_lowercase().chars().map(letter).collect();
    let words = lower.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    format!(" {} ", words.collect::<Vec<_>>().join(" "))
}
