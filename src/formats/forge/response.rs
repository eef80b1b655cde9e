//! Reads an HTTP response, as `gh api`, `glab api` and `curl` print it with `--include`.

use crate::formats::pattern::pattern;

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    /// The names are in lower case.
    headers: Vec<(String, String)>,
    pub body: String,
}

impl Response {
    /// `None` if `printed` starts with no status line, as when the server was not reached.
    pub fn parse(printed: &str) -> Option<Self> {
        let status = pattern!(r"^HTTP/[0-9.]+ (\d{3})").captures(printed)?[1].parse().ok()?;
        let gap = pattern!(r"\n\r?\n").find(printed)?;
        let body = &printed[gap.end()..];
        // An interim response comes before the real one.
        if status < 200 {
            return Self::parse(body);
        }
        let headers = printed[..gap.start()].lines().skip(1).filter_map(|it| it.split_once(':'));
        let headers = headers.map(|(name, value)| (name.to_lowercase(), value.trim().to_owned()));
        Some(Self { status, headers: headers.collect(), body: body.to_owned() })
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    pub fn number(&self, header: &str) -> Option<u64> {
        self.header(header)?.parse().ok()
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }
}
