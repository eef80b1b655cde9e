//! Reads the number that opens a heading, however it is written: `3.`, `Schritt 3`, `第三步`, `M3`.

use crate::formats::pattern::pattern;
use crate::formats::plan::words;

#[derive(Clone, Debug)]
pub struct Number {
    /// What is counted, in lower case, such as `phase`. Empty for a bare number.
    pub word: String,
    /// The number, in digits if it was written in Chinese numerals.
    pub id: String,
    /// The text after the number.
    pub title: String,
    /// Punctuation or the end of the text follows the number, so it is not part of a sentence.
    pub is_set_off: bool,
}

impl Number {
    pub fn of(text: &str) -> Option<Self> {
        let text = pattern!(r"^(?:\[[ xX]\]|[^\p{L}\p{N}`])*").replace(text, "");
        let text: String = text.chars().map(narrow_digit).collect();
        let Some(bare) = Self::bare(&text) else { return Self::with_word(&text) };
        // In "2. Phase 1", the first number only counts the document's chapters.
        let step = Self::with_word(&bare.title).filter(|it| it.is_step() && it.is_set_off);
        // Some languages put the word last, as in "2. Adım: Servis".
        let word_last = pattern!(r"^(\p{L}+) ?([:：–—].*)").captures(&bare.title);
        let word_last = word_last.map(|it| Self::new(&it[1], &bare.id, &it[2]));
        let word_last = word_last.filter(|it| words::is_one_of(&it.word, words::STEP_AFTER_NUMBER));
        Some(step.or(word_last).unwrap_or(bare))
    }

    /// The number that opens a line of text, if it is plainly that of a step, as in `**Step 2:** Do`.
    pub fn of_step(line: &str) -> Option<Self> {
        Self::of(&line.replace("**", "")).filter(|it| it.is_step() && it.is_set_off)
    }

    fn bare(text: &str) -> Option<Self> {
        let opening = pattern!(
            r"^(?:(\d{1,3}(?:[.-]\d+)*[a-z]?)(?:[.):]?\s|[、．：）]|\x{FE0F}?\x{20E3}|\.$)|([IVX]+|[A-Z])[.)]\s|([一二三四五六七八九十]+)[、）]|([①-⑳])|(\d{1,2})\.[^\x00-\x7F])"
        );
        let found = opening.captures(text)?;
        let number = found.iter().skip(1).flatten().next()?;
        let rest = text[number.end()..].trim_start_matches([')', '）', '\u{FE0F}', '\u{20E3}']);
        Some(Self::new("", number.as_str(), rest))
    }

    fn with_word(text: &str) -> Option<Self> {
        let word_last = pattern!(
            r"^(?:第|제)?\s*(\d+(?:[-~]\d+)?|[零一二三四五六七八九十]+)\s*(步|阶段|階段|段階|部分|周|週|天|期|단계|주차|일차)"
        );
        if let Some(found) = word_last.captures(text) {
            return Some(Self::new(&found[2], &found[1], &text[found[0].len()..]));
        }
        let word_first = pattern!(
            r"^((?:[\p{L}\p{M}]+ )??[\p{L}\p{M}]+?)(?:[ #№-]*(\d{1,3}(?:[.-]\d+)*[A-Za-z]?)\b| ?([零一二三四五六七八九十]+)| ([IVX]+|[A-Z]\d?)\b)"
        );
        let found = word_first.captures(text)?;
        let number = found.iter().skip(2).flatten().next()?;
        // 一覧 means "list", although it opens with the numeral for one.
        if text[number.end()..].starts_with(['覧', '览', '覽']) {
            return None;
        }
        let (before, word) = found[1].rsplit_once(' ').unwrap_or(("", &found[1]));
        let mut read = Self::new(word, number.as_str(), &text[number.end()..]);
        // A key such as `M1` or `AUTH-12` is the id as a whole.
        if word.chars().all(|c| c.is_ascii_uppercase()) && !found[0].contains(' ') {
            found[0].clone_into(&mut read.id);
        }
        (read.is_set_off || (read.is_step() && before.is_empty())).then_some(read)
    }

    fn new(word: &str, number: &str, rest: &str) -> Self {
        let is_set_off = pattern!(r"^\s*(?:$|[:：.、．)\](（–—|✅]|- )").is_match(rest);
        let title = rest.trim_start_matches([':', '：', '.', '、', '．', ']', '-', '–', '—', ' ']);
        let id = in_digits(number).map_or_else(|| number.to_owned(), |value| value.to_string());
        Self { word: word.to_lowercase(), id, title: title.to_owned(), is_set_off }
    }

    pub fn is_bare(&self) -> bool {
        self.word.is_empty()
    }

    /// Whether a count may start with it.
    pub fn is_first(&self) -> bool {
        match self.rank().first() {
            Some(&first) => first <= 1,
            None => self.id == "I",
        }
    }

    /// Whether it is known to count pieces of work.
    pub fn is_step(&self) -> bool {
        self.is_task() || words::is_one_of(&self.word, words::STEP)
    }

    /// Whether it counts tasks. Those are what runs, whatever groups them and whatever they hold.
    pub fn is_task(&self) -> bool {
        words::is_one_of(&self.word, words::TASK)
    }

    /// Whether it is known to count something else, such as options or risks.
    pub fn is_no_work(&self) -> bool {
        words::is_one_of(&self.word, words::NO_STEP)
    }

    /// The numbers in its id, by which `1.10` comes after `1.9`, and `B` after `A`.
    pub fn rank(&self) -> Vec<u64> {
        if let [letter @ b'A'..=b'H'] = self.id.as_bytes() {
            return vec![u64::from(letter - b'A') + 1];
        }
        self.id.split(|c: char| !c.is_ascii_digit()).filter_map(|part| part.parse().ok()).collect()
    }
}

/// `c`, or the usual digit for a full-width, Arabic, Persian, Devanagari or Thai one.
fn narrow_digit(c: char) -> char {
    let zeros = ['０', '٠', '۰', '०', '๐'];
    let value = |zero: char| char::from_digit(u32::from(c).checked_sub(zero.into())?, 10);
    zeros.into_iter().find_map(value).unwrap_or(c)
}

/// The value of a circled number, or of Chinese numerals up to 99.
fn in_digits(number: &str) -> Option<usize> {
    let digit = |text: &str| {
        let mut all = "零一二三四五六七八九".chars();
        all.position(|digit| text.starts_with(digit))
    };
    let circled = ('①'..='⑳').position(|circle| number.starts_with(circle)).map(|at| at + 1);
    match number.split_once('十') {
        Some((tens, ones)) => Some(digit(tens).unwrap_or(1) * 10 + digit(ones).unwrap_or(0)),
        None => digit(number).or(circled),
    }
}
