//! The things that people do to an item, chosen at random.

use fastrand::Rng;

use crate::harness::*;

const PLAN: &str = "PLAN.md";

pub struct People {
    pub project: Project,
    random: Rng,
    words_used: u32,
    /// Every commit that people have made on the item's branch.
    pub commits: Vec<String>,
    /// The files of those that a delivery must bring to the target.
    pub owed_files: Vec<String>,
    /// A commit that breaks the suite has been made, and may take those around it down with it.
    has_broken: bool,
    pub has_squashed: bool,
}

impl People {
    /// An item of three checkboxes, which has been handed over.
    pub fn new(seed: u64) -> Self {
        let project = Project::without_handoff();
        project.write_side("member.sh", include_str!("member.sh")).configure(ONE_ATTEMPT);
        let mut people = Self {
            project,
            random: Rng::with_seed(seed),
            words_used: 0,
            commits: Vec::new(),
            owed_files: Vec::new(),
            has_broken: false,
            has_squashed: false,
        };
        let titles = [(); 3].map(|()| people.new_title());
        people.write_plan(&titles);
        people.start_item();
        people
    }

    pub fn titles(&self) -> Vec<String> {
        let plan = self.project.read(PLAN);
        plan.lines().filter_map(|line| line.strip_prefix("- [ ] ")).map(str::to_owned).collect()
    }

    pub fn do_something(&mut self) {
        match self.random.u32(..16) {
            0..4 => self.edit_plan(),
            4 => self.edit_plan_during_a_run(),
            5..7 => self.lead(&["run", ITEM]),
            7..9 => self.commit_on_the_branch(),
            9 => self.lead(&["defect", "add", ITEM, "--summary", "It is wrong"]),
            10 => self.skip_a_task(),
            11 => self.move_the_target(),
            12 => self.lead(&["land", ITEM]),
            13 => self.lead(&["land", ITEM, "--partial", "--reason", "Enough"]),
            14 => self.squash(),
            _ => self.throw_away(),
        }
    }

    /// A command may refuse, but must not fail.
    fn lead(&self, args: &[&str]) {
        let outcome = self.project.lead(args);
        println!("people: {args:?} exits {:?}", outcome.code);
        assert!(matches!(outcome.code, Some(0 | 1 | 3)), "{}", outcome.stderr);
    }

    fn new_word(&mut self) -> String {
        self.words_used += 1;
        format!("feature{}", self.words_used)
    }

    /// Some tasks have members that fail once or always, need the tasks before them, or find that a
    /// rewording asks for nothing new.
    fn new_title(&mut self) -> String {
        let word = self.new_word();
        let quirks = ["hopeless", "unlucky", "needy", "same"];
        if let Some(quirk) = quirks.get(self.random.usize(..8)) {
            println!("people: {word} is {quirk}");
            self.project.signal(&format!("{quirk}-{word}"));
        }
        format!("Add {word}")
    }

    fn write_plan(&self, titles: &[String]) {
        println!("people: the plan is {titles:?}");
        let lines: String = titles.iter().map(|title| format!("- [ ] {title}\n")).collect();
        self.project.write(PLAN, &format!("# Work\n\n{lines}")).commit();
    }

    fn start_item(&mut self) {
        if self.random.bool() {
            self.lead(&["new", ITEM, "--from", PLAN, "--run"]);
        } else {
            self.lead(&["new", ITEM, "--from", PLAN]);
            self.project.commit();
            self.lead(&["run", HANDOFF]);
        }
    }

    fn edit_plan(&mut self) {
        let mut titles = self.titles();
        let at = self.random.usize(..titles.len());
        match self.random.u32(..5) {
            0 => titles.insert(at, self.new_title()),
            1 => self.random.shuffle(&mut titles),
            2 if titles.len() > 1 => drop(titles.remove(at)),
            3 => {
                titles[at] = titles[at].replacen("Add", "Add half of", 1);
                titles.insert(at + 1, self.new_title());
            }
            _ => titles[at] = titles[at].replacen("Add", "Add the", 1),
        }
        self.write_plan(&titles);
    }

    fn edit_plan_during_a_run(&mut self) {
        let title = self.new_title();
        println!("people: {title:?} is added while the next member works");
        let script = format!("echo '- [ ] {title}' >>{PLAN} && git commit -qm More {PLAN}");
        self.project.write_side("meanwhile", &script);
        self.lead(&["run", ITEM]);
    }

    fn commit_on_the_branch(&mut self) {
        let word = self.new_word();
        let breaks = self.random.u32(..4) == 0;
        println!("people: commit {word} on the branch; it breaks the suite: {breaks}");
        let file = if breaks { format!("tests/{word}.sh") } else { format!("src/by-hand-{word}") };
        let subject = format!("Tweak {word}");
        self.project.agent_commits(BRANCH, &subject, &[(&file, "false\n")]);
        self.project.sh(&format!("echo '{subject}' >>\"$SIDE/worked\""));
        self.commits.push(self.project.tip());
        self.owed_files.push(file);
        self.has_broken |= breaks;
        if self.has_broken {
            self.owed_files.clear();
        }
    }

    fn skip_a_task(&mut self) {
        let status = self.project.status();
        let tasks = status["tasks"].as_array().unwrap();
        let id = tasks[self.random.usize(..tasks.len())]["id"].as_str().unwrap();
        if id.starts_with("commit-") {
            self.owed_files.clear();
        }
        self.lead(&["task", "skip", ITEM, id]);
    }

    /// Half of the time, the change is to a file that a task changes too.
    fn move_the_target(&mut self) {
        let titles = self.titles();
        let title = &titles[self.random.usize(..titles.len())];
        let name = if self.random.bool() { title.rsplit(' ').next().unwrap() } else { "news" };
        println!("people: the target changes src/{name}");
        self.project.sh(&format!("echo other work >>src/{name}"));
        self.project.commit();
    }

    /// As a forge does with a pull request that is ready and has no conflict.
    fn squash(&mut self) {
        if self.project.status()["next"] != "git exec-lead land slugs" {
            return;
        }
        let merge = format!("git merge -q --squash {BRANCH} && git commit -qm Squash");
        if self.project.try_sh(&merge).code == Some(0) {
            println!("people: squashed");
            self.has_squashed = true;
            assert_eq!(self.project.status()["status"], "delivered");
        }
        self.project.git(&["reset", "--quiet", "--hard"]);
    }

    fn throw_away(&mut self) {
        self.commits.push(self.project.tip());
        self.project.lead(&["discard", ITEM]).exits(0);
        println!("people: discarded");
        if self.random.bool() {
            self.lead(&["discard", ITEM, "--undo"]);
        } else {
            self.owed_files.clear();
            self.has_broken = false;
            self.start_item();
        }
    }
}
